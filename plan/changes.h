#pragma once
#include "plan/plan.h"

/* What changed in the result of a tree of the ROWS kind, from what changed in its inputs. */
typedef struct {
    Rel *rel; /* the tree's columns, then `weight` if there is one; NULL if nothing changed */
    /* A BIGINT: 1 for an inserted row, -1 for a deleted one; NULL if all are inserted. Rows may cancel each
     * other, among them rows that were never in the result. */
    Column *weight;
} Changes;

/* Computes a tree once, so that the lookups and joins that read it need not each do so. */
typedef struct {
    /* Returns a scan of the rows; or `rows` itself, after a failure that it tells in its own way. */
    Rel *(*keep)(void *context, Rel *rows);
    void *context;
    int64_t least_rows; /* of the tables that make it worth a statement */
} Keeper;

/* `keeper` may be NULL. */
Changes changes_of(Tree *tree, Rel *rel, const Keeper *keeper);

/* A leaf's changes, less the updates that touch only columns which the plan does not read. Kept in a scratch
 * table, they can be its Scan.net_changes. NULL if there can be no such updates. */
Rel *changes_that_matter(Tree *tree, const Rel *leaf);

/* The changes that turn `before` into `now`, which have the same column types. */
Changes changes_between(Tree *tree, Rel *before, Rel *now);

/* Each distinct row whose number of copies changes, and then by how much. `changes` has a weight. */
Rel *changes_net(Tree *tree, Changes changes);
