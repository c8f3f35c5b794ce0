#pragma once
#include "plan/plan.h"

/* Turning what is known about a result's rows into less reading. */

bool narrow_is_time(const Type *type);
/* The BIGINT that a Range counts `column` in, or NULL for other types. */
Expr *narrow_ordinal(Tree *tree, Column *column);
Expr *narrow_ordinal_of(Tree *tree, const Expr *expr);
/* The time that `expr` only truncates or converts, or NULL. */
Expr *narrow_truncated_time(Tree *tree, const Expr *expr);

/* Whether one side of a join may leave out rows for what its own columns are. */
bool narrow_suits_side(const Rel *join, bool is_left, bool nulls_wanted);

/* A copy of a tree of the ROWS kind whose scans leave out rows that cannot bring `column` into `range`. It
 * has every row that is in the range, and no other row in the range; outside the range it may have anything.
 */
Rel *narrow_to_range(Tree *tree, Rel *rel, const Column *column, Range range);
