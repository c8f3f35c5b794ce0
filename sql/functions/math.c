#include "sql/cast_duckdb.h"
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
        return fail_at(error, call->position, "%s keeps at least %d places", call->text,
                       1 - MAX_DECIMAL_PRECISION);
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

static bool direction_rule(Tree *tree, Expr *call, GError **error)
{
    cast_first_to_decimal(tree, call);
    call->type = argument(call, 0)->type;
    return round_rule(tree, call, error);
}

/* The rarer ways to round work on the number's text. */
static const char *by_digits_form(Tree *tree, const Expr *call)
{
    Arena *arena = tree->arena;
    const Type *string = type_simple(TYPE_STRING), *from = argument(call, 0)->type;
    const char *text =
        type_is_floating(from) ? "weir_double_text($1)" : cast_duckdb(arena, from, string, false);
    char rounding = expr_calls(call, "bround") ? 'e' : expr_calls(call, "floor") ? 'f' : 'c';
    return form_apply(arena, cast_duckdb(arena, string, call->type, false),
                      arena_printf(arena, "weir_round_text(%s, %d, '%c')", text, places(call), rounding));
}

static int bit_width(const Expr *call)
{
    return CHAR_BIT << (argument(call, 0)->type->kind - TYPE_TINYINT);
}

static const char *shift_form(Tree *tree, const Expr *call)
{
    return arena_printf(tree->arena, "CAST(weir_%s($1, $2, %d) AS $T)", call->function->name,
                        bit_width(call));
}

static const char *bit_form(Tree *tree, const Expr *call)
{
    return arena_printf(tree->arena,
                        "CASE WHEN $2 BETWEEN 0 AND %1$d OR $1 IS NULL OR $2 IS NULL THEN CAST(CAST($1 AS "
                        "BIGINT) >> $2 & 1 AS TINYINT) "
                        "ELSE error('the position of a bit must be from 0 to %1$d') END",
                        bit_width(call) - 1);
}

static bool whole_decimal_rule(Tree *tree, Expr *call, GError **error G_GNUC_UNUSED)
{
    const Type *type = argument(call, 0)->type;
    call->type = type->scale ? type_bounded_decimal(tree->arena, type->precision - type->scale + 1, 0) : type;
    return true;
}

#define SHIFT(type) type " int", type, .duckdb_for = shift_form

const Function math_functions[] = {
    {"abs", "numeric", "same", .duckdb_for = negation_form, .may_fail = true},
    {"sign", "double", "double", "CASE WHEN $1 = 0 OR isnan($1) THEN $1 ELSE sign($1) END"},
    {"signum", "double", .means = "sign(?1)", .shown = "SIGNUM($1)"},
    {"round", "numeric int!=0", "same", .rule = round_rule, .duckdb_for = round_form, .may_fail = true},
    {"bround", "numeric int!=0", "same", .rule = round_rule, .duckdb_for = by_digits_form, .may_fail = true},
    {"rint", "double", "double", "weir_rint($1)"},
    {"ceil", "decimal", NULL, "CAST(ceil($1) AS $T)", .rule = whole_decimal_rule, .shown = "CEIL($1)"},
    {"ceil", "integer", "bigint", "CAST($1 AS BIGINT)", .shown = "CEIL($1)"},
    {"ceil", "double", "bigint", "weir_saturate(ceil($1))", .shown = "CEIL($1)"},
    {"ceil", "numeric int!", .rule = direction_rule, .duckdb_for = by_digits_form, .may_fail = true},
    {"ceiling", "numeric", .means = "ceil(?1)"},
    {"ceiling", "numeric int!", .rule = direction_rule, .duckdb_for = by_digits_form, .may_fail = true},
    {"floor", "decimal", NULL, "CAST(floor($1) AS $T)", .rule = whole_decimal_rule, .shown = "FLOOR($1)"},
    {"floor", "integer", "bigint", "CAST($1 AS BIGINT)", .shown = "FLOOR($1)"},
    {"floor", "double", "bigint", "weir_saturate(floor($1))", .shown = "FLOOR($1)"},
    {"floor", "numeric int!", .rule = direction_rule, .duckdb_for = by_digits_form, .may_fail = true},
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
    {"sinh", "double", "double", "sinh($1)", .shown = "SINH($1)"},
    {"cosh", "double", "double", "cosh($1)", .shown = "COSH($1)"},
    {"asinh", "double", "double",
     "CASE WHEN isinf($1 * $1) THEN sign($1) * (ln(abs($1)) + ln(2)) ELSE ln($1 + sqrt($1 * $1 + 1)) END",
     .shown = "ASINH($1)"},
    {"acosh", "double", "double",
     "CASE WHEN $1 < 1 THEN 'NaN'::DOUBLE WHEN isinf($1 * $1) THEN ln($1) + ln(2) ELSE ln($1 + sqrt($1 * $1 "
     "- 1)) END",
     .shown = "ACOSH($1)"},
    {"atanh", "double", "double", "(0.5 * (weir_log1p($1) - weir_log1p(-$1)))", .shown = "ATANH($1)"},
    {"cot", "double", "double", "(1 / tan($1))", .shown = "COT($1)"},
    {"sec", "double", "double", "(1 / cos($1))", .shown = "SEC($1)"},
    {"csc", "double", "double", "(1 / sin($1))", .shown = "CSC($1)"},
    {"expm1", "double", "double", "weir_expm1($1)", .shown = "EXPM1($1)"},
    {"hypot", "double double", "double", "weir_hypot($*)", .shown = "HYPOT($*)"},
    {"factorial", "int", "bigint", "CASE WHEN $1 BETWEEN 0 AND 20 THEN CAST(factorial($1) AS BIGINT) END"},
    {"width_bucket", "double double double bigint", "bigint", "weir_width_bucket($*)"},
    {"shiftleft", SHIFT("int")},
    {"shiftleft", SHIFT("bigint")},
    {"shiftright", SHIFT("int")},
    {"shiftright", SHIFT("bigint")},
    {"shiftrightunsigned", SHIFT("int")},
    {"shiftrightunsigned", SHIFT("bigint")},
    {"bit_count", "integer", "int", "CAST(bit_count(CAST($1 AS BIGINT)) AS INTEGER)"},
    {"bit_count", "boolean", "int", "CAST($1 AS INTEGER)"},
    {"bit_get", "integer int", "tinyint", .duckdb_for = bit_form, .also = "getbit", .may_fail = true},
    {"degrees", "double", "double", "degrees($1)", .shown = "DEGREES($1)"},
    {"radians", "double", "double", "radians($1)", .shown = "RADIANS($1)"},
    {"rand", "", "double", "random()", .is_volatile = true, .is_random = true, .also = "random"},
    {"randn", "", "double", "(sqrt(-2 * ln(1 - random())) * cos(2 * pi() * random()))", .is_volatile = true,
     .is_random = true},
    {NULL},
};
