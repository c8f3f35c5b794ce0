#pragma once
#include "engine/flow_run.h"

/* Building a view from nothing, beside the live one, in slices that are staged against pinned inputs. */

/* Whether the staged generation holds slices that this job can go on from. If so, the inputs are set to its
 * pins. */
bool rebuild_can_resume(FlowRun *run, bool *resumes, GError **error);

/* Both run one job's worth of slices; the last one swaps the generations. */
bool rebuild_start(FlowRun *run, const char *strategy, const char *reason, GError **error);
bool rebuild_resume(FlowRun *run, GError **error);
