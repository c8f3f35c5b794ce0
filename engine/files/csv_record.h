#pragma once
#include "engine/files/lines.h"

typedef struct {
    Text raw; /* as written, and valid until the next record; `at` is NULL after the last */
    FilePlace place;
    const char *flaw; /* why it is malformed, or NULL */
} Record;

typedef struct {
    guint start, end; /* in the record's bytes */
    bool quoted;
} CsvField;

/* CSV's syntax: one record's fields, without their quotes. It lives in its arena. */
typedef struct {
    CsvOptions options; /* with a separator */
    size_t reach;       /* how many bytes an open quote may run on past line breaks; 0 for none */
    guint width;        /* how many fields are expected; 0 if that is not known */

    GString *bytes; /* its lines, with the quoted fields unescaped in place */
    CsvField *fields;
    guint count, capacity;
    bool is_open; /* the file ends within its quotes */
    GString *flaw;
} CsvRecord;

CsvRecord *csv_record_new(Arena *arena, const CsvOptions *options);

/* Reads the next record. A blank line or a comment has no fields. Where a quote is not closed in good order,
 * the record is that line alone. Fails only if `lines` does. */
bool csv_record_next(CsvRecord *csv, Lines *lines, Record *record, GError **error);

/* Valid until the next record is read. */
static inline Text csv_record_field(const CsvRecord *record, guint index)
{
    return (Text){record->bytes->str + record->fields[index].start,
                  record->bytes->str + record->fields[index].end};
}

/* Whether it holds nothing but separators and white space, as a spreadsheet's empty row does. */
bool csv_record_is_empty(const CsvRecord *record);

/* A line with an even number of quotes hardly begins or ends a value with line breaks. */
bool csv_has_odd_quotes(const CsvOptions *options, Text line);
