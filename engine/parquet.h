#pragma once
#include "engine/store.h"

typedef struct {
    const Table *table;
    const GPtrArray
        *names;      /* what the file calls each of the tree's first columns; the others are left out */
    guint described; /* how many of them get statistics */
    bool is_private;
    bool loses_rows; /* rows of the files may be deleted later */
} ParquetLayout;

/* About the most rows that one file gets. */
int parquet_file_rows(const ParquetLayout *layout);

/* Writes the rows to new files under the attempt's name, unsynced, and lists them among the job's written
 * files. Returns a DataFile for each, with no part yet; none if there are no rows. */
GPtrArray *parquet_write(Job *job, const ParquetLayout *layout, Rel *rel, GError **error);
/* The same on DuckDB, to files in `folder` whose names start with `stem`. */
GPtrArray *parquet_write_embedded(Job *job, const ParquetLayout *layout, Rel *rel, const char *folder,
                                  const char *stem, GError **error);
