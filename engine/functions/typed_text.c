#include "engine/functions/typed_text.h"

#include "sql/values/calendar.h"

static TimePattern *pattern_option(const TextPlan *plan, const char *name)
{
    const char *text = json_string(plan->options, name);
    return arena_own(plan->arena, text ? time_pattern_new(text_of(text), true, NULL) : NULL,
                     (GDestroyNotify)time_pattern_free);
}

/* The analyser has checked it. */
static void *make_plan(Text text, GError **error)
{
    g_autofree char *json = text_copy(text);
    Arena *arena = arena_new();
    TextPlan *plan = ARENA_NEW(arena, TextPlan);
    *plan = (TextPlan){arena, arena_own(arena, json_parse(json, error), (GDestroyNotify)cJSON_Delete)};
    plan->type = type_from_json(arena, json_get(plan->options, "type"), error);
    plan->date_pattern = pattern_option(plan, "dateformat");
    plan->timestamp_pattern = pattern_option(plan, "timestampformat");
    plan->ntz_pattern = pattern_option(plan, "timestampntzformat");
    plan->fails_fast = name_equal(json_string(plan->options, "mode") ?: "", "FAILFAST");
    return plan;
}

static void free_plan(void *plan)
{
    arena_free(((TextPlan *)plan)->arena);
}

const TextPlan *call_plan(Call *call)
{
    TextPlan *plan = call_cached(call, 1, make_plan, free_plan);
    plan->zone = call_zone(call, 2);
    return call->error ? NULL : plan;
}

static bool append_date(const TextPlan *plan, Text text, GString *out)
{
    int32_t days = 0;
    int64_t micros = 0;
    if (plan->date_pattern ? !time_pattern_parse_local(plan->date_pattern, text, &micros)
                           : !date_parse(text, &days))
        return false;
    date_print(plan->date_pattern ? floor_divide(micros, G_TIME_SPAN_DAY) : days, out);
    return true;
}

/* Only then is it the same instant wherever it is read. */
static bool names_zone(Text text)
{
    int64_t here = 0, there = 0;
    return timestamp_parse_in(NULL, text, &here) &&
           timestamp_parse_in(zone_find(text_of("+01:00")), text, &there) && here == there;
}

static bool append_timestamp(const TextPlan *plan, TypeKind kind, Text text, GString *out)
{
    int64_t micros = 0;
    bool fits = false;
    if (kind == TYPE_TIMESTAMP)
        fits = plan->timestamp_pattern
                   ? time_pattern_parse(plan->timestamp_pattern, plan->zone, text, &micros)
                   : timestamp_parse_in(plan->zone, text, &micros);
    else
        fits = plan->ntz_pattern ? time_pattern_parse_local(plan->ntz_pattern, text, &micros)
                                 : !names_zone(text) && timestamp_parse(text, true, &micros);
    timestamp_print(micros, out);
    return fits;
}

/* Commas count for nothing. */
static bool append_decimal(const Type *type, Text text, GString *out)
{
    size_t start = out->len;
    for (; text.at < text.end; text.at++)
        if (*text.at != ',')
            g_string_append_c(out, *text.at);
    Text plain = {out->str + start, out->str + out->len};
    Numeral numeral;
    Int128 unscaled = 0;
    bool fits = texts_are_equal(plain, text_trimmed(plain)) && numeral_parse(plain, &numeral) &&
                numeral_to_decimal(&numeral, type->precision, type->scale, &unscaled);
    decimal_print(unscaled, type->scale, g_string_truncate(out, start));
    return fits;
}

/* Appends text that DuckDB casts to the value. */
static bool append_castable(const TextPlan *plan, const Type *type, Text text, GString *out)
{
    double value = 0;
    switch (type->kind) {
    case TYPE_FLOAT:
    case TYPE_DOUBLE:
        if (!floating_parse(text, type->kind == TYPE_FLOAT, &value))
            return false;
        floating_print(value, type->kind == TYPE_FLOAT, out);
        return true;
    case TYPE_DECIMAL:
        return append_decimal(type, text, out);
    case TYPE_DATE:
        return append_date(plan, text, out);
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMP_NTZ:
        return append_timestamp(plan, type->kind, text, out);
    default:
        g_string_append_len(out, text.at, (gssize)text_length(text));
        if (type->kind == TYPE_BOOLEAN)
            return text_is_word(text, "true") || text_is_word(text, "false");
        return texts_are_equal(text, text_trimmed(text)) &&
               integer_parse(text, integer_max(type->kind), &(int64_t){0});
    }
}

bool typed_append(const TextPlan *plan, const Type *type, Text text, GString *out)
{
    size_t start = out->len;
    if (type->kind == TYPE_STRING) {
        json_append_string(text, (JsonStyle){0}, out);
        return true;
    }
    bool fits = append_castable(plan, type, text, g_string_append_c(out, '"'));
    /* DuckDB takes no sign before a year past 9999. */
    if (out->str[start + 1] == '+')
        g_string_erase(out, (gssize)start + 1, 1);
    g_string_append_c(out, '"');
    if (!fits)
        g_string_truncate(out, start);
    return fits;
}

void typed_fail_fast(Call *call)
{
    call_fail(call, "%s is malformed or does not fit the schema, and the mode is FAILFAST",
              call_excerpt(call, call_text(call, 0)));
}
