#pragma once
#include "engine/files/moment.h"
#include "pipeline/file_source.h"
#include "sql/values/time_pattern.h"

/* How many of a file's first values can be read in only one way, and how many in both. */
typedef struct {
    int point, comma, either_mark;
    int day_first, month_first, either_order, plain_dates;
} Evidence;

enum { SURVEY_BYTES = 512 * 1024, MAX_NUMBER_BYTES = 96 };

/* How one file, or one of its columns, writes numbers and dates. Values like 1,234 and 01/02/2026 are read as
 * the file's other values show them to be meant, and otherwise not at all. Use from one thread. */
typedef struct Spelling Spelling;
struct Spelling {
    TimePattern *date_pattern, *timestamp_pattern; /* or NULL */
    GTimeZone *zone;                               /* NULL is UTC */
    bool is_exact;  /* the values had types of their own, so none may be rounded or cut */
    char separator; /* of CSV, whose numbers alone may have groups and commas; else 0 */
    char mark;      /* the decimal mark, once it is known */

    /* Notes the file's first values in each of its spellings, once. May be NULL. */
    void (*survey)(void *file);
    void *file;
    Evidence own;
    Evidence *of_file; /* shared by a file's columns, or NULL */

    /* Left by a value that could be read in two ways: the remedy, and whether the whole column needs it. */
    const char *doubt;
    bool is_doubt_general;
    char number[MAX_NUMBER_BYTES];
};

/* With the source's time zone and formats. */
Spelling *spelling_new(Arena *arena, const FileSource *source);
void spelling_note(Spelling *spelling, Text value);

/* Whether `text` reads as a value of `type`, which is not nested, just as a scan would read it. */
bool spelling_fits(Spelling *spelling, const Type *type, Text text);

/* Whether a point in `text` may be something other than a decimal mark. */
static inline bool spelling_may_group(const Spelling *spelling, Text text)
{
    return spelling->separator && spelling->mark != '.' &&
           (spelling->mark || (text_length(text) > 4 && text_length(text) <= 8 && text.end[-4] == '.'));
}

/* Replaces a number such as 1.234,5 with one such as 1234.5, which is valid until the next. */
bool spelling_plain_number(Spelling *spelling, Text *text);

/* Days for a DATE, and microseconds for the timestamps. */
bool spelling_read_moment(Spelling *spelling, TypeKind kind, Text text, int64_t *value);

/* Whether it is a number or a date in any spelling, and so hardly a column's name. */
bool spelling_is_value(Text text);
