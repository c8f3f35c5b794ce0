#pragma once
#include "engine/files/csv_record.h"

/* Finding what the options leave open about a CSV file: its separator, and where its header is. */

typedef struct {
    bool has_header;
    guint width; /* how many fields its first rows have, mostly */
} CsvLayout;

/* Sets the separator of `csv`, and moves `lines` from the top of the file to the header or the first record.
 * `widths` are the two numbers of fields that a file read by position may have, or zeros. What could be meant
 * in two ways is WEIR_ERROR_DATA. */
bool csv_layout_find(const FileSource *source, const guint widths[2], Lines *lines, CsvRecord *csv,
                     CsvLayout *layout, GError **error);
