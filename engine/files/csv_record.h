#pragma once
#include "engine/files/lines.h"

typedef struct {
    guint start, end; /* in the record's bytes */
    bool quoted;
} CsvField;

/* CSV's syntax: one record's fields, without their quotes. It lives in its arena. */
typedef struct {
    const CsvOptions *options;
    GString *bytes; /* its lines, with the quoted fields unescaped in place */
    CsvField *fields;
    guint count, capacity;
    bool has_escaped_quote, multi_line;
} CsvRecord;

CsvRecord *csv_record_new(Arena *arena, const CsvOptions *options);

/* Splits the record that starts with `line`, taking more from `lines` while a quote is open and the options
 * allow it. A blank line or a comment has no fields. Failures are WEIR_ERROR_DATA, or those of `lines`. */
bool csv_record_read(CsvRecord *record, Text line, Lines *lines, GError **error);

/* Valid until the next record is read. */
static inline Text csv_record_field(const CsvRecord *record, guint index)
{
    return (Text){record->bytes->str + record->fields[index].start,
                  record->bytes->str + record->fields[index].end};
}

/* Whether it holds nothing but separators and white space, as a spreadsheet's empty row does. */
bool csv_record_is_empty(const CsvRecord *record);
