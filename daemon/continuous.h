#pragma once
#include "daemon/active_update.h"

/* When the flows of a continuous update run. Each runs once, and again whenever its files or its input tables
 * change; runs that find nothing to do leave no trace. All of this is called within a step. */

/* For an update that has its flows. */
Continuous *continuous_new(Update *update);
/* Needs no step once the daemon's jobs have been abandoned. Accepts NULL. */
void continuous_free(Continuous *continuous);

/* Starts the flows that are due. */
void continuous_advance(Continuous *continuous);
/* A run of the flow has succeeded or failed. */
void continuous_end_run(FlowRun *flow, const JobNews *news);

/* These two wake flows of any pipeline: those that read the table, and those that write it. */
void continuous_note_commit(Daemon *daemon, const char *table);
void continuous_note_push(Daemon *daemon, const char *table);
