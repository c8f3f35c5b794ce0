#pragma once
#include "sql/parse.h"

/* An identity column that the query does not give. It is NULL until column_list_number fills it. */
typedef struct {
    const char *name;
    const Identity *identity;
} Numbering;

bool column_list_has_types(const Statement *statement);

/* An analysed `query` with the columns that the statement lists, if it does: a list of bare names renames by
 * position, and one with types is matched by name. The result's columns have distinct names. `numberings`
 * gains a Numbering for each identity column; without that list, such columns are refused. */
Rel *column_list_apply(Tree *tree, const Statement *statement, Rel *query, GPtrArray *numberings,
                       GError **error);

/* `rows` with each Numbering's column filled, as if `rows_before` had been numbered earlier. */
Rel *column_list_number(Tree *tree, Rel *rows, const GPtrArray *numberings, int64_t rows_before);
/* Fails if `expr` reads a column that is numbered only after it has been computed. */
bool column_list_check_unnumbered(Expr *expr, const GPtrArray *numberings, Position position, GError **error);

/* Whether `schema` has the columns that the statement's layout and keys name. */
bool column_list_check_references(const Statement *statement, const Type *schema, GError **error);
