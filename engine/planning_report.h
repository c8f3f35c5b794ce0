#pragma once
#include "engine/flow_run.h"

/* Adds `planning` to the reply of a view's job that has set its strategy. `issue` is the Pipelines API's
 * issue_type for why changes were not followed, or NULL. */
void planning_report(const FlowRun *run, const char *issue);
