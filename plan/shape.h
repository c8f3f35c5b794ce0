#pragma once
#include "plan/plan.h"
#include "sql/build.h"

/* Small questions about trees, and small trees, that several strategies need. */

/* Every node of the tree, subqueries included. */
GPtrArray *rel_nodes(Tree *tree, Rel *rel);
/* Its REL_TABLE and REL_FILES nodes. */
GPtrArray *rel_leaves(Tree *tree, Rel *rel);
bool rel_reads_stream(Tree *tree, Rel *rel);
/* These look at the node's own expressions, and return the first match or NULL. */
Expr *node_subquery(Tree *tree, const Rel *rel);
Expr *node_volatile_call(Tree *tree, const Rel *rel);
/* Those of `columns` that the node's own expressions read. */
GPtrArray *node_columns_used(Tree *tree, const Rel *rel, const GPtrArray *columns);

/* -1 if it is not there. */
int column_position(const GPtrArray *columns, const Column *column);
/* Some of a list, from `first` up to `end`. */
GPtrArray *list_slice(Tree *tree, const GPtrArray *list, guint first, guint end);
/* New columns with the same names and types. */
GPtrArray *columns_like(Tree *tree, const GPtrArray *columns);

/* Only `columns`, which are the input's. */
Rel *rel_select(Tree *tree, Rel *input, GPtrArray *columns);
/* The input's rows as other `columns` of the same types. */
Rel *rel_relabel(Tree *tree, Rel *input, GPtrArray *columns);
/* Each column as a STRING; arrays, maps and structs as JSON, and bytes in Base64. */
Rel *rel_as_text(Tree *tree, Rel *input);
/* An aggregate with new columns: one for each of the Column `keys`, then one for each call. */
Rel *rel_group(Tree *tree, Rel *input, const GPtrArray *keys, GPtrArray *calls);
/* The input's columns and then a new one for `value`. */
Rel *rel_extend(Tree *tree, Rel *input, const char *name, Expr *value);
Column *rel_last_column(const Rel *rel);
/* A copy of the node over another input; nodes that pass their input's columns on pass on the new ones. */
Rel *rel_with_input(Tree *tree, const Rel *rel, Rel *input);
/* A copy of the chain of inputs from `top`, with `replacement` where `base` was. */
Rel *rel_replace_base(Tree *tree, Rel *top, const Rel *base, Rel *replacement);
/* Each row `count` times, which is a BIGINT above 0, with one more column. */
Rel *rel_repeat(Tree *tree, Rel *input, Expr *count);
/* Either may be NULL. */
Rel *rel_append(Tree *tree, Rel *first, Rel *second);

Input *input_of(const Rel *leaf);
Rel *rel_scan(Tree *tree, GPtrArray *columns, Input *input, ScanMode mode);
/* A SCAN_PLACED, with new columns for the place after `columns`. */
Rel *rel_scan_placed(Tree *tree, const GPtrArray *columns, Input *input);
/* A copy of a REL_TABLE with its own Scan, which is returned in `scan` to be changed. */
Rel *rel_rescan(Tree *tree, const Rel *leaf, Scan **scan);

Expr *expr_bigint(Tree *tree, int64_t value);
/* The AND of `conditions`; NULL if there are none. */
Expr *expr_all(Tree *tree, const GPtrArray *conditions);
/* Equality for columns of any one type. With `nulls_match`, NULL equals NULL. */
Expr *expr_same(Tree *tree, Column *a, Column *b, bool nulls_match);
Expr *expr_copy(Tree *tree, const Expr *expr);
