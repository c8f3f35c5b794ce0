#pragma once
#include "engine/job.h"

/* For Surroundings.find_event_log, with a Job as the context. A pipeline's events are copied from state.db
 * once for each query. */
Rel *event_log_find(void *context, const char *pipeline, const char *table, Position position,
                    GError **error);
