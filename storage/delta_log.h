#pragma once
#include "storage/db.h"

/* Writes each committed version that the table's _delta_log lacks, never overwriting. Call outside any
 * transaction: after each commit, and for every table at start-up. It writes nothing to state.db.
 * WEIR_ERROR_DAMAGED if the log is ahead of state.db; jobs for that table then fail with the same message. */
bool delta_log_publish(Db *db, const char *table, GError **error);
