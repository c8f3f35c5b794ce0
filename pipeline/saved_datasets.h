#pragma once
#include "pipeline/dataset.h"

/* The statements that one flow or view needs, as JSON from which it can be analysed again without its
 * pipeline's files. */

/* `flow` may be NULL. `views` are Dataset, and `inputs` the full names of the tables that are read. The
 * caller owns the result. */
cJSON *datasets_save(const Dataset *dataset, const Feed *flow, const GPtrArray *views,
                     const GPtrArray *inputs);

/* The saved dataset, whose last Feed is the saved flow. Its owner has the views too. */
const Dataset *datasets_load(Tree *tree, const cJSON *saved, GError **error);
