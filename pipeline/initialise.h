#pragma once
#include "base/crew.h"
#include "pipeline/builder.h"
#include "pipeline/settings.h"

/* The builder's last stage: gathers the statements of `yields` (pipeline/bundle.h) into datasets, and
 * analyses each on the crew once its inputs are done. Returns the graph, which is whole only if it appends
 * nothing to the JSON array `errors`. With `lacks_sources`, some files were not found and may define
 * anything. */
cJSON *initialise_graph(Crew *crew, const GPtrArray *yields, bool lacks_sources, const Settings *settings,
                        const BuildHooks *hooks, cJSON *errors);
