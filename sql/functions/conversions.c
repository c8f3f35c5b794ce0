#include "sql/cast_duckdb.h"
#include "sql/functions/families.h"

static bool cast_rule(Tree *tree, Expr *call, GError **error)
{
    Expr *value = argument(call, 0);
    if (!cast_duckdb(tree->arena, value->type, call->type, false))
        return fail_at(error, call->position, "cannot cast %s to %s", type_name(tree->arena, value->type),
                       type_name(tree->arena, call->type));
    *call = *coerce(tree, value, call->type);
    return true;
}

static bool decimal_rule(Tree *tree, Expr *call, GError **error)
{
    call->type = type_decimal(tree->arena, 10, 0);
    return cast_rule(tree, call, error);
}

void cast_first_to_decimal(Tree *tree, Expr *call)
{
    Expr *value = argument(call, 0);
    /* A column of the type: a literal would count with its own digits only. */
    const Type *type = value->type->kind == TYPE_DOUBLE ? type_decimal(tree->arena, 30, 15)
                       : value->type->kind == TYPE_FLOAT
                           ? type_decimal(tree->arena, 14, 7)
                           : operand_as_decimal(tree->arena, &(Expr){EXPR_COLUMN, .type = value->type});
    call->args->pdata[0] = coerce(tree, value, type);
}

static const char *retype_form(Tree *tree, const Expr *call)
{
    return retype_duckdb(tree->arena, call->type);
}

#define CAST_TO(type) type, "any", type, .rule = cast_rule, .shown = "$1", .is_cast = true

const Function conversion_functions[] = {
    {CAST_TO("boolean")},
    {CAST_TO("tinyint")},
    {CAST_TO("smallint")},
    {CAST_TO("int")},
    {CAST_TO("bigint")},
    {CAST_TO("float")},
    {CAST_TO("double")},
    {CAST_TO("string")},
    {CAST_TO("binary")},
    {CAST_TO("date")},
    {CAST_TO("timestamp")},
    {"decimal", "any", .rule = decimal_rule, .shown = "$1", .is_cast = true},
    {"weir_retype", "any", "string", .duckdb_for = retype_form, .is_internal = true},
    {NULL},
};
