#pragma once
#include "engine/job.h"
#include "storage/deletion_vector.h"

/* Hiding deleted rows from DuckDB's Parquet scans. */

bool live_rows_register(Session *session, GError **error);

/* The file's deleted rows, which the caller must not change. */
const roaring_bitmap_t *live_rows_deleted(Job *job, const Table *table, const DataFile *file, GError **error);

/* If any of `files` has deleted rows, appends " AND " and a condition that hides them in a scan of that list.
 */
bool live_rows_print(Job *job, const Table *table, const GPtrArray *files, GString *out, GError **error);
