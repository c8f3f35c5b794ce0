#pragma once
#include "storage/records.h"

/* What an update that never ends needs of state.db. These run inside the caller's transaction. */

enum { CONTINUOUS_JOBS_KEPT = 1000, CONTINUOUS_EVENTS_KEPT = 20000 };

/* Forgets all but the update's latest jobs and events. */
void continuity_trim(Db *db, int64_t update_id);
/* The errors of an update that goes on; NULL for none. */
void continuity_set_errors(Db *db, int64_t update_id, const cJSON *errors);

/* A number that changes with each version of the table, and is 0 if it has none. */
int64_t continuity_table_mark(Db *db, const char *table);

/* How many of the pipeline's last few updates failed in a row. */
int continuity_failures(Db *db, const char *pipeline_id);
/* How many of its last updates in a row were retries. */
int continuity_retries(Db *db, const char *pipeline_id);
/* Has a failed update followed by another, unless continuity_cancel_retry comes first. */
void continuity_plan_retry(Db *db, int64_t update_id, int64_t time_ms);
void continuity_cancel_retry(Db *db, const char *pipeline_id);
/* The earliest: {time_ms, spec, request}, or NULL. */
cJSON *continuity_next_retry(Db *db);
