#pragma once
#include "plan/plan.h"

/* Windows that only look back. A change to a row then leaves the earlier rows of its partition as they are,
 * and only the partition's tail is computed again. */
struct WindowTail {
    const Rel *window;
    Column *order; /* the leading, ascending ORDER BY column */
    bool nulls_first;
    int64_t rows_back; /* how many rows before its own a result may depend on; -1: all */
};

/* NULL unless all of the node's calls look only back, along one integer, date or timestamp column. */
WindowTail *window_tail_find(Tree *tree, const Rel *window);

/* A BIGINT, never NULL, that rises with `order`, which is the tail's column or a stored copy of it. */
Expr *window_tail_position(Tree *tree, const WindowTail *tail, Column *order);
/* The values of that column whose positions are `since` or later. */
Range window_tail_range(const WindowTail *tail, int64_t since);
