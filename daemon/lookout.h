#pragma once
#include "daemon/daemon.h"

/* Finds out when a flow's files change. A worker lists them when the kernel reports a change in their
 * folders, and every few seconds in any case. Looking writes nothing. */
typedef struct Lookout Lookout;

typedef struct {
    bool has_changed;  /* since the last look; also if this is the first, or it failed */
    bool was_prompted; /* by a notification */
    bool is_volatile;  /* the flow's result changes with time alone */
} Sighting;

/* `pipeline_id` and `flow`, a flow of the graph, are borrowed. `on_sighting` is called within a step. */
Lookout *lookout_new(Daemon *daemon, const char *pipeline_id, const cJSON *flow,
                     void (*on_sighting)(void *context, const Sighting *sighting), void *context);
/* Within a step, unless the daemon's jobs have been abandoned. Accepts NULL. */
void lookout_free(Lookout *lookout);
