#include "pipeline/spec/template.h"

#include "base/spelling.h"
#include "sql/source.h"

#define EACH "each."

typedef struct {
    const Value *entry, *defaults;
    const cJSON *configuration;
    Problems *problems;
    size_t bytes, max_bytes;
    bool in_parameter; /* a parameter's value may use the configuration, but no other parameter */
} Filler;

static bool check_template(Value *document, Problems *problems)
{
    Value *entries = value_get(document, "for_each"), *defaults = value_get(document, "defaults");
    if (document->kind != VALUE_MAP)
        return complain(problems, document, "expected a map with the keys version and datasets or flows");
    if (defaults && (!entries || defaults->kind != VALUE_MAP))
        return complain(problems, defaults, "expected a map of parameters, with for_each beside it");
    if (entries && (entries->kind != VALUE_LIST || !entries->count))
        return complain(problems, entries, "expected a list of at least one map of parameters");
    bool sound = true;
    FOR_VALUES (entry, entries)
        if (entry->kind != VALUE_MAP)
            sound = complain(problems, entry, "expected a map of parameters, such as {name: orders}");
    return sound;
}

GPtrArray *template_stencils(const GPtrArray *documents, Problems *problems)
{
    GPtrArray *stencils = arena_list(problems->arena);
    FOR_EACH (Value, document, documents) {
        if (!check_template(document, problems))
            continue;
        const Value *entry = value_first(value_get(document, "for_each"));
        do {
            Stencil *stencil = ARENA_NEW(problems->arena, Stencil);
            *stencil = (Stencil){document, entry};
            g_ptr_array_add(stencils, stencil);
        } while (entry && (entry = entry->next));
    }
    FOR_EACH (Stencil, stencil, stencils)
        stencil->max_bytes = MAX_VALUE_BYTES / stencils->len;
    return stencils;
}

static bool admit(Filler *filler, Value *place, size_t bytes)
{
    bool was_within = filler->bytes <= filler->max_bytes;
    filler->bytes += bytes;
    if (was_within && filler->bytes > filler->max_bytes)
        complain(filler->problems, place, "filled in, the file's specs take more than %d MiB: split it",
                 MAX_VALUE_BYTES >> 20);
    return filler->bytes <= filler->max_bytes;
}

static void refuse_parameter(const Filler *filler, const char *name, Value *place)
{
    Arena *arena = filler->problems->arena;
    GPtrArray *known = arena_list(arena);
    FOR_VALUES (parameter, filler->entry)
        g_ptr_array_add(known, (char *)parameter->key);
    FOR_VALUES (parameter, filler->defaults)
        g_ptr_array_add(known, (char *)parameter->key);
    const char *why = filler->in_parameter ? "cannot stand in a parameter's value"
                      : filler->entry      ? "is set neither in this entry of for_each nor in defaults"
                                           : "needs a for_each list in the spec";
    complain(filler->problems, place, "${" EACH "%s} %s%s", name, why, spelling_hint(arena, name, known));
}

static const Value *find_parameter(const Filler *filler, const char *key)
{
    if (filler->in_parameter || !g_str_has_prefix(key, EACH))
        return NULL;
    return value_get(filler->entry, key + strlen(EACH)) ?: value_get(filler->defaults, key + strlen(EACH));
}

static const char *fill_text(Filler *filler, const char *text, Value *place);

/* A list of scalars reads as "a, b, c", which fits a query. */
static bool append_parameter(Filler *filler, const Value *parameter, Value *place, GString *out)
{
    const Value *item = parameter->kind == VALUE_LIST ? parameter->first : parameter;
    for (; item; item = item == parameter ? NULL : item->next) {
        if (!value_is_scalar(item) || item->kind == VALUE_NULL)
            return complain(filler->problems, place,
                            "within text, ${" EACH "%s} must be text or a list of texts", parameter->key);
        filler->in_parameter = true;
        const char *text = fill_text(filler, item->text, place);
        filler->in_parameter = false;
        if (!text || !admit(filler, place, 2))
            return false;
        g_string_append_printf(out, "%s%s", item != parameter && item->index ? ", " : "", text);
        if (item->lines == LINES_FOLDED && strstr(text, "--"))
            place->lines = LINES_FOLDED;
    }
    return true;
}

static bool append_placeholder(Filler *filler, const char *key, Value *place, GString *out)
{
    const Value *parameter = find_parameter(filler, key);
    if (parameter)
        return append_parameter(filler, parameter, place, out);
    if (g_str_has_prefix(key, EACH)) {
        refuse_parameter(filler, key + strlen(EACH), place);
        return false;
    }
    const char *setting = json_string(filler->configuration, key);
    if (!setting)
        return complain(filler->problems, place, "${%s} is not set in the pipeline's configuration%s", key,
                        value_get(filler->entry, key) ? "; a parameter is written ${" EACH "NAME}" : "");
    if (!g_utf8_validate(setting, -1, NULL))
        return complain(filler->problems, place, "the value of ${%s} is not valid UTF-8", key);
    return admit(filler, place, strlen(setting)) && g_string_append(out, setting);
}

/* NULL after a complaint. */
static const char *fill_text(Filler *filler, const char *text, Value *place)
{
    if (!admit(filler, place, strlen(text)))
        return NULL;
    if (!strstr(text, "${"))
        return text;
    g_autoptr(GString) out = g_string_new(NULL);
    while (*text) {
        size_t length = source_parameter_length(text), start = out->len;
        if (!length) {
            g_string_append_c(out, *text++);
            continue;
        }
        g_autofree char *key = g_strndup(text + 2, length - 3);
        if (!append_placeholder(filler, key, place, out))
            return NULL;
        if (place->lines == LINES_KEPT && strchr(out->str + start, '\n'))
            place->lines = LINES_ONE;
        text += length;
    }
    /* The schema lets a placeholder stand for anything, so none may remain. */
    if (!out->len || source_parameter_length(out->str) != out->len)
        return arena_strdup(filler->problems->arena, out->str);
    complain(filler->problems, place, "filled in, this is the placeholder %s again", out->str);
    return NULL;
}

/* The parameter that is all of `value`, and so takes its place with its own type; or NULL. */
static const Value *whole_parameter(const Filler *filler, const Value *value)
{
    size_t length = value->kind == VALUE_TEXT ? source_parameter_length(value->text) : 0;
    if (!length || value->text[length])
        return NULL;
    g_autofree char *key = g_strndup(value->text + 2, length - 3);
    return find_parameter(filler, key);
}

static void fill_item(Filler *filler, const Value *written, Value *holder);

static void fill_value(Filler *filler, const Value *written, Value *copy)
{
    copy->lines = written->lines;
    copy->text_line = written->text_line;
    if (written->text)
        copy->text = fill_text(filler, written->text, copy) ?: written->text;
    FOR_VALUES (item, written)
        fill_item(filler, item, copy);
    if (copy->kind == VALUE_MAP)
        (void)value_check_keys(copy, filler->problems);
}

static bool is_scaffold(const Value *written)
{
    static const char *const keys[] = {"for_each", "defaults", "anchors", NULL};
    return written->key && !written->parent->parent && g_strv_contains(keys, written->key);
}

static void fill_item(Filler *filler, const Value *written, Value *holder)
{
    const Value *parameter = whole_parameter(filler, written), *origin = parameter ?: written;
    if (is_scaffold(written) || (parameter && parameter->kind == VALUE_NULL) ||
        !admit(filler, holder, sizeof(Value)))
        return;
    Value *copy = value_new(filler->problems->arena, origin->kind, origin->line, NULL);
    value_append(holder, written->key, copy);
    if (written->key)
        copy->key = fill_text(filler, written->key, copy) ?: written->key;
    bool was_in_parameter = filler->in_parameter;
    filler->in_parameter |= parameter != NULL;
    fill_value(filler, origin, copy);
    filler->in_parameter = was_in_parameter;
}

Value *template_fill(const Stencil *stencil, const cJSON *configuration, Problems *problems)
{
    const Value *document = stencil->document;
    Filler filler = {stencil->entry, value_get(document, "defaults"), configuration, problems,
                     .max_bytes = stencil->max_bytes};
    if (stencil->entry)
        problems->copy = arena_printf(problems->arena, "for_each[%u]", stencil->entry->index);
    Value *copy = value_new(problems->arena, VALUE_MAP, document->line, NULL);
    fill_value(&filler, document, copy);
    return filler.bytes <= filler.max_bytes ? copy : NULL;
}
