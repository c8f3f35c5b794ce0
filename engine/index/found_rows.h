#pragma once
#include "engine/index/reader.h"
#include "engine/job.h"

/* The table function weir_found(number), through which DuckDB pulls rows that were found in indexes. */

typedef struct {
    const Index *index;
    int64_t position; /* of the data file in its store's list */
    uint32_t *rows;
    uint64_t count;
} FoundInFile;

bool found_rows_register(Session *session, GError **error);

/* A scan of the `files`' rows: their `columns`, which the indexes hold, and then where each row is stored. */
Rel *found_rows_scan(Job *job, const GPtrArray *columns, const GPtrArray *files, const GPtrArray *place);
