#pragma once
#include "storage/records.h"

/* The runs of the Jobs API, each one JSON record (daemon/run.h). These run inside the caller's transaction.
 */

/* A run that has ended is kept until either limit is reached. */
enum { RUN_DAYS_KEPT = 60, RUNS_KEPT = 10000 };

/* Gives the record and each of its "tasks" a "run_id", and stores it. `token` may be NULL. */
int64_t runs_add(Db *db, cJSON *record, const char *token);
/* Once the record has an "end_time", the run is no longer active. */
void runs_save(Db *db, const cJSON *record);

/* The run that has this id or a task with it; NULL if there is none. */
cJSON *runs_find(Db *db, int64_t id);
/* 0 if there is none. */
int64_t runs_id_of_token(Db *db, const char *token);
/* Oldest first. */
cJSON *runs_active(Db *db);
int64_t runs_active_tasks(Db *db);
