#pragma once
#include "sql/tree.h"

/* The clauses of AUTO CDC and APPLY CHANGES, as written. */

typedef struct {
    const char *name;
    Position position;
} ColumnName;

/* `a, b`, or `* EXCEPT (a, b)`. All zero, it is every column. */
typedef struct {
    bool is_list;     /* only `names`; otherwise all but them */
    GPtrArray *names; /* ColumnName; may be NULL */
} ColumnSelection;

typedef struct {
    Position position;
    GPtrArray *keys; /* ColumnName */
    bool ignores_nulls;
    ColumnSelection ignore_nulls_on;
    Expr *delete_when, *truncate_when; /* or NULL */
    Expr *sequence;
    ColumnSelection columns;
    bool keeps_history;      /* SCD TYPE 2 */
    Position track_position; /* of TRACK HISTORY; all zero without it */
    ColumnSelection tracked;
    const ColumnName *columns_to_update; /* or NULL */
} ChangeSpec;
