#pragma once
#include "pipeline/flow.h"

/* Changing the types of rows as sql/widen.h allows. */

/* Gives the flow's query the columns of `schema`, which has all of its own, in any order and perhaps wider.
 */
void retype_flow(Tree *tree, Flow *flow, const Type *schema);

/* For each of `columns`, the position of its namesake among `stored`, or -1. Columns of one name match in
 * order. Both are STRUCTs. */
int *retype_match(Arena *arena, const Type *stored, const Type *columns);

/* `rows`, which have the `stored` columns of retype_match, as `columns`. New ones are NULL. */
Rel *retype_rows(Tree *tree, Rel *rows, GPtrArray *columns);
