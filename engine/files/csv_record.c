#include "engine/files/csv_record.h"

enum { MAX_FIELDS = 100000, SPARE_FIELDS = 64 };

/* One way of reading a record. */
typedef struct {
    CsvRecord *record;
    char escape;
    Lines *lines; /* NULL keeps it to one line */
    GError *failure;
    bool ran_out; /* of lines */
} Reading;

static void free_fields(void *record)
{
    g_free(((CsvRecord *)record)->fields);
}

CsvRecord *csv_record_new(Arena *arena, const CsvOptions *options)
{
    CsvRecord *record = ARENA_NEW(arena, CsvRecord);
    *record = (CsvRecord){*options, .bytes = text_buffer_new(arena), .flaw = text_buffer_new(arena)};
    return arena_own(arena, record, free_fields);
}

static bool set_flaw(CsvRecord *record, const char *flaw)
{
    g_string_assign(record->flaw, flaw);
    return false;
}

static bool add_line(CsvRecord *record, Text line)
{
    g_autoptr(GError) error = NULL;
    g_string_append_len(record->bytes, line.at, (gssize)text_length(line));
    return text_check_encoding(line, &error) || set_flaw(record, error->message);
}

static bool continue_on_next_line(Reading *reading)
{
    CsvRecord *record = reading->record;
    Text line = {0};
    if (reading->lines && record->bytes->len <= record->reach &&
        (!record->width || record->count <= record->width + SPARE_FIELDS))
        reading->ran_out = lines_next(reading->lines, &line, &reading->failure) && !line.at;
    if (!line.at)
        return set_flaw(record, record->reach ? "a quote is not closed"
                                              : "a quote is not closed on its line, and multiLine is false");
    g_string_append_c(record->bytes, '\n');
    return add_line(record, line);
}

/* Moves `*at` from after the opening quote to after the closing one. */
static bool read_quoted(Reading *reading, guint *at, CsvField *field)
{
    CsvRecord *record = reading->record;
    char quote = record->options.quote, escape = reading->escape, *bytes = record->bytes->str;
    for (guint from = *at, to = from;;) {
        if (!bytes[from]) {
            if (!continue_on_next_line(reading))
                return false;
            bytes = record->bytes->str;
        }
        char c = bytes[from++];
        if ((c == quote || c == escape) && (bytes[from] == quote || bytes[from] == c)) {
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
    const char *separator = record->options.separator, *start = record->bytes->str + at, *end = start;
    for (char first = *separator;; end++) {
        while (*end != first && *end && *end != '\r')
            end++;
        if (*end != first || !separator[1] || strncmp(end, separator, strlen(separator)) == 0)
            return (Text){start, end};
    }
}

/* Leaves `*at` at the separator after the field, or at the end of the record. */
static inline bool read_field(Reading *reading, guint *at, CsvField *field)
{
    CsvRecord *record = reading->record;
    const CsvOptions *options = &record->options;
    Text text = up_to_separator(record, *at);
    if (options->trim_start == CHOICE_ON)
        text = text_trim_start(text);
    if (options->quote && text_take(&text, options->quote)) {
        *at = text.at - record->bytes->str;
        if (!read_quoted(reading, at, field))
            return false;
        text = up_to_separator(record, *at);
        if (text_length(text_trim(text)))
            return set_flaw(record, "text follows a closing quote: check the separator (sep) and the quotes");
    } else {
        const char *end = options->trim_end ? text_trim_end(text).end : text.end;
        *field = (CsvField){text.at - record->bytes->str, end - record->bytes->str};
    }
    *at = text.end - record->bytes->str;
    return *text.end != '\r' || set_flaw(record, "a line ends in CR alone, though others end in LF");
}

static bool make_room(CsvRecord *record)
{
    if (record->capacity == MAX_FIELDS)
        return set_flaw(record, "the record has more than 100000 fields");
    record->capacity = MIN(2 * record->capacity + 1, MAX_FIELDS);
    record->fields = g_renew(CsvField, record->fields, record->capacity);
    return true;
}

static bool split(Reading *reading, Text line)
{
    CsvRecord *record = reading->record;
    record->bytes->len = record->count = 0;
    if (!text_length(line) || (record->options.comment && *line.at == record->options.comment))
        return true;
    if (!add_line(record, line))
        return false;
    for (guint at = 0, separator_length = strlen(record->options.separator); at <= record->bytes->len;
         at += separator_length)
        if ((record->count == record->capacity && !make_room(record)) ||
            !read_field(reading, &at, &record->fields[record->count++]))
            return false;
    return true;
}

static bool has_width(const CsvRecord *record)
{
    return !record->width || record->count == record->width;
}

static bool read_again(Reading *reading, Lines *lines, Record *record)
{
    Text line;
    lines_return_to(lines, record->place);
    bool is_split = lines_next(lines, &line, &reading->failure) && split(reading, line);
    record->raw = lines_since(lines, record->place);
    record->flaw = is_split ? NULL : reading->record->flaw->str;
    return is_split;
}

/* Spreadsheets write a backslash as plain text, and Spark as an escape. Unless the options settle it, it is
 * an escape only in a record that makes no sense otherwise. */
static bool try_other_readings(CsvRecord *csv, Lines *lines, char escape, Record *record, GError **error)
{
    Reading readings[] = {
        {csv, csv->options.escape}, {csv, escape, lines}, {csv, csv->options.escape, lines}};
    Reading last_resort = {csv, escape};
    bool is_whole_line = !record->flaw, is_settled = false;
    for (Reading *reading = readings; reading < readings + G_N_ELEMENTS(readings) && !is_settled; reading++) {
        if (reading->lines && (!csv->reach || is_whole_line))
            break;
        bool is_split = read_again(reading, lines, record);
        if (reading->failure) {
            g_propagate_error(error, reading->failure);
            return false;
        }
        is_settled = is_split && has_width(csv);
        /* The later lines of a record with too few or too many fields must not pass for records. */
        if (is_split && !is_whole_line && last_resort.escape == escape && !last_resort.lines)
            last_resort = *reading;
    }
    if (!is_settled)
        csv->is_open = !read_again(&last_resort, lines, record) && readings[1].ran_out;
    return true;
}

bool csv_record_next(CsvRecord *csv, Lines *lines, Record *record, GError **error)
{
    *record = (Record){.place = lines_place(lines)};
    csv->count = 0;
    csv->is_open = false;
    if (!lines_next(lines, &record->raw, error))
        return false;
    if (!record->raw.at)
        return true;
    Reading reading = {csv, csv->options.is_escape_stated ? csv->options.escape : '\0'};
    if (!split(&reading, record->raw))
        record->flaw = csv->flaw->str;
    if ((!record->flaw && has_width(csv)) ||
        !memchr(record->raw.at, csv->options.quote, text_length(record->raw)))
        return true;
    lines_hold(lines, record->place);
    bool is_read = try_other_readings(csv, lines, reading.escape, record, error);
    lines_release(lines);
    return is_read;
}

bool csv_record_is_empty(const CsvRecord *record)
{
    for (guint i = 0; i < record->count; i++)
        if (record->fields[i].quoted || text_length(text_trim(csv_record_field(record, i))))
            return false;
    return true;
}

bool csv_has_odd_quotes(const CsvOptions *options, Text line)
{
    bool is_odd = false;
    for (const char *at = line.at; at < line.end; at++)
        is_odd ^= *at == options->quote;
    return is_odd;
}
