/* CSV records as rows: which field is which column, and what it holds. */
#include "base/error.h"
#include "engine/files/csv_record.h"
#include "engine/files/format.h"

enum { ABSENT = -1 };

typedef struct {
    const CsvOptions *options;
    Slot *row;
    CsvRecord *record;
    size_t null_length;
    /* Of the file at hand: */
    Lines *lines;
    int *field_of_column; /* or ABSENT */
    guint field_count;
} Reader;

static void *new_reader(Arena *arena, const FileSource *source, Slot *row)
{
    Reader *reader = ARENA_NEW(arena, Reader);
    CsvOptions *options = ARENA_NEW(arena, CsvOptions);
    *options = source->csv;
    options->separator = options->separator ? options->separator : ",";
    *reader = (Reader){options, row, csv_record_new(arena, options), strlen(source->csv.null_value),
                       .field_of_column = arena_alloc(arena, row->child_count * sizeof(int))};
    reader->record->multi_line = source->multi_line == CHOICE_ON;
    return reader;
}

/* Advice for a record that another separator would split into more fields, or "". */
static const char *separator_advice(const Reader *reader)
{
    static const struct {
        char separator;
        const char *advice;
    } usual[] = {
        {';', "; if the file's separator is a semicolon, set sep => ';'"},
        {'\t', "; if the file's separator is a tab, set sep => '\\t'"},
        {'|', "; if the file's separator is a bar, set sep => '|'"},
        {',', "; if the file's separator is a comma, set sep => ','"},
    };
    const GString *bytes = reader->record->bytes;
    for (size_t i = 0; i < G_N_ELEMENTS(usual); i++)
        if (reader->record->count < reader->row->child_count &&
            usual[i].separator != *reader->options->separator && strchr(bytes->str, usual[i].separator))
            return usual[i].advice;
    return "";
}

static Slot *column_named_by(const Reader *reader, guint field)
{
    return slot_find(reader->row, text_trim(csv_record_field(reader->record, field)));
}

static bool fail_header(const Reader *reader, const Slot *missing, guint unknown_field, GError **error)
{
    g_autofree char *unknown = text_excerpt(csv_record_field(reader->record, unknown_field));
    const char *advice = separator_advice(reader);
    return fail(error, WEIR_ERROR_DATA,
                "the header lacks the column `%s`, and has \"%s\", which the schema lacks%s", missing->path,
                unknown,
                *advice ? advice
                        : ": name the columns as the header does, pass over lines above the header with "
                          "skipRows, or take the columns by position with enforceSchema => true");
}

/* A file may have more columns than the schema, or fewer. With both, a name is most likely spelt otherwise.
 */
static bool match_header(Reader *reader, GError **error)
{
    const Slot *row = reader->row;
    int unknown_field = ABSENT;
    reader->field_count = reader->record->count;
    for (guint i = 0; i < row->child_count; i++)
        reader->field_of_column[i] = ABSENT;
    for (guint field = reader->field_count; field-- > 0;) {
        const Slot *column = column_named_by(reader, field);
        if (!column)
            unknown_field = (int)field;
        else if (reader->field_of_column[column - row->children] != ABSENT)
            return fail(error, WEIR_ERROR_DATA, "the header has the column `%s` twice", column->path);
        else
            reader->field_of_column[column - row->children] = (int)field;
    }
    for (guint i = 0; i < row->child_count; i++)
        if (unknown_field != ABSENT && reader->field_of_column[i] == ABSENT && !row->children[i].fallback)
            return fail_header(reader, &row->children[i], unknown_field, error);
    return true;
}

/* Under a header like "id, name", every string would start with a space that is probably not meant. */
static bool check_padding(const Reader *reader, GError **error)
{
    const CsvRecord *header = reader->record;
    if (reader->options->trim_start != CHOICE_UNSTATED || header->count < 2)
        return true;
    for (guint i = 1; i < header->count; i++) {
        Text name = csv_record_field(header, i);
        if (header->fields[i].quoted || !text_take(&name, ' '))
            return true;
    }
    return fail(
        error, WEIR_ERROR_DATA,
        "the header has a space after each separator: set ignoreLeadingWhiteSpace => true to drop such "
        "spaces from the values, or false to keep them");
}

static bool looks_like_header(const Reader *reader)
{
    guint named = 0, count = reader->record->count;
    for (guint field = 0; field < count; field++)
        named += column_named_by(reader, field) != NULL;
    return 2 * named > count;
}

/* Reads the first record after the skipped rows. It is left empty if the file has none. */
static bool read_first_record(Reader *reader, int64_t *offset, GError **error)
{
    reader->record->count = 0;
    for (int64_t number = 0; csv_record_is_empty(reader->record); number++) {
        Text line;
        *offset = lines_offset(reader->lines);
        if (!lines_next(reader->lines, &line, error))
            return false;
        if (!line.at)
            break;
        if (number >= reader->options->skip_rows &&
            !csv_record_read(reader->record, line, reader->lines, error))
            return false;
    }
    return true;
}

static bool begin(void *state, Lines *lines, int64_t *offset, GError **error)
{
    Reader *reader = state;
    const CsvOptions *options = reader->options;
    reader->lines = lines;
    reader->field_count = reader->row->child_count;
    for (guint i = 0; i < reader->field_count; i++)
        reader->field_of_column[i] = (int)i;
    if (!read_first_record(reader, offset, error))
        return false;
    if (options->header == CHOICE_ON)
        return check_padding(reader, error) && (options->by_position || match_header(reader, error));
    if (options->header == CHOICE_UNSTATED && looks_like_header(reader))
        return fail(error, WEIR_ERROR_DATA,
                    "the line looks like a header: set header => true, or header => false if it is data");
    return lines_move_to(lines, *offset, error);
}

static bool store(const Reader *reader, Slot *column, idx_t index, guint field, GError **error)
{
    Text text = csv_record_field(reader->record, field);
    bool is_text = column->type->kind == TYPE_STRING || column->type->kind == TYPE_BINARY;
    Text value = is_text ? text : text_trim(text);
    bool is_empty = !text_length(value) && !(is_text && reader->record->fields[field].quoted);
    if (is_empty ||
        (text_length(value) == reader->null_length && text_is(value, reader->options->null_value))) {
        slot_set_null(column, index);
        return true;
    }
    if (slot_parse(column, index, value))
        return true;
    g_autofree char *quoted = g_strdup_printf("\"%.*s\"", (int)text_length(text), text.at);
    return slot_refuse(column, text_of(quoted), NULL, error);
}

static bool read_record(void *state, Text line, idx_t index, bool *is_row, GError **error)
{
    Reader *reader = state;
    if (!csv_record_read(reader->record, line, reader->lines, error))
        return false;
    *is_row = !csv_record_is_empty(reader->record);
    if (!*is_row)
        return true;
    guint count = reader->record->count;
    if (count != reader->field_count) {
        bool by_header = reader->options->header == CHOICE_ON && !reader->options->by_position;
        return fail(error, WEIR_ERROR_DATA, "the record has %u field%s, but the %s has %u%s", count,
                    count == 1 ? "" : "s", by_header ? "header" : "schema", reader->field_count,
                    separator_advice(reader));
    }
    for (guint i = 0; i < reader->row->child_count; i++) {
        Slot *column = &reader->row->children[i];
        int field = reader->field_of_column[i];
        if (!(field == ABSENT ? slot_set_missing(column, index, error)
                              : store(reader, column, index, field, error)))
            return false;
    }
    return true;
}

static bool can_split(const FileSource *source)
{
    return source->multi_line != CHOICE_ON;
}

const Format csv_format = {can_split, new_reader, begin, read_record};
