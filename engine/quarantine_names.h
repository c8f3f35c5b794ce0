#pragma once
#include "pipeline/flow.h"

/* Which of a graph's flows have a quarantine. */

/* Whether the flow can reject records. */
bool quarantine_is_needed(Tree *tree, const Flow *flow);

/* Gives the flow's JSON a "quarantine" if it needs one; or if it waits, and so may yet. */
void quarantine_describe(Tree *tree, const Flow *flow, cJSON *json);

/* Appends a message to `errors` for each table that has a quarantine's name, and each flow that reads a
 * quarantine which its table does not have. */
void quarantine_check_graph(cJSON *graph, cJSON *errors);
