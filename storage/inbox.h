#pragma once
#include "storage/db.h"

/* The rows that were pushed to one table of one pipeline: JSON Lines in numbered segments under DIR/pushed.
 * state.db says where they end. Bytes beyond that are of a push that was never answered, and the next one
 * writes over them. */

typedef struct {
    int64_t segment; /* the last, from 1; 0 if nothing has been pushed */
    int64_t bytes;   /* in it */
} InboxEnd;

/* Both are for g_free. */
char *inbox_folder(const Db *db, const char *pipeline_id, const char *table);
char *inbox_segment_path(const char *folder, int64_t segment);

/* Writes `pieces` (GBytes of whole lines, though the last line break may be missing) after `end`, makes them
 * durable, and moves `end`. Any thread may call it. */
bool inbox_append(const char *folder, const GPtrArray *pieces, InboxEnd *end, GError **error);

/* These run inside the caller's transaction. */
InboxEnd inbox_end(Db *db, const char *pipeline_id, const char *table);
/* False if the pipeline is gone. */
bool inbox_set_end(Db *db, const char *pipeline_id, const char *table, InboxEnd end);
/* Leaves all of the pipeline's inboxes to catalog_empty_trash. */
void inbox_discard_all(Db *db, const char *pipeline_id);

/* Checkpoints name pushed rows by absolute paths, so in a data folder that was moved or restored they would
 * pass for new. Call at start-up. */
bool inbox_follow_folder(Db *db, GError **error);
