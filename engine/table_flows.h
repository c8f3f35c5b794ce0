#pragma once
#include "engine/flow_run.h"

/* What a flow's job must know of the other flows that write its table, or once did. Jobs of one table never
 * run at the same time, but they come in any order. */

/* Sets `live` and `staged` from `all_live` and `all_staged`. */
void table_flows_find_own(FlowRun *run);

/* For a streaming table: sets `replaces` and `newest`, and returns the checkpoint that the flow goes on from,
 * or NULL. A full refresh is begun by whichever flow comes first, and the others join it. */
const Checkpoint *table_flows_choose_generation(FlowRun *run);
/* Whether all the table's other flows have finished their part of the staged generation. */
bool table_flows_others_are_done(const FlowRun *run);

/* After planning: records the columns of the plan's parts, and of those that other flows keep. */
void table_flows_note_parts(FlowRun *run);
/* After planning: fails if a flow that has no checkpoint cannot join the rows that the table holds. */
bool table_flows_check_joining(FlowRun *run, const Checkpoint *from, GError **error);

/* How many identity values the table has given out, this job's included. */
int64_t table_flows_rows_numbered(const FlowRun *run);

/* Remembers the files that a ONCE flow has read without STREAM. */
void table_flows_note_backfill(FlowRun *run);
/* refresh_guard_check for this flow, for those that the table no longer has, and for their backfills. */
bool table_flows_guard_refresh(const FlowRun *run, GError **error);
