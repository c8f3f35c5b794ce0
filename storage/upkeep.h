#pragma once
#include "storage/db.h"

/* Compaction, Delta checkpoints, log clean-up and vacuum. */

/* Whether an "upkeep" job (engine/protocol.h) would find work on `table`. It is quick: ask after each commit,
 * at start-up and every hour. `oldest_reader_ms` is when the oldest job or query that is still running began.
 */
bool upkeep_is_due(Db *db, const char *table, int64_t oldest_reader_ms, bool *due, GError **error);
