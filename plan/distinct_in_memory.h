#pragma once
#include "plan/plan.h"

/* `query`, a stage's over some of its input, with its distinct integers found by aggregates that are about
 * three times as fast as DuckDB's own, but cannot spill. So it is for the embedded engine, and for rows that
 * fit in memory.
 */
Rel *distinct_in_memory(Tree *tree, const Stage *stage, Rel *query);
