#pragma once
#include "storage/table.h"

/* Writes each committed version that the table's _delta_log lacks, never overwriting. Call outside any
 * transaction: after each commit, and for every table at start-up. It writes nothing to state.db.
 * WEIR_ERROR_DAMAGED if the log is ahead of state.db; jobs for that table then fail with the same message. */
bool delta_log_publish(Db *db, const char *table, GError **error);

/* A format, which takes the table's version. */
#define LOG_AHEAD_REMEDY                                                                                     \
    "Put the newer state.db back, or run `weir restore BACKUP --replace`. To go on from this state.db "      \
    "instead, stop the daemon, and delete from that _delta_log the file _last_checkpoint and all that are "  \
    "numbered above %" G_GINT64_FORMAT "."

/* WEIR_ERROR_DAMAGED if the table's log has a version that state.db does not know. */
bool delta_log_check(const Table *table, GError **error);
/* The same for a worker, since the daemon may have committed and published after `table` was read: a
 * quarantine is compacted while its flow runs. Call outside a transaction. */
bool delta_log_check_latest(Db *db, const Table *table, GError **error);

/* Whether the table's version is in the log, and safe from a power cut. */
bool delta_log_is_current(const Table *table);

/* Absolute paths in the table's log. */
char *delta_log_entry_path(Arena *arena, const Table *table, int64_t version);
char *delta_log_checkpoint_path(Arena *arena, const Table *table, int64_t version);

/* Writes into an entry's text the checksum of all of it, its table and its version. Returns whether it had
 * that already. */
bool delta_log_stamp_entry(const Table *table, int64_t version, char *text, size_t length);
/* Tells Delta readers of a commit's corrected time, if its entry can be reached. */
void delta_log_redate(const Table *table, int64_t version, int64_t time_ms);

/* The actions that a checkpoint of the table's newest version holds, as a JSON array that the caller owns.
 * Call inside a transaction. */
cJSON *delta_log_checkpoint_actions(Db *db, const Table *table);
/* Makes the synced Parquet file at `written`, which holds `action_count` actions, that checkpoint. */
bool delta_log_adopt_checkpoint(const Table *table, const char *written, int action_count, GError **error);

/* Removes the entries and checkpoints before `version`, which has a checkpoint. */
bool delta_log_clean(const Table *table, int64_t version, GError **error);
