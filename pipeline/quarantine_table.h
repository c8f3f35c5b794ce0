#pragma once
#include "pipeline/dataset.h"

/* Beside a table that reads files or drops rows stands its quarantine, which has QUARANTINE_SUFFIX after the
 * table's name. */

typedef enum {
    QUARANTINE_SOURCE_FILE,
    QUARANTINE_LINE,
    QUARANTINE_KIND,
    QUARANTINE_REASON,
    QUARANTINE_RECORD,
    /* The rest are the same for all rows of a job. */
    QUARANTINE_FLOW,
    QUARANTINE_UPDATE_ID,
    QUARANTINE_TIME,
} QuarantineColumn;

const Type *quarantine_schema(Arena *arena);

/* The pipeline's table whose quarantine has this full name, or NULL. */
Dataset *quarantine_owner(const Datasets *datasets, const char *full_name);
