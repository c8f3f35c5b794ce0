#pragma once
#include "daemon/daemon.h"

/* Updates that start at the interval in a spec's `trigger`. */

/* Sets `ms` to the interval, or to 0 if the spec has none. */
bool schedule_read(const cJSON *spec, int64_t *ms, GError **error);
/* Within the step that saves the spec. */
void schedule_follow_spec(Daemon *daemon, const cJSON *spec);

/* For the daemon's duty. */
int64_t schedule_start_due(Daemon *daemon);
