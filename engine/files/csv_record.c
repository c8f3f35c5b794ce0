#include "engine/files/csv_record.h"

#include "base/error.h"

enum { MAX_FIELDS = 100000 };

static void free_fields(void *record)
{
    g_free(((CsvRecord *)record)->fields);
}

CsvRecord *csv_record_new(Arena *arena, const CsvOptions *options)
{
    CsvRecord *record = ARENA_NEW(arena, CsvRecord);
    *record = (CsvRecord){options, text_buffer_new(arena)};
    return arena_own(arena, record, free_fields);
}

static bool fail_quoting(const CsvRecord *record, const char *problem, GError **error)
{
    return fail(
        error, WEIR_ERROR_DATA, "%s%s", problem,
        record->has_escaped_quote ? "; if the character before a quote is plain text, set escape => ''" : "");
}

static bool add_line(CsvRecord *record, Text line, GError **error)
{
    g_string_append_len(record->bytes, line.at, (gssize)text_length(line));
    return text_check_encoding(line, error);
}

static bool continue_on_next_line(CsvRecord *record, Lines *lines, GError **error)
{
    if (!record->multi_line)
        return fail_quoting(
            record, "a quote is not closed on its line: if values hold line breaks, set multiLine => true",
            error);
    if (record->bytes->len > MAX_RECORD_BYTES)
        return fail(error, WEIR_ERROR_DATA, "a quote is not closed within %d MB", MAX_RECORD_BYTES >> 20);
    Text line;
    if (!lines_next(lines, &line, error))
        return false;
    if (!line.at)
        return fail_quoting(record, "a quote is not closed before the end of the file", error);
    g_string_append_c(record->bytes, '\n');
    return add_line(record, line, error);
}

/* Moves `*at` from after the opening quote to after the closing one. */
static bool read_quoted(CsvRecord *record, guint *at, CsvField *field, Lines *lines, GError **error)
{
    char quote = record->options->quote, escape = record->options->escape, *bytes = record->bytes->str;
    for (guint from = *at, to = from;;) {
        if (!bytes[from]) {
            if (!continue_on_next_line(record, lines, error))
                return false;
            bytes = record->bytes->str;
        }
        char c = bytes[from++];
        if ((c == quote || c == escape) && (bytes[from] == quote || bytes[from] == c)) {
            record->has_escaped_quote |= c != bytes[from];
            c = bytes[from++];
        } else if (c == quote) {
            *field = (CsvField){*at, to, true};
            *at = from;
            return true;
        }
        bytes[to++] = c;
    }
}

/* What lies between `at` and the next separator, CR or the end. */
static inline Text up_to_separator(const CsvRecord *record, guint at)
{
    const char *separator = record->options->separator, *start = record->bytes->str + at, *end = start;
    for (char first = *separator;; end++) {
        while (*end != first && *end && *end != '\r')
            end++;
        if (*end != first || !separator[1] || strncmp(end, separator, strlen(separator)) == 0)
            return (Text){start, end};
    }
}

/* Leaves `*at` at the separator after the field, or at the end of the record. */
static bool read_field(CsvRecord *record, guint *at, CsvField *field, Lines *lines, GError **error)
{
    const CsvOptions *options = record->options;
    Text text = up_to_separator(record, *at);
    if (options->trim_start == CHOICE_ON)
        text = text_trim_start(text);
    if (options->quote && text_take(&text, options->quote)) {
        *at = text.at - record->bytes->str;
        if (!read_quoted(record, at, field, lines, error))
            return false;
        text = up_to_separator(record, *at);
        if (text_length(text_trim(text)))
            return fail_quoting(
                record, "text follows a closing quote: check the separator (sep) and the quotes", error);
    } else {
        const char *end = options->trim_end ? text_trim_end(text).end : text.end;
        *field = (CsvField){text.at - record->bytes->str, end - record->bytes->str};
    }
    *at = text.end - record->bytes->str;
    return *text.end != '\r' ||
           fail(error, WEIR_ERROR_DATA, "a line ends in CR alone: save the file with LF or CRLF line ends");
}

static bool make_room(CsvRecord *record, GError **error)
{
    if (record->capacity == MAX_FIELDS)
        return fail(error, WEIR_ERROR_DATA, "the record has more than %d fields", MAX_FIELDS);
    record->capacity = MIN(2 * record->capacity + 1, MAX_FIELDS);
    record->fields = g_renew(CsvField, record->fields, record->capacity);
    return true;
}

bool csv_record_read(CsvRecord *record, Text line, Lines *lines, GError **error)
{
    const CsvOptions *options = record->options;
    g_string_truncate(record->bytes, 0);
    record->count = 0;
    record->has_escaped_quote = false;
    if (!text_length(line) || (options->comment && *line.at == options->comment))
        return true;
    if (!add_line(record, line, error))
        return false;
    for (guint at = 0, separator_length = strlen(options->separator); at <= record->bytes->len;
         at += separator_length)
        if ((record->count == record->capacity && !make_room(record, error)) ||
            !read_field(record, &at, &record->fields[record->count++], lines, error))
            return false;
    return true;
}

bool csv_record_is_empty(const CsvRecord *record)
{
    for (guint i = 0; i < record->count; i++)
        if (record->fields[i].quoted || text_length(text_trim(csv_record_field(record, i))))
            return false;
    return true;
}
