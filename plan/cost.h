#pragma once
#include "plan/plan.h"

/* Rough sizes, from the inputs' row counts alone. */
typedef struct {
    double rows, inserted_rows, deleted_rows;
} Estimate;

/* Filters and aggregates are taken to keep every row, and a join to match each row of its larger side once.
 */
Estimate cost_estimate(const Rel *rel);

/* All rows of all leaves, subqueries included. */
int64_t cost_rows_read(Tree *tree, Rel *rel);
/* The changed rows among them. */
int64_t cost_rows_changed(Tree *tree, Rel *rel);

/* How much of the rows has changed, of 1. */
double cost_changed_share(Estimate estimate);
/* The work of following the changes, in units of computing one row again. */
double cost_of_changes(Estimate estimate);
/* Whether that is so near the whole that computing everything again is the cheaper way. */
bool cost_favours_recompute(double work, double rows);
