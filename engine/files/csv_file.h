#pragma once
#include "engine/files/records.h"

typedef struct Tally Tally;

/* What the scan needs of a CsvFile beyond engine/files/records.h. */
struct CsvFile {
    Arena *arena;
    const FileSource *source;
    const SourceFile *file;
    Lines *lines;
    CsvRecord *record;
    size_t null_length;

    GPtrArray *names;
    GPtrArray *written_names; /* as the header has them, trimmed; NULL without one */
    FilePlace header_place;
    Text header; /* the line */
    bool is_by_position;

    Spelling *spellings; /* one for each field */
    Evidence evidence;
    bool is_surveyed;

    bool has_records; /* csv_file_next has been called */
    Tally *tally;     /* NULL until a row may be a total */
};

/* As csv_file_open, on lines that are at the top of the file and that show where a failure lies. */
CsvFile *csv_file_start(Arena *arena, const FileSource *source, const SourceFile *file, Lines *lines,
                        GError **error);

/* Another reader of the same file, from its top. NULL if that fails. */
CsvFile *csv_file_open_again(Arena *arena, const CsvFile *csv);
/* As csv_file_next, but totals and units have no flaw. */
bool csv_file_next_record(CsvFile *csv, Record *record, GError **error);

static inline Text csv_field_value(const CsvFile *csv, guint field, bool is_text)
{
    Text text = csv_record_field(csv->record, field), value = is_text ? text : text_trim(text);
    bool is_empty = !text_length(value) && !(is_text && csv->record->fields[field].quoted);
    bool is_null =
        is_empty || (text_length(value) == csv->null_length && text_is(value, csv->source->csv.null_value));
    return is_null ? (Text){0} : value;
}
