#pragma once
#include "base/json.h"

typedef enum { ROWS_TABLE, ROWS_CSV, ROWS_JSON } RowFormat;

/* Writes a query's result to standard output, one chunk at a time. Failed writes are left to ferror. */
typedef struct RowWriter RowWriter;

/* `columns` is the manifest's list. */
RowWriter *row_writer_new(RowFormat format, const cJSON *columns);
void row_writer_free(RowWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RowWriter, row_writer_free)

/* `rows` is a chunk's data_array, or NULL for none. Call it at least once: the first call writes the heading.
 */
void row_writer_add(RowWriter *writer, const cJSON *rows);
void row_writer_finish(RowWriter *writer);
