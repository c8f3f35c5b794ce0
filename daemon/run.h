#pragma once
#include "daemon/daemon.h"

/* A run of the Jobs API: tasks that each start one update, once their pipeline is free. Its record is
 *     run_id, run_name, start_time, end_time?, timeout_seconds?, state
 *     queues  a task waits for a busy pipeline, and does not fail
 *     tasks   [{run_id, task_key, pipeline_id, request, depends_on?, run_if?, timeout_seconds?, update_id?,
 *               start_time?, end_time?, state}], each after those that it depends on
 * A state is the API's, as is depends_on, and a request is a checked UpdateRequest. */

enum { ACTIVE_TASKS_MAX = 1000 };

/* Completes `record`, which has no ids, times or states, and starts what it can. Returns the run's id, which
 * for a `token` that is not new is that of the earlier run; or 0. `token` may be NULL. */
int64_t run_submit(Daemon *daemon, cJSON *record, const char *token, GError **error);
/* Cancels the run, or only its task, that has this id. Does nothing to one that has ended. */
bool run_cancel(Daemon *daemon, int64_t id, GError **error);

/* The run's task that has this id, or NULL. */
cJSON *run_task(const cJSON *record, int64_t id);

/* For the daemon's duty, which the end of any update wakes. */
int64_t runs_advance(Daemon *daemon);
