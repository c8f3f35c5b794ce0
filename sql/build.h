#pragma once
#include "sql/tree.h"

/* Making, searching and rewriting analysed trees. Lists that are passed in become part of the node. */

Column *column_new(Tree *tree, const char *name, const Type *type);
/* A new column for each of a STRUCT's fields, and the STRUCT that `columns` make. */
GPtrArray *columns_from_schema(Tree *tree, const Type *schema);
const Type *columns_to_schema(Tree *tree, const GPtrArray *columns);

/* A node that holds a copy of `value`. */
Expr *expr_new(Tree *tree, Expr value);
Expr *expr_column(Tree *tree, Column *column);
/* An EXPR_COLUMN for each of `columns`. */
GPtrArray *expr_columns(Tree *tree, const GPtrArray *columns);
/* `text` as in Expr.text; NULL for the null value. */
Expr *expr_literal(Tree *tree, const Type *type, const char *text);
/* NULL gives the null STRING. */
Expr *expr_string(Tree *tree, const char *value);
/* A struct of `type`, with `values` for its fields. */
Expr *expr_struct(Tree *tree, const Type *type, const GPtrArray *values);
/* Spark's explicit CAST, or `value` itself if it has the type. */
Expr *expr_cast(Tree *tree, Expr *value, const Type *type);

/* Whether `expr` calls the function that has `name` in the function table. */
bool expr_calls(const Expr *expr, const char *name);
bool expr_equal(const Expr *a, const Expr *b);
bool exprs_equal(const GPtrArray *a, const GPtrArray *b);

/* The first node, parents before children, for which `matches` is true. Does not enter subqueries. Accepts
 * NULL. */
Expr *expr_find(Expr *expr, bool (*matches)(const Expr *expr, void *context), void *context);
/* A copy in which each node that `replace` returns something for is replaced, parents before children. It
 * enters subqueries, so that their references to outer columns are replaced too. Accepts NULL. */
Expr *expr_rewrite(Tree *tree, Expr *expr, Expr *(*replace)(Expr *expr, void *context), void *context);

/* Every expression that belongs to the node itself. */
GPtrArray *rel_expressions(Tree *tree, const Rel *rel);
/* A shallow copy, to be changed before anything else sees it. */
Rel *rel_copy(Tree *tree, const Rel *rel);

Rel *rel_table(Tree *tree, GPtrArray *columns, void *binding);
Rel *rel_values(Tree *tree, GPtrArray *columns, GPtrArray *rows);
Rel *rel_project(Tree *tree, Rel *input, GPtrArray *columns, GPtrArray *exprs);
Rel *rel_filter(Tree *tree, Rel *input, Expr *condition);
Rel *rel_join(Tree *tree, JoinKind join, Rel *left, Rel *right, Expr *condition);
/* `columns` has one for each key, then one for each call. */
Rel *rel_aggregate(Tree *tree, Rel *input, GPtrArray *columns, GPtrArray *keys, GPtrArray *calls);
/* `added` has one column for each call. */
Rel *rel_window(Tree *tree, Rel *input, GPtrArray *added, GPtrArray *calls);
Rel *rel_generate(Tree *tree, Rel *input, GPtrArray *added, Expr *generator);
/* The output has `left`'s columns. */
Rel *rel_union_all(Tree *tree, Rel *left, Rel *right);
