#pragma once
#include "engine/store.h"

/* Appends `rel` as DuckDB's SQL, with what reads its leaves. */
bool scan_print_query(Job *job, const Rel *rel, GString *out, GError **error);

/* The DataFiles that a table's leaf must read. Appends to `positions`, which may be NULL, the guint place of
 * each in the store's list. */
GPtrArray *scan_choose_files(Job *job, const Rel *leaf, GArray *positions);

/* A scan of the stored columns of one of the leaf's files, with the rows that have been deleted. */
Rel *scan_whole_file(Job *job, const Rel *leaf, const DataFile *file);

/* How many rows the leaves of `rel` hold in the files that statistics cannot rule out. */
int64_t scan_rows_after_pruning(Job *job, Rel *rel);

/* Whether `file` was written before one of the leaf's columns got its present type. */
bool scan_is_narrower(Job *job, const Rel *leaf, const DataFile *file);
