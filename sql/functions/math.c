#include "sql/functions/families.h"

static int places(const Expr *call)
{
    enum { BEYOND_ANY_NUMBER = 400 };
    gint64 wanted = g_ascii_strtoll(literal_argument(call, 1), NULL, 10);
    return (int)CLAMP(wanted, -BEYOND_ANY_NUMBER, BEYOND_ANY_NUMBER);
}

static bool round_rule(Tree *tree, Expr *call, GError **error)
{
    const Type *type = call->type;
    int wanted = places(call), scale = CLAMP(wanted, 0, type->scale);
    if (!type_is_floating(type) && wanted <= -MAX_DECIMAL_PRECISION)
        return fail_at(error, call->position, "round keeps at least %d places", 1 - MAX_DECIMAL_PRECISION);
    if (type->kind == TYPE_DECIMAL)
        call->type = type_bounded_decimal(tree->arena,
                                          MAX(type->precision - type->scale + 1 + scale, 1 - wanted), scale);
    return true;
}

static const char *round_form(Tree *tree, const Expr *call)
{
    if (type_is_floating(call->type))
        return call->type->kind == TYPE_FLOAT ? "weir_float_round($1, $2)" : "weir_double_round($1, $2)";
    if (call->type->kind == TYPE_DECIMAL && places(call) >= 0)
        return "CAST(round($1, $2) AS $T)";
    return places(call) >= 0 ? "$1"
                             : arena_printf(tree->arena,
                                            "CAST(weir_decimal_rescale(CAST($1 AS DECIMAL(38,%d)), 38, $2, "
                                            "false) * '1%0*d'::DECIMAL(38,0) AS $T)",
                                            argument(call, 0)->type->scale, -places(call), 0);
}

static bool whole_decimal_rule(Tree *tree, Expr *call, GError **error G_GNUC_UNUSED)
{
    const Type *type = argument(call, 0)->type;
    call->type = type->scale ? type_bounded_decimal(tree->arena, type->precision - type->scale + 1, 0) : type;
    return true;
}

const Function math_functions[] = {
    {"abs", "numeric", "same", "abs($1)", .may_fail = true},
    {"sign", "double", "double", "CASE WHEN $1 = 0 OR isnan($1) THEN $1 ELSE sign($1) END"},
    {"signum", "double", .means = "sign(?1)", .shown = "SIGNUM($1)"},
    {"round", "numeric int!=0", "same", .rule = round_rule, .duckdb_for = round_form, .may_fail = true},
    {"ceil", "decimal", NULL, "CAST(ceil($1) AS $T)", .rule = whole_decimal_rule, .shown = "CEIL($1)"},
    {"ceil", "integer", "bigint", "CAST($1 AS BIGINT)", .shown = "CEIL($1)"},
    {"ceil", "double", "bigint", "weir_saturate(ceil($1))", .shown = "CEIL($1)"},
    {"ceiling", "numeric", .means = "ceil(?1)"},
    {"floor", "decimal", NULL, "CAST(floor($1) AS $T)", .rule = whole_decimal_rule, .shown = "FLOOR($1)"},
    {"floor", "integer", "bigint", "CAST($1 AS BIGINT)", .shown = "FLOOR($1)"},
    {"floor", "double", "bigint", "weir_saturate(floor($1))", .shown = "FLOOR($1)"},
    {"sqrt", "double", "double", "sqrt($1)", .shown = "SQRT($1)"},
    {"cbrt", "double", "double", "cbrt($1)", .shown = "CBRT($1)"},
    {"exp", "double", "double", "exp($1)", .shown = "EXP($1)"},
    {"pow", "double double", "double", "weir_power($1, $2)"},
    {"power", "double double", .means = "pow(?1, ?2)", .shown = "POWER($*)"},
    {"ln", "double", "double", "CASE WHEN $1 > 0 THEN ln($1) END"},
    {"log", "double", .means = "ln(?1)", .shown = "LOG(E(), $1)"},
    {"log", "double double", "double", "CASE WHEN $1 > 0 AND $2 > 0 THEN ln($2) / ln($1) END",
     .shown = "LOG($*)"},
    {"log10", "double", "double", "CASE WHEN $1 > 0 THEN log10($1) END", .shown = "LOG10($1)"},
    {"log2", "double", "double", "CASE WHEN $1 > 0 THEN ln($1) / ln(2) END", .shown = "LOG2($1)"},
    {"log1p", "double", "double", "CASE WHEN $1 > -1 THEN weir_log1p($1) END", .shown = "LOG1P($1)"},
    {"pi", "", "double", "pi()", .shown = "PI()"},
    {"e", "", "double", "exp(1)", .shown = "E()"},
    {"sin", "double", "double", "sin($1)", .shown = "SIN($1)"},
    {"cos", "double", "double", "cos($1)", .shown = "COS($1)"},
    {"tan", "double", "double", "tan($1)", .shown = "TAN($1)"},
    {"asin", "double", "double", "asin($1)", .shown = "ASIN($1)"},
    {"acos", "double", "double", "acos($1)", .shown = "ACOS($1)"},
    {"atan", "double", "double", "atan($1)", .shown = "ATAN($1)"},
    {"atan2", "double double", "double", "atan2($1 + 0e0, $2 + 0e0)", .shown = "ATAN2($*)"},
    {"tanh", "double", "double", "tanh($1)", .shown = "TANH($1)"},
    {"degrees", "double", "double", "degrees($1)", .shown = "DEGREES($1)"},
    {"radians", "double", "double", "radians($1)", .shown = "RADIANS($1)"},
    {"rand", "", "double", "random()", .is_volatile = true, .is_random = true, .also = "random"},
    {NULL},
};
