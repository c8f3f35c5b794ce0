#pragma once
#include "storage/db.h"

/* The one commit point. */

/* Makes a job's `commit` (engine/protocol.h) true, nested in the caller's transaction, which records the
 * job's end. WEIR_ERROR_CONFLICT, with nothing changed, if the checkpoint or the files that the job touched
 * have moved on: the job is then planned again. */
bool commit_apply(Db *db, const cJSON *commit, GError **error);

/* Removes the files that a dead attempt, whose process has ended, wrote for `table` and never committed. */
bool commit_sweep_attempt(Db *db, const char *table, const char *attempt, GError **error);
