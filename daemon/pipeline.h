#pragma once
#include "daemon/daemon.h"

/* The configuration key for how often a job that met a passing fault is tried again. */
#define RETRIES_KEY "pipelines.maxFlowRetryAttempts"
#define UPDATE_RETRIES_KEY "pipelines.numUpdateRetryAttempts"
#define DROP_INACTIVE_KEY "pipelines.dropInactiveTables"

/* Changes to pipelines, each a step of its own. `pipeline` is as pipelines_find gives it. */

/* Creates or replaces the pipeline that has the spec's id. `run_as` may be NULL. */
bool pipeline_save(Daemon *daemon, const cJSON *spec, const cJSON *run_as, bool is_new, GError **error);
bool pipeline_stop(Daemon *daemon, const cJSON *pipeline, GError **error);
bool pipeline_delete(Daemon *daemon, const cJSON *pipeline, bool drop_tables, GError **error);

/* Adds a user_action event to the current step. */
void pipeline_note_action(Daemon *daemon, const EventOrigin *origin, const char *action);
