#include "engine/files/csv_file.h"

#include "base/error.h"
#include "engine/files/csv_layout.h"

/* Under a header like "id, name", the space after each separator is not part of the values either. */
static bool is_padded(const CsvRecord *header)
{
    for (guint i = 1; i < header->count; i++) {
        Text name = csv_record_field(header, i);
        if (header->fields[i].quoted || !text_take(&name, ' '))
            return false;
    }
    return header->count > 1;
}

static const char *copy_text(Arena *arena, Text text)
{
    return arena_printf(arena, "%.*s", (int)text_length(text), text.at);
}

static bool read_header(CsvFile *csv, GError **error)
{
    Record header;
    CsvOptions *options = &csv->record->options;
    csv->header_place = lines_place(csv->lines);
    lines_hold(csv->lines, csv->header_place);
    bool is_read = csv_record_next(csv->record, csv->lines, &header, error);
    if (is_read && options->trim_start == CHOICE_UNSTATED && !header.flaw && is_padded(csv->record)) {
        options->trim_start = CHOICE_ON;
        lines_return_to(csv->lines, csv->header_place);
        is_read = csv_record_next(csv->record, csv->lines, &header, error);
    }
    if (is_read && header.flaw)
        lines_return_to(csv->lines, csv->header_place);
    lines_release(csv->lines);
    if (!is_read || header.flaw)
        return is_read && fail(error, WEIR_ERROR_DATA, "the header is malformed: %s", header.flaw);
    csv->header = text_of(copy_text(csv->arena, header.raw));
    csv->written_names = arena_list(csv->arena);
    for (guint i = 0; i < csv->record->count; i++)
        g_ptr_array_add(csv->written_names,
                        (char *)copy_text(csv->arena, text_trim(csv_record_field(csv->record, i))));
    return true;
}

/* As in Spark, names that repeat get their position as a suffix. */
static void name_fields(CsvFile *csv)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) repeated = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FOR_EACH (char, name, csv->written_names)
        if (!g_hash_table_add(seen, g_utf8_strdown(name, -1)))
            g_hash_table_add(repeated, g_utf8_strdown(name, -1));
    csv->names = arena_list(csv->arena);
    for (guint i = 0; i < csv->record->width; i++) {
        char *name = csv->written_names ? csv->written_names->pdata[i] : "";
        g_autofree char *lower = g_utf8_strdown(name, -1);
        if (!*name || g_hash_table_contains(repeated, lower))
            name = arena_printf(csv->arena, "%s%u", *name ? name : "_c", i);
        g_ptr_array_add(csv->names, name);
    }
}

static void survey(void *data)
{
    CsvFile *csv = data;
    if (csv->is_surveyed)
        return;
    csv->is_surveyed = true;
    g_autoptr(Arena) arena = arena_new();
    CsvFile *again = csv_file_open_again(arena, csv);
    for (Record record; again && csv_file_next_record(again, &record, NULL) && record.raw.at &&
                        record.place.offset < SURVEY_BYTES;)
        for (guint i = 0; !record.flaw && i < MIN(again->record->count, csv->record->width); i++)
            spelling_note(&csv->spellings[i], csv_record_field(again->record, i));
}

static void make_spellings(CsvFile *csv)
{
    Spelling *model = spelling_new(csv->arena, csv->source);
    model->separator = *csv->record->options.separator;
    model->survey = survey;
    model->file = csv;
    model->of_file = &csv->evidence;
    csv->spellings = arena_alloc(csv->arena, csv->record->width * sizeof *model);
    for (guint i = 0; i < csv->record->width; i++)
        csv->spellings[i] = *model;
}

/* A file that is read by position has a field for each column, or for each that its folders do not give. */
static void find_widths(const CsvFile *csv, guint widths[2])
{
    const GPtrArray *folders = folder_values(csv->arena, csv->source, csv->file->path);
    widths[0] = widths[1] = csv->source->schema->fields->len;
    FOR_EACH (Field, field, csv->source->schema->fields)
        widths[1] -= widths[1] > 1 && folder_value_find(folders, field->name);
}

CsvFile *csv_file_start(Arena *arena, const FileSource *source, const SourceFile *file, Lines *lines,
                        GError **error)
{
    CsvFile *csv = ARENA_NEW(arena, CsvFile);
    *csv = (CsvFile){
        arena, source, file, lines, csv_record_new(arena, &source->csv), strlen(source->csv.null_value)};
    guint widths[2] = {0};
    if (!source->is_inferred && (source->csv.header != CHOICE_ON || source->csv.by_position))
        find_widths(csv, widths);
    CsvLayout layout;
    if (!csv_layout_find(source, widths, lines, csv->record, &layout, error) ||
        (layout.has_header && !read_header(csv, error)))
        return NULL;
    csv->is_by_position = widths[0] && (!layout.has_header || source->csv.by_position);
    guint width = layout.has_header ? csv->written_names->len : layout.width;
    if (csv->is_by_position) {
        width = widths[width == widths[1]];
        csv->written_names = NULL;
    }
    /* An empty file has no columns to offer. */
    csv->record->width = layout.has_header || source->schema || source->csv.header == CHOICE_OFF ? width : 0;
    name_fields(csv);
    make_spellings(csv);
    return csv;
}

CsvFile *csv_file_open(Arena *arena, const FileSource *source, const SourceFile *file, GError **error)
{
    Lines *lines = lines_open(arena, source, file, error);
    CsvFile *csv = lines ? csv_file_start(arena, source, file, lines, error) : NULL;
    return csv && lines_narrow(lines, file->start, INT64_MAX, error) ? csv : NULL;
}

CsvFile *csv_file_open_again(Arena *arena, const CsvFile *csv)
{
    SourceFile *whole = ARENA_NEW(arena, SourceFile);
    *whole = *csv->file;
    whole->start = 0;
    return csv_file_open(arena, csv->source, whole, NULL);
}

bool csv_file_lacks_name(const CsvFile *csv, guint field)
{
    return csv->written_names && !*(char *)csv->written_names->pdata[field];
}

const GPtrArray *csv_file_names(const CsvFile *csv)
{
    return csv->names;
}

static const char *describe_width(const CsvFile *csv)
{
    const CsvRecord *record = csv->record;
    g_autofree char *separator = text_excerpt(text_of(record->options.separator));
    g_string_printf(record->flaw, "the record has %u field%s with sep => '%s', but %s %u", record->count,
                    record->count == 1 ? "" : "s", separator,
                    csv->is_by_position  ? "the schema has"
                    : csv->written_names ? "the header has"
                                         : "others have",
                    record->width);
    return record->flaw->str;
}

bool csv_file_next_record(CsvFile *csv, Record *record, GError **error)
{
    do {
        if (lines_are_done(csv->lines)) {
            *record = (Record){0};
            return true;
        }
        if (!csv_record_next(csv->record, csv->lines, record, error))
            return false;
    } while (record->raw.at && !record->flaw && csv_record_is_empty(csv->record));
    if (!record->raw.at || record->flaw)
        return true;
    /* Another thread has taken the record's later lines for records. */
    if (lines_went_too_far(csv->lines))
        return fail(error, WEIR_ERROR_DATA,
                    "a value with line breaks lies between two threads' shares of this large file: set "
                    "multiLine => true");
    if (csv->record->count != csv->record->width)
        record->flaw = describe_width(csv);
    else if (text_length(record->raw) == text_length(csv->header) && csv->record->count > 1 &&
             text_is(record->raw, csv->header.at))
        record->flaw = "the line repeats the header";
    return true;
}

Text csv_file_value(const CsvFile *csv, guint field)
{
    return csv_field_value(csv, field, true);
}

Spelling *csv_file_spelling(CsvFile *csv, guint field)
{
    return &csv->spellings[field];
}
