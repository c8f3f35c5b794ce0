#pragma once
#include "pipeline/builder.h"
#include "pipeline/dataset.h"

/* Analyses one dataset, whose inputs have been checked, in a tree of its own; it changes nothing else.
 * Returns its part of the graph, which the caller owns: {"flows": [...], "views": [...]}. */
cJSON *dataset_check(const Dataset *dataset, const cJSON *configuration, const BuildHooks *hooks,
                     GError **error);

/* Keeps in `arena` what the dataset's readers need to know of that `part`. */
bool dataset_take_part(Arena *arena, Dataset *dataset, const cJSON *part, GError **error);

/* Fails unless a file may SET the key to that value. */
bool dataset_check_setting(const SetStatement *setting, GError **error);
