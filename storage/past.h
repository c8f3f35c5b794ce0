#pragma once
#include "storage/checkpoint.h"

/* A table's checkpoints as they were at each version that it keeps. Whatever is about to change is first
 * noted under the table's version, where the first note stands. So the earliest note from a version on tells
 * how things stood just after that version's commit. Call inside a transaction; `table` is as it was before.
 */

/* Before checkpoint_save on the live generation. */
void past_note_checkpoint(Db *db, const Table *table, const cJSON *checkpoint);
/* Before and after another generation becomes the live one. */
void past_note_old_generation(Db *db, const Table *table);
void past_note_new_generation(Db *db, const Table *table);
/* Lets go of what only versions that can no longer be read would need. */
void past_forget(Db *db, const Table *table);

/* Fills an empty generation with the checkpoints of `version`. Call after past_note_old_generation. */
void past_bring_back(Db *db, const Table *table, int64_t version, int64_t generation);
/* The version that the table's quarantine then had, or else `present`. */
int64_t past_quarantine_version(Db *db, const Table *table, int64_t version, int64_t present);

typedef struct {
    ReadFile now;
    const char *facts_then; /* or NULL */
} ReadSince;

/* ReadSince, for the files whose records have changed since `version`. */
GPtrArray *past_files_read_since(Arena *arena, Db *db, const Table *table, int64_t version);
