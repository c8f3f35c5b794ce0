#pragma once
#include "pipeline/spec/value.h"
#include "sql/parse.h"

/* The statement that an item of a spec's `datasets` or `flows`, which fits the schema, stands for. It is
 * written as SQL and parsed, so all that follows treats it as any other; its positions lead back to the spec.
 * `parameters` are for :name. Returns NULL after a complaint. */
Statement *spec_statement(Tree *tree, Value *item, const cJSON *parameters, Problems *problems);
