#pragma once
#include "engine/flow_run.h"

/* What has happened to a view's inputs since its checkpoint. */

/* Lists the users' files that the view reads, and notes a digest of the listing in the next checkpoint. */
bool view_changes_list_files(FlowRun *run, GError **error);
bool view_changes_files_differ(const FlowRun *run);

/* Fills in each input table's changes. `gap` is set to why some cannot be told, or to NULL. */
bool view_changes_load(FlowRun *run, const char **gap, GError **error);
