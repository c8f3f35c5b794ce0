#pragma once
#include "pipeline/flow.h"

/* Which of a graph's flows have a quarantine. */

/* Gives the flow's JSON a "quarantine" if the flow can reject records. */
void quarantine_describe(Tree *tree, const Flow *flow, cJSON *json);

/* Appends a message to `errors` for each table that has a quarantine's name, and each flow that reads a
 * quarantine which its table does not have. */
void quarantine_check_graph(const cJSON *graph, cJSON *errors);
