#pragma once
#include "sql/tree.h"

/* How the type of a stored column may grow. Fields match by name. */

/* A type for the values of both, or NULL. Fields keep `first`'s order, and `second`'s other ones follow. Only
 * the values can tell whether a BIGINT keeps its digits as a DOUBLE, or a DOUBLE as a DECIMAL. */
const Type *type_widen(Arena *arena, const Type *first, const Type *second);

typedef enum {
    WIDENING_NONE,     /* the same type */
    WIDENING_FIELDS,   /* structs outside arrays and maps have gained fields, which all readers fill with NULL
                        */
    WIDENING_EXACT,    /* every value of the old type is one of the new */
    WIDENING_BY_VALUE, /* the new type may hold the values at hand, or their text */
    WIDENING_IMPOSSIBLE,
} Widening;

Widening type_widening(const Type *from, const Type *to);

/* `value` as a `type`, with fields matched by name. An integer that a DOUBLE cannot hold fails the query. */
Expr *retype_value(Tree *tree, Expr *value, const Type *type);

/* The field of that name, in any letter case, or NULL. */
const Field *type_field(const Type *type, const char *name);
