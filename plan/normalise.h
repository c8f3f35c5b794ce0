#pragma once
#include "plan/plan.h"

/* Rewrites of one node into operators that can follow changes. Each gives the same columns and rows, or NULL
 * where it does not apply. */

/* Right joins as left joins, INTERSECT and EXCEPT as semi and anti joins, and so IN and EXISTS where they
 * can. */
Rel *normalise_to_joins(Tree *tree, Rel *rel);

/* Whether an aggregate would merge if it were not for DISTINCT calls. */
bool normalise_suits_distinct_calls(const Rel *aggregate);

/* Returns a scan of the stored rows of `set`. */
typedef Rel *StoreSet(void *context, Rel *set);

/* Such an aggregate as one over its input's rows and the distinct sets of the calls' arguments. */
Rel *normalise_distinct_calls(Tree *tree, const Rel *aggregate, StoreSet *store_set, void *context);
