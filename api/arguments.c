#include "api/arguments.h"

#include "base/error.h"
#include "base/spelling.h"

#include <math.h>

enum { DEPTH_MAX = 32, MEMBERS_MAX = 10000, VALUES_MAX = 200000 };

/* cJSON would cut a string short at an escaped NUL, and takes many times a value's size to hold it. */
static bool check_text(const char *body, GError **error)
{
    int depth = 0, values = 0;
    bool in_string = false;
    for (const char *at = body; *at; at++) {
        if (*at == '\\' && g_str_has_prefix(at, "\\u0000"))
            return fail(error, WEIR_ERROR_INVALID, "The body holds a NUL character.");
        if (*at == '\\' && at[1])
            at++;
        else if (*at == '"')
            in_string = !in_string;
        else if (!in_string && (*at == ']' || *at == '}'))
            depth--;
        else if (!in_string && (*at == '[' || *at == '{') && ++depth > DEPTH_MAX)
            return fail(error, WEIR_ERROR_INVALID, "The body is nested more than %d deep.", DEPTH_MAX);
        else if (!in_string && *at == ',' && ++values >= VALUES_MAX)
            return fail(error, WEIR_ERROR_INVALID, "The body holds more than %d values.", VALUES_MAX);
    }
    return true;
}

static bool tidy(cJSON *value, GError **error)
{
    g_autoptr(GHashTable) keys = cJSON_IsObject(value) ? g_hash_table_new(g_str_hash, g_str_equal) : NULL;
    if (cJSON_GetArraySize(value) > MEMBERS_MAX)
        return fail(error, WEIR_ERROR_INVALID, "An object or a list in the body has more than %d members.",
                    MEMBERS_MAX);
    for (cJSON *item = value->child, *next; item; item = next) {
        next = item->next;
        if (keys && cJSON_IsNull(item))
            cJSON_Delete(cJSON_DetachItemViaPointer(value, item));
        else if (keys && !g_hash_table_add(keys, item->string))
            return fail(error, WEIR_ERROR_INVALID, "The body gives '%s' twice.", item->string);
        else if (!tidy(item, error))
            return false;
    }
    return true;
}

cJSON *arguments_from_body(const char *body, size_t length, GError **error)
{
    if (!g_utf8_validate_len(body, length, NULL)) {
        fail(error, WEIR_ERROR_INVALID, "The body is not valid UTF-8 text.");
        return NULL;
    }
    if (strspn(body, " \t\r\n") == length)
        return cJSON_CreateObject();
    g_autoptr(cJSON) arguments = check_text(body, error) ? json_parse(body, error) : NULL;
    if (arguments && !cJSON_IsObject(arguments)) {
        fail(error, WEIR_ERROR_INVALID, "The body must be a JSON object.");
        return NULL;
    }
    return arguments && tidy(arguments, error) ? g_steal_pointer(&arguments) : NULL;
}

static void make_list(cJSON *arguments, const char *name)
{
    cJSON *only = cJSON_DetachItemFromObjectCaseSensitive(arguments, name);
    cJSON_AddItemToArray(cJSON_AddArrayToObject(arguments, name), only);
}

static bool add_pair(cJSON *found, char *pair, GError **error)
{
    const char *equals = strchrnul(g_strdelimit(pair, "+", ' '), '=');
    g_autofree char *name = g_uri_unescape_segment(pair, equals, NULL);
    g_autofree char *value = g_uri_unescape_string(*equals ? equals + 1 : "", NULL);
    if (!name || !value || !g_utf8_validate(name, -1, NULL) || !g_utf8_validate(value, -1, NULL))
        return fail(error, WEIR_ERROR_INVALID, "The query is not percent-encoded UTF-8.");
    if (json_string(found, name))
        make_list(found, name);
    if (json_get(found, name))
        cJSON_AddItemToArray(json_get(found, name), cJSON_CreateString(value));
    else
        json_add_string(found, name, value);
    return true;
}

bool arguments_add_query(cJSON *arguments, const char *query, GError **error)
{
    enum { PAIRS_MAX = 100 };
    g_autoptr(cJSON) found = cJSON_CreateObject();
    g_auto(GStrv) pairs = g_strsplit(query, "&", -1);
    if (g_strv_length(pairs) > PAIRS_MAX)
        return fail(error, WEIR_ERROR_INVALID, "The query has more than %d arguments.", PAIRS_MAX);
    for (char **pair = pairs; *pair; pair++)
        if (**pair && !add_pair(found, *pair, error))
            return false;
    const cJSON *argument;
    cJSON_ArrayForEach (argument, found) {
        cJSON_DeleteItemFromObjectCaseSensitive(arguments, argument->string);
        json_add_copy(arguments, argument->string, argument);
    }
    return true;
}

static void convert_string(cJSON *arguments, const Field *field, const char *text)
{
    gint64 number;
    cJSON *meant = NULL;
    if (field->kind == FIELD_BOOLEAN &&
        (!g_ascii_strcasecmp(text, "true") || !g_ascii_strcasecmp(text, "false")))
        meant = cJSON_CreateBool(g_ascii_tolower(*text) == 't');
    else if (field->kind == FIELD_INTEGER &&
             g_ascii_string_to_signed(text, 10, G_MININT64, G_MAXINT64, &number, NULL))
        meant = cJSON_CreateNumber((double)number);
    else if (field->kind == FIELD_REPEATED)
        meant = cJSON_CreateStringArray(&text, 1);
    if (meant)
        cJSON_ReplaceItemInObjectCaseSensitive(arguments, field->name, meant);
}

static bool holds_only_strings(const cJSON *value)
{
    const cJSON *item;
    cJSON_ArrayForEach (item, value)
        if (!cJSON_IsString(item))
            return false;
    return true;
}

/* NULL if the value is of the kind. */
static const char *what_was_expected(const cJSON *value, FieldKind kind)
{
    switch (kind) {
    case FIELD_STRING:
        return cJSON_IsString(value) ? NULL : "a string";
    case FIELD_BOOLEAN:
        return cJSON_IsBool(value) ? NULL : "true or false";
    case FIELD_INTEGER:
        return cJSON_IsNumber(value) && fmod(value->valuedouble, 1) == 0 ? NULL : "an integer";
    case FIELD_OBJECT:
        return cJSON_IsObject(value) ? NULL : "an object";
    case FIELD_LIST:
        return cJSON_IsArray(value) ? NULL : "a list";
    case FIELD_STRING_LIST:
    case FIELD_REPEATED:
        return cJSON_IsArray(value) && holds_only_strings(value) ? NULL : "a list of strings";
    default:
        return cJSON_IsObject(value) && holds_only_strings(value) ? NULL
                                                                  : "an object whose values are strings";
    }
}

/* The one of `names` that `given` is a misspelling, another letter case or a shortening of, or NULL. */
static const char *likely_name(const char *given, const GPtrArray *names)
{
    enum { SHORTENING_MIN = 4 };
    size_t length = strlen(given);
    const char *longer = NULL;
    FOR_EACH (const char, name, names) {
        if (g_ascii_strcasecmp(given, name) == 0)
            return name;
        if (length >= SHORTENING_MIN && g_ascii_strncasecmp(given, name, length) == 0)
            longer = name;
    }
    return nearest_spelling(given, names) ?: longer;
}

static bool check_not_near(const char *given, const GPtrArray *names, GError **error)
{
    const char *meant = likely_name(given, names);
    return !meant || fail(error, WEIR_ERROR_INVALID, "'%s' is not known. Did you mean '%s'?", given, meant);
}

const Field *field_find(const Field *fields, const char *name)
{
    while (fields->name && !g_str_equal(fields->name, name))
        fields++;
    return fields->name ? fields : NULL;
}

bool argument_check_spelling(const char *name, const Field *fields, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (; fields->name; fields++)
        g_ptr_array_add(names, (char *)fields->name);
    return check_not_near(name, names, error);
}

bool argument_check_listed(const char *name, const char *const *listed, GError **error)
{
    if (g_strv_contains(listed, name))
        return true;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const char *const *known = listed; *known; known++)
        g_ptr_array_add(names, (char *)*known);
    g_autofree char *all = g_strjoinv(", ", (char **)listed);
    return check_not_near(name, names, error) &&
           fail(error, WEIR_ERROR_INVALID, "'%s' is not supported. This route takes %s.", name,
                *all ? all : "no arguments");
}

static bool drop_if_empty(cJSON *arguments, cJSON *value, GError **error)
{
    bool empty = cJSON_IsString(value) ? !*value->valuestring
                                       : !value->child && !cJSON_IsTrue(value) && !cJSON_IsNumber(value);
    if (!empty)
        return fail(error, WEIR_ERROR_INVALID, "'%s' is not supported.", value->string);
    cJSON_Delete(cJSON_DetachItemViaPointer(arguments, value));
    return true;
}

static bool check_field(cJSON *arguments, const Field *field, GError **error)
{
    if (json_string(arguments, field->name))
        convert_string(arguments, field, json_string(arguments, field->name));
    const cJSON *value = json_get(arguments, field->name);
    const char *expected = what_was_expected(value, field->kind);
    if (expected)
        return fail(error, WEIR_ERROR_INVALID, "'%s' must be %s.", field->name, expected);
    if (!field->choices || g_strv_contains(field->choices, value->valuestring))
        return true;
    g_autofree char *choices = g_strjoinv(", ", (char **)field->choices);
    return fail(error, WEIR_ERROR_INVALID, "'%s' does not support '%s'. It takes %s.", field->name,
                value->valuestring, choices);
}

bool arguments_check(cJSON *arguments, const Field *fields, bool closed, GError **error)
{
    for (cJSON *value = arguments->child, *next; value; value = next) {
        next = value->next;
        const Field *field = field_find(fields, value->string);
        if (!field && closed && !argument_check_spelling(value->string, fields, error))
            return false;
        bool unsupported = field ? field->kind == FIELD_UNSUPPORTED : closed;
        if (unsupported ? !drop_if_empty(arguments, value, error)
                        : field && !check_field(arguments, field, error))
            return false;
    }
    return true;
}

bool arguments_duration(const cJSON *arguments, const char *name, int64_t *ms, GError **error)
{
    if (!json_get(arguments, name))
        return true;
    const char *text = json_string(arguments, name) ?: "";
    char *unit = NULL;
    guint64 count = g_ascii_strtoull(text, &unit, 10);
    int64_t scale = g_str_equal(unit, "s") ? 1000 : g_str_equal(unit, "ms");
    if (!g_ascii_isdigit(*text) || !scale || count > (guint64)(WAIT_MS_MAX / scale))
        return fail(error, WEIR_ERROR_INVALID, "'%s' must be a time such as 60s or 250ms, of at most %ds.",
                    name, WAIT_MS_MAX / 1000);
    *ms = (int64_t)count * scale;
    return true;
}
