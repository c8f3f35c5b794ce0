#pragma once
#include "engine/flow_run.h"
#include "plan/refresh.h"

/* What has happened to a view's inputs since its checkpoint. */

/* Lists the users' files that the view reads, and notes a digest of the listing in the next checkpoint. */
bool view_changes_list_files(FlowRun *run, GError **error);
bool view_changes_files_differ(const FlowRun *run);

/* Fills in each input table's changes. `gap` is set to why some cannot be told, or to NULL. */
bool view_changes_load(FlowRun *run, const char **gap, GError **error);

/* Before a stage with a large join follows its changes: drops the updates of columns that the view does not
 * read, since one updated row of a dimension would else be joined to all its facts. */
bool view_changes_drop_idle(Job *job, const Stage *stage, GError **error);
/* As refresh_from_changes, but computes now the steps of a large join that several others read. */
bool view_changes_plan_refresh(FlowRun *run, Stage *stage, Refresh *refresh, GError **error);
