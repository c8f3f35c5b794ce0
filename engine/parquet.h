#pragma once
#include "engine/store.h"

typedef struct {
    const Table *table;
    const GPtrArray
        *names;      /* what the file calls each of the tree's first columns; the others are left out */
    guint described; /* how many of them get statistics */
    bool is_private;
} ParquetLayout;

/* Writes the rows to a new file under the attempt's name, unsynced, and lists it among the job's written
 * files. The result has no part yet, and may have no rows. */
DataFile *parquet_write(Job *job, const ParquetLayout *layout, Rel *rel, GError **error);
