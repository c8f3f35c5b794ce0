#pragma once
#include "storage/records.h"

/* When pipelines are next updated. These run inside the caller's transaction. */

/* The first time is one interval from now, unless the pipeline has that interval already. 0 removes it. */
void schedules_set(Db *db, const char *pipeline_id, int64_t interval_ms, int64_t now_ms);

/* Returns the ids of the pipelines that are due, and moves their times by whole intervals to the first after
 * `now_ms`. So it does with a time that is over two intervals away, because the clock was set back. */
cJSON *schedules_advance(Db *db, int64_t now_ms);

/* The pipeline's next time, or with NULL the earliest of all; 0 if there is none. */
int64_t schedules_next_ms(Db *db, const char *pipeline_id);
