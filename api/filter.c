#include "api/filter.h"

#include "base/error.h"

enum { FILTER_BYTES_MAX = 8192 };

/* Each of these skips spaces first, and moves past what it takes. */

static void skip_spaces(const char **at)
{
    while (g_ascii_isspace(**at))
        (*at)++;
}

static bool take_symbol(const char **at, char symbol)
{
    skip_spaces(at);
    if (**at != symbol)
        return false;
    (*at)++;
    return true;
}

static char *take_run(const char **at, const char *letters)
{
    skip_spaces(at);
    size_t length = strspn(*at, letters);
    *at += length;
    return length ? g_ascii_strdown(*at - length, (gssize)length) : NULL;
}

static char *take_word(const char **at)
{
    return take_run(at, G_CSET_a_2_z G_CSET_A_2_Z "_");
}

/* A quote inside is doubled. */
static bool take_value(const char **at, cJSON *values)
{
    if (!take_symbol(at, '\'') && !take_symbol(at, '"'))
        return false;
    char quote = (*at)[-1];
    g_autoptr(GString) value = g_string_new(NULL);
    for (; **at; (*at)++) {
        if (**at == quote && *++*at != quote)
            return cJSON_AddItemToArray(values, cJSON_CreateString(value->str));
        g_string_append_c(value, **at);
    }
    return false;
}

static bool take_term(const char **at, cJSON *term)
{
    g_autofree char *field = take_word(at);
    g_autofree char *comparison = take_run(at, "<>=!") ?: take_word(at);
    if (!field || !comparison)
        return false;
    json_add_string(term, "field", field);
    json_add_string(term, "operator", comparison);
    cJSON *values = cJSON_AddArrayToObject(term, "values");
    if (!g_str_equal(comparison, "in"))
        return take_value(at, values);
    for (char before = '('; take_symbol(at, before); before = ',')
        if (!take_value(at, values))
            return false;
    return values->child && take_symbol(at, ')');
}

cJSON *filter_parse(const char *text, GError **error)
{
    g_autoptr(cJSON) terms = cJSON_CreateArray();
    const char *at = text ?: "";
    if (strlen(at) > FILTER_BYTES_MAX) {
        fail(error, WEIR_ERROR_INVALID, "'filter' is longer than %d bytes.", FILTER_BYTES_MAX);
        return NULL;
    }
    for (skip_spaces(&at); *at; skip_spaces(&at)) {
        const char *start = at;
        g_autofree char *joint = terms->child ? take_word(&at) : NULL;
        if ((terms->child && g_strcmp0(joint, "and") != 0) || !take_term(&at, json_append_object(terms))) {
            fail(error, WEIR_ERROR_INVALID,
                 "'filter' takes terms such as field='value', joined by AND, not: %s", start);
            return NULL;
        }
    }
    return g_steal_pointer(&terms);
}

bool order_parse(const char *text, const char *field, bool *descends)
{
    g_autofree char *name = take_word(&text);
    g_autofree char *direction = take_word(&text);
    skip_spaces(&text);
    bool is_descending = g_strcmp0(direction, "desc") == 0;
    if (*text || g_strcmp0(name, field) != 0 ||
        (direction && !is_descending && !g_str_equal(direction, "asc")))
        return false;
    *descends = is_descending;
    return true;
}
