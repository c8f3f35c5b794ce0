/* Picking values out of JSON text. */
#include "engine/functions/json_text.h"

typedef enum { STEP_END, STEP_KEY, STEP_INDEX, STEP_ALL } StepKind;

typedef struct {
    StepKind kind;
    Text key;
    int index;
} Step;

static const JsonStyle strict = {.escapes_pairs = true};

static bool take_key(Text *rest, const char *stops, Step *step)
{
    *rest = text_trim_start(*rest);
    *step = (Step){STEP_KEY, {rest->at, rest->at}};
    while (rest->at < rest->end && !strchr(stops, *rest->at))
        rest->at++;
    step->key.end = rest->at;
    return text_length(step->key) && !text_is(step->key, "*");
}

static bool take_step(Text *rest, Step *step)
{
    if (text_take(rest, '.'))
        return !text_take(rest, '*') && take_key(rest, ".[", step);
    if (text_take_word(rest, "['"))
        return take_key(rest, "'", step) && text_take_word(rest, "']");
    if (!text_take(rest, '['))
        return false;
    step->kind = text_take(rest, '*') ? STEP_ALL : STEP_INDEX;
    *rest = step->kind == STEP_INDEX ? text_trim_start(*rest) : *rest;
    return (step->kind == STEP_ALL || text_take_digits(rest, 9, &step->index)) && text_take(rest, ']');
}

/* An array of Step that ends in STEP_END; or an empty one, for a path that matches nothing. */
static void *make_path(Text text, GError **error G_GNUC_UNUSED)
{
    enum { MOST_STEPS = 1000 };
    GArray *steps = g_array_new(FALSE, TRUE, sizeof(Step));
    bool valid = text_take(&text, '$');
    for (Step step = {0}; valid && text.at < text.end; g_array_append_val(steps, step))
        valid = take_step(&text, &step) && steps->len < MOST_STEPS;
    return g_array_set_size(steps, valid ? steps->len + 1 : 0);
}

/* How a value at the end of the path is written: a string without its quotes, as JSON, or an array as its
 * items. */
typedef enum { WRITE_RAW, WRITE_QUOTED, WRITE_FLAT } Manner;

typedef struct {
    JsonCursor cursor;
    GString *out;
    JsonStyle style;
    bool ignores_case, malformed;
} Walk;

static bool follow(Walk *walk, const Step *step, Manner manner);

static void start_item(Walk *walk)
{
    if (walk->out->len && walk->out->str[walk->out->len - 1] != '[')
        g_string_append_c(walk->out, ',');
}

static bool pass_over(Walk *walk)
{
    Text unused;
    walk->malformed |= !json_pass_value(&walk->cursor, strict, &unused);
    return false;
}

static bool next_item(Walk *walk, char closing, int *count)
{
    bool found = !walk->malformed && json_next(&walk->cursor, closing, count);
    walk->malformed |= *count < 0;
    return found;
}

/* How many of an array's items have a match. */
static int follow_items(Walk *walk, const Step *step, Manner manner)
{
    int matches = 0;
    for (int count = 0; next_item(walk, ']', &count);)
        matches += follow(walk, step, manner);
    return matches;
}

static bool write_value(Walk *walk, Manner manner)
{
    Text text = {0};
    JsonCursor ahead = walk->cursor;
    char first = json_peek(&walk->cursor);
    if (first == '[' && manner == WRITE_FLAT) {
        /* Checked first, which bounds the depth. */
        walk->malformed |= !json_skip_value(&ahead, &text);
        return follow_items(walk, &(Step){STEP_END}, manner);
    }
    start_item(walk);
    if (first != '"' || manner != WRITE_RAW)
        walk->malformed |= !json_copy_value(&walk->cursor, walk->style, walk->out);
    else if (json_read_string(&walk->cursor, &text))
        buffer_append(walk->out, text);
    else
        walk->malformed = true;
    return true;
}

static bool is_key(Text key, Text wanted, bool ignore_case)
{
    size_t length = text_length(key);
    return length == text_length(wanted) && (ignore_case ? g_ascii_strncasecmp(key.at, wanted.at, length)
                                                         : memcmp(key.at, wanted.at, length)) == 0;
}

static bool follow_key(Walk *walk, const Step *step, Manner manner)
{
    bool found = false;
    Text key;
    for (int count = 0; next_item(walk, '}', &count);)
        if (!json_read_key(&walk->cursor, &key))
            walk->malformed = true;
        else if (!found && is_key(key, step->key, walk->ignores_case) && json_peek(&walk->cursor) != 'n')
            found = follow(walk, step + 1, manner);
        else
            pass_over(walk);
    return found;
}

static bool follow_index(Walk *walk, const Step *step, Manner manner)
{
    bool found = false;
    for (int count = 0; next_item(walk, ']', &count);)
        if (count == step->index + 1)
            found = follow(walk, step + 1, step[1].kind == STEP_ALL ? WRITE_QUOTED : manner);
        else
            pass_over(walk);
    return found;
}

/* The matches make an array. Under the outermost [*], a single one stands for itself. */
static bool follow_all(Walk *walk, const Step *step, Manner manner)
{
    bool twice = step[1].kind == STEP_ALL, unwraps = !twice && manner != WRITE_QUOTED;
    size_t before = walk->out->len;
    start_item(walk);
    size_t start = walk->out->len;
    bool escaped_pairs = walk->style.escapes_pairs;
    walk->style.escapes_pairs &= !unwraps;
    g_string_append_c(walk->out, '[');
    int matches =
        follow_items(walk, step + 1 + twice, twice || manner == WRITE_FLAT ? WRITE_FLAT : WRITE_QUOTED);
    walk->style.escapes_pairs = escaped_pairs;
    if (!unwraps || matches > 1)
        g_string_append_c(walk->out, ']');
    else if (matches)
        g_string_erase(walk->out, (gssize)start, 1);
    else
        g_string_truncate(walk->out, before);
    return matches;
}

/* Reads one value, and returns whether anything in it matches. */
static bool follow(Walk *walk, const Step *step, Manner manner)
{
    if (step->kind == STEP_END)
        return write_value(walk, manner);
    if (json_peek(&walk->cursor) != (step->kind == STEP_KEY ? '{' : '['))
        return pass_over(walk);
    return (step->kind == STEP_KEY     ? follow_key
            : step->kind == STEP_INDEX ? follow_index
                                       : follow_all)(walk, step, manner);
}

/* JSON, a path, and whether keys match in either ASCII letter case. */
static void path_value(Call *call)
{
    const GArray *path = call_cached(call, 1, make_path, (GDestroyNotify)g_array_unref);
    Walk walk = {json_argument(call, true), call->text, strict, ARGUMENT(call, 2, bool)};
    if (path->len && follow(&walk, &g_array_index(path, Step, 0), WRITE_RAW) && !walk.malformed)
        return_buffer(call);
    else
        return_null(call);
}

/* As json_tuple has it: the last value other than null that a key has. */
static void member(Call *call)
{
    Walk walk = {json_argument(call, true), call->text, strict};
    bool found = false;
    Text key;
    walk.malformed = json_peek(&walk.cursor) != '{';
    for (int count = 0; next_item(&walk, '}', &count);)
        if (!json_read_key(&walk.cursor, &key)) {
            walk.malformed = true;
        } else if (is_key(key, call_text(call, 1), false) && json_peek(&walk.cursor) != 'n') {
            g_string_truncate(call->text, 0);
            found = write_value(&walk, WRITE_RAW);
        } else {
            pass_over(&walk);
        }
    (found && !walk.malformed ? return_buffer : return_null)(call);
}

static void array_length(Call *call)
{
    Walk walk = {json_argument(call, true)};
    int count = 0;
    walk.malformed = json_peek(&walk.cursor) != '[';
    while (next_item(&walk, ']', &count))
        pass_over(&walk);
    RESULT(call, int32_t) = count;
    if (walk.malformed)
        return_null(call);
}

static void object_keys(Call *call)
{
    Walk walk = {json_argument(call, true)};
    Text key;
    walk.malformed = json_peek(&walk.cursor) != '{';
    return_list(call);
    for (int count = 0; next_item(&walk, '}', &count); pass_over(&walk))
        if (json_read_key(&walk.cursor, &key))
            return_item(call, key);
        else
            walk.malformed = true;
    if (walk.malformed)
        return_null(call);
}

static void quoted(Call *call)
{
    json_append_string(call_text(call, 0), (JsonStyle){0}, call->text);
    return_buffer(call);
}

/* NaN and the infinities are strings in JSON. */
static void number(Call *call)
{
    Text text = call_text(call, 0);
    if (g_ascii_isdigit(text.end[-1]))
        return_text(call, text);
    else
        quoted(call);
}

const Scalar json_scalars[] = {
    {"weir_json_path", "ssb>s", path_value},
    {"weir_json_member", "ss>s", member},
    {"weir_json_length", "s>i", array_length},
    {"weir_json_keys", "s>S", object_keys},
    {"weir_json_string", "s>s", quoted},
    {"weir_json_number", "s>s", number},
    {NULL},
};
