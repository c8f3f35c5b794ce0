#pragma once
#include "plan/plan.h"

/* Rewrites of one node into operators that can follow changes. Each gives the same columns and rows, or NULL
 * where it does not apply. */

/* Right joins as left joins, INTERSECT and EXCEPT as semi and anti joins, and so IN and EXISTS where they
 * can. */
Rel *normalise_to_joins(Tree *tree, Rel *rel);

/* An aggregate that fails to merge only because of DISTINCT calls, as one over its input's rows and the
 * distinct sets of their arguments. */
Rel *normalise_distinct_calls(Tree *tree, const Rel *aggregate);
