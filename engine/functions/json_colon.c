/* text:path, as Databricks has it. The arguments after the text are the steps: .name in any letter case,
 * 'name as it is written, #index and *. */
#include "engine/functions/json_text.h"

typedef struct {
    Call *call;
    JsonCursor cursor;
    bool malformed;
} Walk;

static const JsonStyle style = {0};

/* Each of these reads one value, and returns whether it has appended what the path finds in it. */
static bool follow(Walk *walk, int step, bool in_array);

static bool pass_over(Walk *walk)
{
    Text unused;
    walk->malformed |= !json_pass_value(&walk->cursor, style, &unused);
    return false;
}

static bool next_item(Walk *walk, char closing, int *count)
{
    bool found = !walk->malformed && json_next(&walk->cursor, closing, count);
    walk->malformed |= *count < 0;
    return found;
}

static char step_kind(const Walk *walk, int step)
{
    return step < walk->call->count ? *call_text(walk->call, step).at : '\0';
}

static Text step_operand(const Walk *walk, int step)
{
    Text text = call_text(walk->call, step);
    return (Text){text.at + 1, text.end};
}

static bool same_but_for_case(Text a, Text b)
{
    for (; a.at < a.end && b.at < b.end; a.at = g_utf8_next_char(a.at), b.at = g_utf8_next_char(b.at))
        if (g_unichar_tolower(g_utf8_get_char(a.at)) != g_unichar_tolower(g_utf8_get_char(b.at)))
            return false;
    return a.at == a.end && b.at == b.end;
}

static bool follow_name(Walk *walk, int step, bool in_array)
{
    Text key, name = step_operand(walk, step);
    bool matched = false, found = false;
    for (int count = 0; next_item(walk, '}', &count);) {
        walk->malformed |= !json_read_key(&walk->cursor, &key);
        if (walk->malformed ||
            !(step_kind(walk, step) == '.' ? same_but_for_case : texts_are_equal)(key, name)) {
            pass_over(walk);
            continue;
        }
        if (matched) {
            call_fail(walk->call,
                      "the JSON has more than one field that fits '%.*s'; ['name'] minds letter case",
                      (int)text_length(name), name.at);
            return false;
        }
        matched = true;
        found = follow(walk, step + 1, in_array);
    }
    return found;
}

static bool follow_index(Walk *walk, int step, bool in_array)
{
    int64_t index = 0;
    integer_parse(step_operand(walk, step), INT32_MAX, &index);
    bool found = false;
    for (int count = 0; next_item(walk, ']', &count);)
        found |= count == index + 1 ? follow(walk, step + 1, in_array) : pass_over(walk);
    return found;
}

/* An item without a match is null. Under [*][*], the items of the inner arrays join the outer one. */
static void append_items(Walk *walk, int step)
{
    GString *out = walk->call->text;
    for (int count = 0; next_item(walk, ']', &count);) {
        if (step_kind(walk, step + 1) == '*' && json_peek(&walk->cursor) == '[') {
            append_items(walk, step + 1);
            continue;
        }
        if (out->len > 1)
            g_string_append_c(out, ',');
        if (!follow(walk, step + 1, true))
            g_string_append(out, "null");
    }
}

static bool append_value(Walk *walk, bool in_array)
{
    Text text = {0};
    char first = json_peek(&walk->cursor);
    if (first == 'n')
        return pass_over(walk);
    if (first != '"' || in_array)
        walk->malformed |= !json_copy_value(&walk->cursor, style, walk->call->text);
    else if (json_read_string(&walk->cursor, &text))
        call_append(walk->call, text);
    else
        walk->malformed = true;
    return true;
}

static bool follow(Walk *walk, int step, bool in_array)
{
    char kind = step_kind(walk, step);
    if (!kind)
        return append_value(walk, in_array);
    if (json_peek(&walk->cursor) != (kind == '#' || kind == '*' ? '[' : '{'))
        return pass_over(walk);
    if (kind != '*')
        return (kind == '#' ? follow_index : follow_name)(walk, step, in_array);
    g_string_append_c(walk->call->text, '[');
    append_items(walk, step);
    g_string_append_c(walk->call->text, ']');
    return true;
}

static void pick(Call *call)
{
    Walk walk = {call, json_argument(call, true)};
    (follow(&walk, 1, false) && !walk.malformed ? return_buffer : return_null)(call);
}

const Scalar colon_scalars[] = {
    {"weir_json_colon", "s*s>s", pick},
    {NULL},
};
