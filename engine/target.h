#pragma once
#include "engine/store.h"
#include "storage/commit.h"
#include "storage/metadata.h"

/* A job's changes to its table, from the first file written to the commit that it hands the daemon. */
typedef struct {
    Job *job;
    const Table *table;
    GPtrArray *found; /* DataFile: all parts, as the job found them */
    GPtrArray *parts; /* Part */
    bool records_changes;
    bool append_only;
    VectorUse vectors;
} Target;

/* One part of the table as the job has left it so far. Its Input reads that, and what the job changed. */
typedef struct {
    Target *target;
    int number;
    Input *input;
    GPtrArray *columns;
    guint visible;
} Part;

/* `files` are the live ones, the staged ones, or none. `metadata` is what the table is to have. */
Target *target_new(Job *job, const Table *table, GPtrArray *files, const cJSON *metadata);
/* Gives `input` a Store that reads the part. */
Part *target_add_part(Target *target, int number, Input *input, GPtrArray *columns, guint visible);
void target_add_stages(Target *target, const Plan *plan);
Part *target_part(const Target *target, int number);

/* `rows` has the part's columns. */
bool part_insert(Part *part, Rel *rows, GError **error);
/* `placed` scans a scratch table of rows from a SCAN_PLACED of the part. */
bool part_delete(Part *part, Rel *placed, GError **error);
/* The same for rows that nobody will ask about, so that only their places are read. */
bool part_delete_unrecorded(Part *part, Rel *placed, GError **error);
/* After deletes: rewrites the files that should not get a deletion vector. */
bool part_settle(Part *part, GError **error);
/* Replaces `files`, which are among the part's, with new ones that have their live rows. */
bool part_rewrite(Part *part, GPtrArray *files, GError **error);
/* A scan of the part's files, which were written with other `columns`. */
Rel *part_scan_as(const Part *part, GPtrArray *columns, guint visible);
/* Before any other change: replaces all files with `rows`, which are theirs in the part's present columns. */
bool part_convert(Part *part, Rel *rows, GError **error);

/* Syncs the new files and puts the commit into the reply. `change` brings the checkpoint or upkeep, and the
 * generation's fields if its kind is COMMIT_REPLACE. `metadata` may gain features. */
bool target_commit(Target *target, TableChange change, cJSON *metadata, GError **error);
/* The same, but the caller owns the commit. */
cJSON *target_describe(Target *target, TableChange change, cJSON *metadata, GError **error);
