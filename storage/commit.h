#pragma once
#include "storage/checkpoint.h"

/* The one commit point. */

/* What a job did to one table. Lists are of DataFile; whatever is NULL is left as it is. */
typedef struct {
    const Table *table; /* as the job found it */
    CommitKind kind;    /* COMMIT_REPLACE works on the staged generation, the others on the live one */
    bool restarts;      /* REPLACE: the staged generation starts again from nothing */
    bool swaps;         /* REPLACE: and becomes the live one */
    bool restores;      /* REPLACE: it changes the live files instead; storage/rewind.c does the rest */
    const cJSON *metadata;
    GPtrArray *added, *removed;
    bool has_changes;
    GPtrArray *inserted, *deleted;
    const Checkpoint *checkpoint;
    const cJSON *upkeep; /* for upkeep_record */
} TableChange;

/* The `commit` of a worker's reply. The caller owns it. */
cJSON *commit_describe(const TableChange *change);

/* Makes a job's `commit` (engine/protocol.h) true, nested in the caller's transaction, which records the
 * job's end. WEIR_ERROR_CONFLICT, with nothing changed, if the checkpoint or the files that the job touched
 * have moved on: the job is then planned again. A commit's "quarantine" is a second commit, for that table:
 * both are applied, or neither. */
bool commit_apply(Db *db, const cJSON *commit, GError **error);

/* Removes the files that a dead attempt, whose process has ended, wrote for `table` and never committed. */
bool commit_sweep_attempt(Db *db, const char *table, const char *attempt, GError **error);
