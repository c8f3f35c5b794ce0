/* One record of CSV in a STRING. Unlike in a file, a line break is data, and a quote may stay open. */
#include "engine/functions/typed_text.h"

typedef struct {
    Text separator, null_value;
    char quote, escape;
} Dialect;

static Text option_or(const TextPlan *plan, const char *name, const char *fallback)
{
    return text_of(json_string(plan->options, name) ?: fallback);
}

/* Moves to the separator after the field, or to the end. False if a quote comes where none can. */
static bool take_field(Text *rest, const Dialect *dialect, GString *field)
{
    /* To Spark, a quote that ends the text opens nothing. */
    bool quoted = dialect->quote && text_length(*rest) > 1 && text_take(rest, dialect->quote);
    for (; quoted && rest->at < rest->end; g_string_append_c(field, *rest->at++)) {
        if (*rest->at == dialect->escape && rest->at + 1 < rest->end &&
            (rest->at[1] == dialect->quote || rest->at[1] == dialect->escape))
            rest->at++;
        else if (text_take(rest, dialect->quote) ||
                 (text_length(*rest) == 1 && text_take(rest, dialect->escape)))
            break;
    }
    Text plain = *rest;
    if (rest->at < rest->end)
        plain.end =
            memmem(rest->at, text_length(*rest), dialect->separator.at, text_length(dialect->separator))
                ?: rest->end;
    rest->at = plain.end;
    if (quoted)
        return !text_length(text_trimmed(plain));
    g_string_append_len(field, plain.at, (gssize)text_length(plain));
    return true;
}

static bool append_field(Call *call, const TextPlan *plan, const Type *type, Text text)
{
    if (type_is_floating(type) && text_is_special_number(text) && !text_is(text, "Inf") &&
        !text_is(text, "-Inf") && (!json_is_special_number(text) || text.end[-1] == 'F'))
        return false;
    if (type_is_integer(type) || type->kind == TYPE_DECIMAL)
        text = with_ascii_digits(text, call_scratch(call, 1));
    return typed_append(plan, type, text, call->text);
}

static void from_csv(Call *call)
{
    const TextPlan *plan = call_plan(call);
    if (!plan)
        return;
    Dialect dialect = {option_or(plan, "sep", option_or(plan, "delimiter", ",").at),
                       option_or(plan, "nullvalue", ""), *option_or(plan, "quote", "\"").at,
                       *option_or(plan, "escape", "\\").at};
    Text rest = call_text(call, 0);
    bool has_more = true, fits = true;
    FOR_EACH (Field, field, plan->type->fields) {
        GString *buffer = call_scratch(call, 0);
        if (!take_field(&rest, &dialect, buffer)) {
            call_fail(
                call,
                "a quoted field of %s holds a quote; if quotes are doubled, set the option escape to '\"'",
                call_excerpt(call, call_text(call, 0)));
            return;
        }
        Text value = {buffer->str, buffer->str + buffer->len};
        bool is_null = !buffer->len || texts_are_equal(value, dialect.null_value);
        json_append_string(text_of(field->name), (JsonStyle){0},
                           g_string_append_c(call->text, field_index ? ',' : '{'));
        g_string_append_c(call->text, ':');
        if (is_null || !append_field(call, plan, field->type, value)) {
            g_string_append(call->text, "null");
            fits &= is_null;
        }
        fits &= has_more;
        has_more = rest.at < rest.end;
        rest.at += has_more ? text_length(dialect.separator) : 0;
    }
    g_string_append_c(call->text, '}');
    if (plan->fails_fast && (!fits || has_more))
        typed_fail_fast(call);
    return_buffer(call);
}

static void csv_field(Call *call)
{
    Text text = call_text(call, 0);
    while (text.at < text.end && (guchar)*text.at <= ' ')
        text.at++;
    while (text.at < text.end && (guchar)text.end[-1] <= ' ')
        text.end--;
    bool quoted = text.at == text.end;
    for (const char *c = text.at; c < text.end; c++)
        quoted |= *c == ',' || *c == '"' || *c == '\n' || *c == '\r';
    if (!quoted) {
        return_text(call, text);
        return;
    }
    for (g_string_append_c(call->text, '"'); text.at < text.end; g_string_append_c(call->text, *text.at++))
        if (*text.at == '"' || *text.at == '\\')
            g_string_append_c(call->text, '\\');
    g_string_append_c(call->text, '"');
    return_buffer(call);
}

const Scalar csv_scalars[] = {
    {"weir_from_csv", "ss*s>s", from_csv},
    {"weir_csv_field", "s>s", csv_field},
    {NULL},
};
