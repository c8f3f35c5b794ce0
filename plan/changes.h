#pragma once
#include "plan/plan.h"

/* What changed in the result of a tree of the ROWS kind, from what changed in its inputs. */
typedef struct {
    Rel *rel; /* the tree's columns, then `weight` if there is one; NULL if nothing changed */
    /* A BIGINT: 1 for an inserted row, -1 for a deleted one; NULL if all are inserted. Rows may cancel each
     * other, among them rows that were never in the result. */
    Column *weight;
} Changes;

Changes changes_of(Tree *tree, Rel *rel);

/* The changes that turn `before` into `now`, which have the same column types. */
Changes changes_between(Tree *tree, Rel *before, Rel *now);

/* Each distinct row whose number of copies changes, and then by how much. `changes` has a weight. */
Rel *changes_net(Tree *tree, Changes changes);
