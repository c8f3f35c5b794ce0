#pragma once
#include "daemon/flow_graph.h"

typedef enum { CHOICE_EXCLUDED, CHOICE_REFRESH, CHOICE_FULL_REFRESH } Choice;

/* What an update's request asks of each FlowNode, by position; for g_free. A name in a selection that picks
 * out no table, or several, adds a message to the JSON array `errors`. */
Choice *selection_resolve(const cJSON *request, const GPtrArray *nodes, cJSON *errors);

/* The full name of the one table that `name` picks out, borrowed from its node; or NULL. */
const char *selection_find_table(const GPtrArray *nodes, const char *name);

/* Whether the request asks the flow to read its sources again from their start, keeping its table's rows. */
bool selection_resets_checkpoint(const cJSON *request, const FlowNode *node);
