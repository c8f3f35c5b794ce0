#pragma once
#include "daemon/daemon.h"

/* An update's life: a build, then each flow as its inputs finish, then the end. `pipeline` is as
 * pipelines_find gives it. */

/* Starts an update and returns its id. `request` is the API's UpdateRequest, already checked.
 * WEIR_ERROR_CONFLICT if one is active; that one is resumed if it lay dormant. For a key that is not NULL or
 * new, it returns the earlier update's id. */
char *update_start(Daemon *daemon, const cJSON *pipeline, const cJSON *request, const char *idempotency_key,
                   GError **error);

/* These are called within a step. */
/* Starts an update of a pipeline that has no active one. Returns its id, or NULL if the step has failed. */
char *update_begin(Daemon *daemon, const cJSON *spec, const cJSON *request);
/* The same, for an incremental update that no request describes. */
void update_begin_plain(Daemon *daemon, const cJSON *spec, const char *cause);
/* Cancels the pipeline's active update, if it has one, and any retry of a failed one. */
void update_cancel(Daemon *daemon, const cJSON *pipeline, const char *why);
/* Takes up the updates that state.db calls active and the daemon is not running. */
void updates_resume(Daemon *daemon);

/* Makes an update's record (storage/updates.h) the API's Update. Call within a transaction. */
void update_describe(Daemon *daemon, cJSON *record);

/* For the daemon's timer: follows a continuous pipeline's failed update with another. */
void updates_retry(void *context);

/* For the daemon's table of updates. */
void update_free(void *data);
