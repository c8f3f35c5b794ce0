#pragma once
#include "storage/table.h"

/* Takes a table back to an earlier version, with its private state, its checkpoints and its quarantine, as
 * a new commit and generation. Its next update then reads again what it has read since. */

/* Returns the API's RestoredTable, which the caller owns. It is a transaction, nested in the caller's.
 * WEIR_ERROR_INVALID if the version is not kept; WEIR_ERROR_CONFLICT while the table's pipeline is being
 * updated or, without `force`, if a stream could not go on from there. */
cJSON *rewind_table(Db *db, const char *name, int64_t version, bool force, GError **error);
