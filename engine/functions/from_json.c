/* A field that does not fit its type is NULL. An array or a map with an item that does not fit is NULL whole.
 */
#include "engine/functions/typed_text.h"

#include "sql/function.h"
#include "sql/values/calendar.h"

typedef struct {
    Call *call;
    const TextPlan *plan;
    JsonCursor cursor;
    GString *out;
    bool malformed, has_misfit;
} Reader;

static const JsonStyle style = {.escapes_pairs = true, .allows_nan = true};

static bool read_value(Reader *reader, const Type *type);

static inline bool next_item(Reader *reader, char closing, int *count)
{
    bool found = !reader->malformed && json_next(&reader->cursor, closing, count);
    reader->malformed |= *count < 0;
    return found;
}

/* Also writes the key and its colon, as they are spelt. */
static inline bool next_member(Reader *reader, int *count, Text *key)
{
    if (!next_item(reader, '}', count))
        return false;
    const char *start = reader->cursor.at;
    reader->malformed = !json_read_key(&reader->cursor, key);
    buffer_append(reader->out, (Text){start, reader->cursor.at});
    return !reader->malformed;
}

static bool pass_over(Reader *reader)
{
    reader->malformed |= !json_skip_value(&reader->cursor, &(Text){0});
    return false;
}

/* Each item has been written with a comma after it. */
static void close_with(Reader *reader, char bracket)
{
    GString *out = reader->out;
    out->len -= out->str[out->len - 1] == ',';
    g_string_append_c(out, bracket);
}

/* Keys nearly always come in the schema's order, so the search starts after the last one found. */
static const Field *find_field(const GPtrArray *fields, Text key, guint *index)
{
    for (guint tried = 0; tried < fields->len; tried++) {
        *index = *index + 1 < fields->len ? *index + 1 : 0;
        const char *name = ((Field *)fields->pdata[*index])->name, *c = key.at;
        for (; c < key.end && *name && *name == *c; c++)
            name++;
        if (c == key.end && !*name)
            return fields->pdata[*index];
    }
    return NULL;
}

typedef struct {
    guint start, length;
} Span;

static bool read_struct(Reader *reader, const Type *type)
{
    GString *out = g_string_append_c(reader->out, '{');
    /* The schema bounds the size of this. */
    Span *written = g_newa0(Span, type->fields->len);
    guint index = type->fields->len;
    Text key;
    size_t start = out->len;
    for (int count = 0; next_member(reader, &count, &key); start = out->len) {
        const Field *field = find_field(type->fields, key, &index);
        if (field ? !read_value(reader, field->type) : !pass_over(reader)) {
            out->len = start;
            continue;
        }
        /* Of two values for a field, the later counts. */
        if (written[index].length)
            memset(out->str + written[index].start, ' ', written[index].length);
        written[index].start = start;
        written[index].length = g_string_append_c(out, ',')->len - start;
    }
    close_with(reader, '}');
    return true;
}

static bool read_array(Reader *reader, const Type *type)
{
    bool fits = true;
    g_string_append_c(reader->out, '[');
    for (int count = 0; next_item(reader, ']', &count); g_string_append_c(reader->out, ','))
        fits &= read_value(reader, type->element);
    close_with(reader, ']');
    return fits;
}

static bool read_map(Reader *reader, const Type *type)
{
    g_autoptr(GHashTable) keys =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    bool fits = true, repeats = false;
    Text key;
    g_string_append_c(reader->out, '{');
    for (int count = 0; next_member(reader, &count, &key); g_string_append_c(reader->out, ',')) {
        repeats |= !g_hash_table_add(keys, g_bytes_new(key.at, text_length(key)));
        fits &= read_value(reader, type->element);
    }
    close_with(reader, '}');
    if (repeats && fits && !reader->malformed)
        call_fail(reader->call, "a MAP cannot hold a key twice, as an object in %s does",
                  call_excerpt(reader->call, call_text(reader->call, 0)));
    reader->malformed |= reader->call->error != NULL;
    return fits;
}

/* DuckDB takes no sign before a year past 9999. */
static void append_printed_time(Reader *reader, const GString *time)
{
    json_append_string(text_of(time->str + (*time->str == '+')), style, reader->out);
}

static bool read_quoted(Reader *reader, const Type *type)
{
    Text text;
    const char *start = reader->cursor.at;
    reader->malformed = !json_read_string(&reader->cursor, &text);
    if (reader->malformed || type->kind == TYPE_STRING) {
        buffer_append(reader->out, (Text){start, reader->cursor.at});
        return true;
    }
    bool takes_text = type->kind == TYPE_DECIMAL || type_is_datetime(type) ||
                      (type_is_floating(type) && json_is_special_number(text));
    if (takes_text && typed_append(reader->plan, type, text, reader->out))
        return true;
    /* Old versions of Spark wrote a DATE as its number of days. */
    int64_t days = 0;
    if (type->kind != TYPE_DATE || reader->plan->date_pattern || !integer_parse(text, INT32_MAX, &days))
        return false;
    GString *date = call_scratch(reader->call, 2);
    date_print(days, date);
    append_printed_time(reader, date);
    return true;
}

static bool append_seconds(Reader *reader, int64_t seconds)
{
    int64_t micros = 0;
    if (__builtin_mul_overflow(seconds, G_USEC_PER_SEC, &micros)) {
        call_fail(reader->call,
                  "from_json reads a number as seconds, and %" G_GINT64_FORMAT
                  " is too many for a TIMESTAMP; read a BIGINT and call timestamp_micros",
                  seconds);
        reader->malformed = true;
        return false;
    }
    GString *time = call_scratch(reader->call, 2);
    timestamp_print(micros, time);
    append_printed_time(reader, time);
    return true;
}

static bool read_bare(Reader *reader, const Type *type)
{
    Text text;
    int64_t number = 0;
    reader->malformed =
        !json_read_bare(&reader->cursor, &text) ||
        (!is_digit(text.end[-1]) && text_is_special_number(text) && !json_is_special_number(text));
    if (reader->malformed)
        return false;
    if (*text.at == 'n') {
        g_string_append(reader->out, "null");
        return true;
    }
    if (type->kind == TYPE_TIMESTAMP && integer_parse(text, INT64_MAX, &number))
        return append_seconds(reader, number);
    text.at += text_is(text, "-0");
    /* Java's JSON parser lets a byte go up to 255, and wraps it. */
    if (type->kind == TYPE_TINYINT && integer_parse(text, UINT8_MAX, &number) && number > INT8_MAX) {
        g_string_append_printf(reader->out, "%d", (int)number - UINT8_MAX - 1);
        return true;
    }
    return (type_is_numeric(type) || type->kind == TYPE_BOOLEAN) &&
           typed_append(reader->plan, type, text, reader->out);
}

/* The commonest value, in one pass. Leaves all but a plain number that surely fits to read_bare. */
static inline bool copy_small_integer(Reader *reader, TypeKind kind)
{
    enum { SAFE_INT_DIGITS = 9, SAFE_BIGINT_DIGITS = 18 };
    Text rest = {reader->cursor.at, reader->cursor.line.end}, digits = text_take_all_digits(&rest);
    size_t most = kind == TYPE_INT ? SAFE_INT_DIGITS : kind == TYPE_BIGINT ? SAFE_BIGINT_DIGITS : 0;
    if (!text_length(digits) || text_length(digits) > most || *digits.at == '0' ||
        (*rest.at != ',' && *rest.at != '}'))
        return false;
    buffer_append(reader->out, digits);
    reader->cursor.at = rest.at;
    return true;
}

static bool read_as_text(Reader *reader)
{
    GString *copy = call_scratch(reader->call, 2);
    reader->malformed = !json_copy_value(&reader->cursor, style, copy);
    json_append_string((Text){copy->str, copy->str + copy->len}, (JsonStyle){0}, reader->out);
    return true;
}

/* Moves past a value and writes it. If it does not fit, returns false, and what it wrote is of no use. */
static bool read_value(Reader *reader, const Type *type)
{
    char first = json_peek(&reader->cursor);
    bool fits = false;
    if (first == '"')
        fits = read_quoted(reader, type);
    else if (type->kind == TYPE_STRING && first != 'n')
        fits = read_as_text(reader);
    else if (first == '[')
        fits = type->kind == TYPE_ARRAY ? read_array(reader, type) : pass_over(reader);
    else if (first == '{')
        fits = type->kind == TYPE_STRUCT ? read_struct(reader, type)
               : type->kind == TYPE_MAP  ? read_map(reader, type)
                                         : pass_over(reader);
    else
        fits = copy_small_integer(reader, type->kind) || read_bare(reader, type);
    reader->has_misfit |= !fits;
    return fits;
}

static void from_json(Call *call)
{
    Reader reader = {call, call_plan(call), json_argument(call, false), call->text};
    char first = json_peek(&reader.cursor);
    if (!reader.plan || reader.cursor.at == reader.cursor.line.end) {
        return_null(call);
        return;
    }
    const Type *type = reader.plan->type;
    /* One object stands for an array of it. */
    bool wraps = first == '{' && type->kind == TYPE_ARRAY && type->element->kind == TYPE_STRUCT;
    if (wraps)
        g_string_append_c(call->text, '[');
    bool fits = first != 'n' && read_value(&reader, wraps ? type->element : type) && !reader.malformed;
    if (wraps)
        g_string_append_c(call->text, ']');
    if (reader.plan->fails_fast && (!fits || reader.has_misfit))
        typed_fail_fast(call);
    else if (fits)
        return_buffer(call);
    else
        return_text(call, text_of(type->kind == TYPE_STRUCT ? "{}" : "null"));
}

/* Gives the field text that DuckDB casts to its value, unless the value does not fit. */
static void read_field(Reader *reader, const Type *type, guint index)
{
    GString *out = buffer_clear(reader->out);
    char first = json_peek(&reader->cursor);
    Text text = {0};
    if (type->kind == TYPE_STRING && first == '"') {
        reader->malformed = !json_read_string(&reader->cursor, &text);
    } else if (type->kind == TYPE_STRING && first != 'n') {
        reader->malformed = !json_copy_value(&reader->cursor, style, out);
        text = (Text){out->str, out->str + out->len};
    } else if (read_value(reader, type)) {
        /* Numbers and times hold no escapes. */
        bool quoted = *out->str == '"';
        text = (Text){out->str + quoted, out->str + out->len - quoted};
    }
    if (first == 'n')
        return_null_field(reader->call, index);
    else if (text.at)
        return_field(reader->call, index, text);
}

static bool read_fields(Reader *reader, const GPtrArray *fields)
{
    guint index = fields->len;
    Text key;
    for (int count = 0; next_item(reader, '}', &count);) {
        if (!json_read_key(&reader->cursor, &key))
            return false;
        const Field *field = find_field(fields, key, &index);
        if (field)
            read_field(reader, field->type, index);
        else
            pass_over(reader);
    }
    return !reader->malformed;
}

/* from_json for a STRUCT with nothing nested in it, which needs no second parse. */
static void json_fields(Call *call)
{
    Reader reader = {call, call_plan(call), json_argument(call, false), call->text};
    char first = json_peek(&reader.cursor);
    if (!reader.plan || reader.cursor.at == reader.cursor.line.end) {
        return_null(call);
        return;
    }
    const GPtrArray *fields = reader.plan->type->fields;
    bool fits = first == '{' && read_fields(&reader, fields);
    if (reader.plan->fails_fast && (!fits || reader.has_misfit))
        typed_fail_fast(call);
    for (guint i = 0; !fits && i < fields->len; i++)
        return_null_field(call, i);
}

bool json_fields_register(duckdb_connection connection, GError **error)
{
    static Scalar scalars[MAX_DIRECT_JSON_FIELDS];
    static char names[MAX_DIRECT_JSON_FIELDS][sizeof "weir_json_fields_999"];
    static gsize is_filled;
    if (g_once_init_enter(&is_filled)) {
        for (int i = 0; i < MAX_DIRECT_JSON_FIELDS; i++) {
            g_snprintf(names[i], sizeof names[i], "weir_json_fields_%d", i + 1);
            scalars[i] = (Scalar){names[i], "ss*s>R", json_fields, .field_count = i + 1};
        }
        g_once_init_leave(&is_filled, 1);
    }
    for (int i = 0; i < MAX_DIRECT_JSON_FIELDS; i++)
        if (!scalar_register(connection, &scalars[i], NULL, error))
            return false;
    return true;
}

const Scalar from_json_scalars[] = {
    {"weir_from_json", "ss*s>s", from_json},
    {NULL},
};
