#pragma once
#include "storage/table.h"

/* Compaction, Delta checkpoints, log clean-up and vacuum. */

/* By the steady clock (base/clock.h). */
typedef struct {
    int64_t now_ms;
    int64_t oldest_reader_ms; /* when the oldest job or query that is still running began */
} UpkeepTime;

/* Whether an "upkeep" job (engine/protocol.h) would find work on `table`. It is quick: ask after each commit,
 * at start-up and every hour. */
bool upkeep_is_due(Db *db, const char *table, UpkeepTime time, bool *due, GError **error);

/* What is due. Numbers are 0 and lists empty where nothing is. */
typedef struct {
    GPtrArray *compact;        /* DataFile: files of one part, to be rewritten together */
    bool checkpoint;           /* of the newest version */
    Seal checkpoint_seal;      /* once that is written */
    int64_t first_version;     /* let go of the files that only older versions need */
    int64_t first_log_version; /* remove older log entries */
    GPtrArray *trash;          /* absolute paths to remove */
} Upkeep;

/* Call inside a transaction. */
Upkeep upkeep_plan(Arena *arena, Db *db, const Table *table, UpkeepTime time);

/* Records that all of a plan but its compaction is done: in the worker, then in the daemon's commit. */
cJSON *upkeep_to_json(const Upkeep *upkeep);
void upkeep_record(Arena *arena, Db *db, const Table *table, const cJSON *done);
