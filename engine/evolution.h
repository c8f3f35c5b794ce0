#pragma once
#include "engine/flow_run.h"

/* How a streaming table follows a query whose columns have grown since `from`, its checkpoint. It keeps its
 * rows and its generation, so the streams that read it go on too. */

/* Before planning. Files are read by position, so the stored columns keep their places, and new ones follow.
 * Fails if a stored column that the flow gave is gone, or has no wider type. `from` is NULL for a flow that
 * has not run in this generation. */
bool evolution_fit_columns(FlowRun *run, const Checkpoint *from, GError **error);

/* After planning: whether the state that is stored differs from the plan's, and only in ways that it can be
 * converted. */
bool evolution_can_convert(const FlowRun *run, const Checkpoint *from);

/* After flow_run_begin: rewrites the files that Delta's readers or the plan could not read. It may promote
 * the job. */
bool evolution_convert(FlowRun *run, GError **error);
