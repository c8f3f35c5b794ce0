#pragma once
#include "engine/flow_run.h"

/* A disk that is not mounted, or a folder that has been moved away, looks like a source without files. These
 * keep it from emptying a table. They fail with WEIR_ERROR_DATA, unless the update is forced. */

/* For a stream's source whose listing has no files. */
bool source_loss_check_stream(const FlowRun *run, const FileSource *source, int source_number,
                              GError **error);

/* Just before a commit, whose checkpoint it adds to. */
bool source_loss_check_commit(const FlowRun *run, GError **error);
