#pragma once
#include "sql/build.h"
#include "sql/coerce.h"
#include "sql/function.h"

/* The function table's parts, and what their rules share. */

extern const Function condition_functions[], arithmetic_functions[], math_functions[], string_functions[],
    datetime_functions[], conversion_functions[], collection_functions[], aggregate_functions[],
    window_functions[], array_functions[], document_functions[], encoding_functions[], format_functions[],
    generator_functions[], zone_functions[], lambda_functions[], grouping_functions[], keyword_functions[];

static inline Expr *argument(const Expr *call, guint index)
{
    return call->args->pdata[index];
}

/* The argument's text if it is there and is a literal other than NULL. */
static inline const char *literal_argument(const Expr *call, guint index)
{
    return index < call->args->len && argument(call, index)->kind == EXPR_LITERAL
               ? argument(call, index)->text
               : NULL;
}

/* Casts the arguments first, first + step ... to their widest type, and returns it; or fails. */
const Type *unify_arguments(Tree *tree, Expr *call, guint first, guint step, GError **error);

/* A form for `start` moved by `months` and `micros` (all forms) in the session's time zone. NULL in UTC, and
 * if `call` gives no TIMESTAMP. */
const char *zoned_shift_form(Tree *tree, const Expr *call, const char *start, const char *months,
                             const char *micros);

/* Casts all the arguments to their widest type, which is also the result's. */
bool unify_rule(Tree *tree, Expr *call, GError **error);
/* Likewise for every other argument from `first`, and a default after them, which widen in that order. */
bool unify_results(Tree *tree, Expr *call, guint first, GError **error);
/* A call of `name` on analysed `args`, which stands in for `call` in messages; or NULL. */
Expr *call_instead(Tree *tree, const Expr *call, const char *name, GPtrArray *args, GError **error);
/* Casts the first argument, a number, to the DECIMAL that Spark takes for its type. */
void cast_first_to_decimal(Tree *tree, Expr *call);
/* Checks the pattern, if it is a literal, that the second argument gives for writing times. */
bool time_format_rule(Tree *tree, Expr *call, GError **error);

/* `form` once for each argument, with `separator` between. */
const char *form_for_each(Arena *arena, const Expr *call, const char *form, const char *separator);

/* For unary minus and abs. */
const char *negation_form(Tree *tree, const Expr *call);

/* A form for `unscaled`, a form that gives a DECIMAL(38,0), as the DECIMAL of `type` that has those digits.
 */
const char *decimal_from_unscaled(Arena *arena, const char *unscaled, const Type *type);
/* A form for `operation`, one of the engine's exact ones, on two forms that give DECIMALs. */
const char *decimal_operation(Arena *arena, const char *operation, const char *left, const char *right,
                              const Type *type);
