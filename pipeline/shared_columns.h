#pragma once
#include "sql/tree.h"

/* The columns of a table that several flows write and no list declares: all of theirs, matched by name. */

/* NULL if there is none. */
Column *column_named(const GPtrArray *columns, const char *name);

/* As analyse_assignment, but it refuses to put a struct's field into one of another name. */
Expr *column_assign(Tree *tree, Expr *value, const Type *type, Position position, GError **error);

/* `shared`, a STRUCT or NULL, widened and extended to hold `query`'s columns too. */
const Type *shared_columns_add(Tree *tree, const Type *shared, const Rel *query, Position position,
                               GError **error);

/* `query` with the columns of a `schema` that holds its own. Those that it lacks are NULL. */
Rel *shared_columns_fill(Tree *tree, const Type *schema, Rel *query);
