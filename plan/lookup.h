#pragma once
#include "plan/plan.h"

/* Finding the few stored rows that have given keys. The planner only says which keys a scan is for; the
 * engine may then use an index (engine/index/), or read everything. */

struct KeyLookup {
    GPtrArray *keys; /* Expr over the leaf's columns */
    Rel *wanted;
    GPtrArray *wanted_keys; /* Expr over `wanted`, of the same types */
};

/* A copy of `rows`, a tree of the ROWS kind, whose scans may leave out rows. It has every row whose `keys`
 * are the `wanted_keys` of a row of `wanted`, and no other row with such keys; with other keys it may have
 * anything. Both lists hold Expr. `wanted` is run once more, on its own. */
Rel *lookup_narrow(Tree *tree, Rel *rows, const GPtrArray *keys, Rel *wanted, const GPtrArray *wanted_keys,
                   bool nulls_match);
/* The same for the rows that can meet a join's `condition` with a row of `partner`. */
Rel *lookup_partners(Tree *tree, Rel *rows, Rel *partner, Expr *condition);

/* The BIGINTs that stand for `keys`: equal keys give equal values. */
GPtrArray *lookup_values(Tree *tree, const GPtrArray *keys);

/* Sets Scan.unused in the leaves of the plan's stages. */
void lookup_mark_unused(const Plan *plan);
