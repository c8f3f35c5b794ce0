#pragma once
#include "engine/flow_run.h"

/* Call before a table is built again from nothing. WEIR_ERROR_DATA if it is a streaming table that holds rows
 * which its files could not give again, unless the request forces it. */
bool refresh_guard_check(const FlowRun *run, GError **error);

/* Fails because of the file at `path`, which `trouble` describes. */
bool refresh_guard_refuse(const FlowRun *run, const char *path, const char *trouble, GError **error);
/* After the last of several slices: the same for the files that the earlier ones did not read. */
bool refresh_guard_check_rest(const FlowRun *run, GError **error);
