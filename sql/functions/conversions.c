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

static const char *json_form(Tree *tree, const Expr *call)
{
    return json_duckdb(tree->arena, argument(call, 0)->type);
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
    {"to_json", "struct", "string", .duckdb_for = json_form},
    {"to_json", "array", "string", .duckdb_for = json_form},
    {"to_json", "map", "string", .duckdb_for = json_form},
    {NULL},
};
