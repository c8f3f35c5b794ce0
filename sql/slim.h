#pragma once
#include "sql/tree.h"

/* The same rows and columns from a tree with fewer projections, and without the columns that nothing reads.
 * DuckDB would find that out too, but parsing and binding them is most of what a small statement costs. */
Rel *rel_slim(Tree *tree, const Rel *rel);

/* Whether it is a projection of nothing but its input's columns. */
bool rel_only_picks(const Rel *rel);
