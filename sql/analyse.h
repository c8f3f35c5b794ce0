#pragma once
#include "sql/tree.h"

/* Names and Spark's types. Analysis leaves its input as it is and returns new nodes with new columns.
 * Failures are WEIR_ERROR_INVALID with a position. */

/* What a REL_TABLE or REL_FILES stands for: either `schema` with `binding`, or `view`. */
typedef struct {
    const Type *schema;
    void *binding;
    Rel *view;       /* analysed for this one use; it takes the leaf's place */
    bool hides_last; /* `*` leaves the last column out */
} Resolution;

typedef struct {
    /* `leaf`'s arguments and time travel clauses are already analysed. */
    bool (*resolve)(void *context, const Rel *leaf, Resolution *resolution, GError **error);
    void *context;
} Resolver;

/* The result's columns carry the names that Spark gives them. */
Rel *analyse_query(Tree *tree, const Rel *query, const Resolver *resolver, GError **error);

/* A BOOLEAN over one row of `columns`: no subquery, aggregate or window. */
Expr *analyse_row_condition(Tree *tree, const Expr *condition, const GPtrArray *columns, GError **error);

/* Likewise, of any type. Messages call its place `clause`. */
Expr *analyse_row_value(Tree *tree, const Expr *value, const GPtrArray *columns, const char *clause,
                        GError **error);

/* A TIMESTAMP or TIMESTAMP_NTZ as a BIGINT: microseconds since 1970 began. */
Expr *event_time_micros(Tree *tree, Expr *time);

/* `value` as it is stored into a column of `type`, by Spark's ANSI store assignment. */
Expr *analyse_assignment(Tree *tree, Expr *value, const Type *type, Position position, GError **error);

/* Builds a typed expression from Spark SQL that Weir itself wrote; ?1, ?2 ... stand for the analysed Expr
 * arguments. Aggregate and window calls stay where they are written. A template that does not analyse is a
 * bug, and aborts. */
Expr *expr_template(Tree *tree, const char *text, ...) G_GNUC_NULL_TERMINATED;
