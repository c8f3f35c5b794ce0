#pragma once
#include "engine/flow_run.h"

/* Runs a batch of a flow that has a WindowGate. The watermark moves only with an update's last slice, so how
 * a backlog is ordered and cut makes no row late. Late rows, and rows without a time, go to the quarantine.
 */
bool watermark_run(FlowRun *run, const Checkpoint *from, bool has_rows, bool is_last_slice, GError **error);
