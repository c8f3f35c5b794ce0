#pragma once
#include "sql/tree.h"

/* Spark's rules, in ANSI mode, for where one type may stand for another. */

/* The type that holds both, or NULL. A STRING takes the other's type. */
const Type *type_wider(Arena *arena, const Type *a, const Type *b);
/* Whether a value may be stored into a column of type `to`. */
bool type_assignable(const Type *from, const Type *to);
/* Whether a function that wants `to` accepts it. */
bool type_coercible(const Type *from, const Type *to);
/* Whether values can be sorted, and so also compared, grouped and joined on. */
bool type_is_ordered(const Type *type);

/* Cuts the precision and the scale to what a DECIMAL can have. */
const Type *type_bounded_decimal(Arena *arena, int precision, int scale);
/* The DECIMAL that an integer or DECIMAL counts as beside a DECIMAL operand. */
const Type *operand_as_decimal(Arena *arena, const Expr *operand);

/* The text of a literal as a cast to STRING gives it: a TIMESTAMP is in the session's time zone. */
const char *literal_local_text(Tree *tree, const Expr *literal);

/* As expr_cast, but a literal stays a literal where that is simple. */
Expr *coerce(Tree *tree, Expr *value, const Type *type);
