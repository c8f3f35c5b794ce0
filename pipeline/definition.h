#pragma once
#include "pipeline/dataset.h"
#include "pipeline/flow.h"

/* What the builder and flow_load share: a table's statement to its flow, and to the JSON that is enough to
 * make that flow again. */

/* Analyses `table`, one of `datasets`. Adds its "definition" to `json`, unless that is NULL. */
Flow *definition_analyse(Tree *tree, const Datasets *datasets, const Dataset *table,
                         const cJSON *configuration, const Surroundings *surroundings, cJSON *json,
                         GError **error);
