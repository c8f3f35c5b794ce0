#pragma once
#include "daemon/job.h"

/* What /metrics shows. Counters live in memory, and start from 0 with the daemon. */
typedef struct Metrics Metrics;

Metrics *metrics_new(void);
/* Accepts NULL. */
void metrics_free(Metrics *metrics);

/* In Prometheus' text format, for g_free. */
char *metrics_print(Daemon *daemon, GError **error);

/* A try at a job has begun, or ended with the worker's reply. */
void metrics_count_start(const Job *job);
void metrics_count_end(const Job *job, const cJSON *reply, bool succeeded);
/* The update has a new state, which may be its last. */
void metrics_count_update(Daemon *daemon, const EventOrigin *origin, const char *state);
void metrics_count_skipped_time(Daemon *daemon, const cJSON *spec);
void metrics_count_webhook(Daemon *daemon, const char *outcome);
void metrics_forget_pipeline(Daemon *daemon, const char *name);
