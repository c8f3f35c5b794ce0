#pragma once
#include "sql/tree.h"

/* Spark leaves an operand alone once another has decided the result, and DuckDB computes them all. That shows
 * only where the operand would fail. */

/* Whether some values make `expr`, or a part of it, fail. */
bool expr_may_fail(Expr *expr);
/* `form`, for `call`, made to skip an operand that may fail when the one that Spark computes first is NULL.
 */
const char *form_skipping_after_null(Tree *tree, const Expr *call, const char *form);
