#pragma once
#include "engine/flow_run.h"

/* Building a view from nothing, beside the live one, in slices that are staged against pinned inputs. */

/* Both run one job's worth of slices; the last one swaps the generations. */
bool rebuild_start(FlowRun *run, const char *strategy, const char *reason, GError **error);
/* Does nothing unless the staged generation holds slices that are still of use. */
bool rebuild_resume(FlowRun *run, bool *resumed, GError **error);
