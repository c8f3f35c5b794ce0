#pragma once
#include "engine/flow_run.h"

/* Runs the steps of plan/capture/ on a stream's batch of change events. It may promote the job. */
bool capture_batch_apply(FlowRun *run, GError **error);
