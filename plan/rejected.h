#pragma once
#include "plan/plan.h"

/* Rows as a quarantine shows them. */

/* The values of `columns` as a JSON object. */
Expr *rejected_record(Tree *tree, const GPtrArray *columns);

/* `rows` with a last column that has the path of the user's file that each came from. It is NULL for rows
 * that come from tables, or that are made of several rows. */
Rel *rejected_trace_files(Tree *tree, Rel *rows);

/* The quarantine's columns up to QUARANTINE_RECORD, for each of `rows`. */
Rel *rejected_describe(Tree *tree, Rel *rows, Expr *file, const char *kind, Expr *reason, Expr *record);
/* The same, for each of `rows` whose `reason` is not NULL. */
Rel *rejected_rows(Tree *tree, Rel *rows, const GPtrArray *columns, const char *kind, Expr *reason);
