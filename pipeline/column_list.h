#pragma once
#include "sql/parse.h"

/* The statement's analysed `query` with the columns that the statement lists, if it does: a list of bare
 * names renames by position, and one with types is matched by name. The result's columns have distinct names.
 */
Rel *column_list_apply(Tree *tree, const Statement *statement, Rel *query, GError **error);
