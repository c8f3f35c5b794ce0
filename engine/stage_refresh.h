#pragma once
#include "engine/flow_run.h"
#include "plan/refresh.h"

/* Running the steps of plan/refresh.h. */

/* Stores and measures the delta, changing nothing yet. If it proves empty, `delta` becomes NULL. */
bool stage_refresh_prepare(FlowRun *run, Refresh *refresh, GError **error);
/* Deletes the old rows and inserts the new ones. */
bool stage_refresh_apply(FlowRun *run, const Refresh *refresh, GError **error);

/* Computes the stage again and stores only the difference, so that its readers see just that. */
bool stage_refresh_recompute(FlowRun *run, Stage *stage, GError **error);
