#include "sql/cast_duckdb.h"
#include "sql/functions/families.h"

static const char *count_form(Tree *tree, const Expr *call)
{
    if (list_length(call->args) < 2)
        return list_length(call->args) ? "@count($1)" : "@count(*)";
    g_autoptr(GString) present = g_string_new("$1 IS NOT NULL");
    for (guint i = 2; i <= call->args->len; i++)
        g_string_append_printf(present, " AND $%u IS NOT NULL", i);
    return arena_printf(tree->arena, "@count(CASE WHEN %s THEN row($*) END)", present->str);
}

static bool count_rule(Tree *tree G_GNUC_UNUSED, Expr *call, GError **error)
{
    FOR_EACH (Expr, arg, call->args)
        if (call->distinct && !type_is_ordered(arg->type))
            return fail_at(error, call->position, "DISTINCT cannot compare maps");
    return true;
}

static bool decimal_rule(Tree *tree, Expr *call, GError **error G_GNUC_UNUSED)
{
    const Type *type = argument(call, 0)->type;
    call->type = expr_calls(call, "sum")
                     ? type_bounded_decimal(tree->arena, type->precision + 10, type->scale)
                     : type_bounded_decimal(tree->arena, type->precision + 4, type->scale + 4);
    return true;
}

/* DuckDB lets a sum grow a little past 38 digits. */
static const char *decimal_sum_form(Tree *tree, const Expr *call)
{
    if (call->type->precision < MAX_DECIMAL_PRECISION)
        return "CAST(@sum($1) AS $T)";
    return decimal_operation(tree->arena, "add", "@sum($1)", "0::DECIMAL(1,0)", call->type);
}

static const char *decimal_avg_form(Tree *tree, const Expr *call)
{
    return decimal_operation(tree->arena, "divide", "@sum($1)", "CAST(@count($1) AS DECIMAL(20,0))",
                             call->type);
}

static bool mean_rule(Tree *tree, Expr *call, GError **error G_GNUC_UNUSED)
{
    call->type = type_bounded_decimal(tree->arena, MAX_DECIMAL_PRECISION, argument(call, 0)->type->scale + 4);
    return true;
}

static const char *mean_form(Tree *tree, const Expr *call)
{
    return decimal_operation(tree->arena, "try_divide", "$1", "$2", call->type);
}

static const char *extreme_form(Tree *tree, const Expr *call)
{
    const char *name = call->function->name;
    const Type *key = argument(call, call->args->len - 1)->type;
    const char *sort_key = sort_key_duckdb(tree->arena, key);
    if (call->args->len == 2)
        return arena_printf(tree->arena, "@arg_%.3s_null($1, %s)", name,
                            form_apply(tree->arena, sort_key, "$2"));
    return type_is_nested(key) ? arena_printf(tree->arena, "@arg_%s($1, %s)", name, sort_key)
                               : arena_printf(tree->arena, "@%s($1)", name);
}

static bool pick_rule(Tree *tree G_GNUC_UNUSED, Expr *call, GError **error G_GNUC_UNUSED)
{
    if (call->args->len == 2) {
        call->ignore_nulls |= g_str_equal(literal_argument(call, 1), "true");
        g_ptr_array_set_size(call->args, 1);
    }
    return true;
}

static const char *pick_form(Tree *tree G_GNUC_UNUSED, const Expr *call)
{
    bool last = expr_calls(call, "last");
    if (call->window)
        return last ? "@last_value($1)" : "@first_value($1)";
    if (!call->ignore_nulls)
        return last ? "@last($1)" : "@first($1)";
    return last ? "list_extract(list_filter(@list($1), lambda e: e IS NOT NULL), -1)" : "@any_value($1)";
}

static bool percentile_rule(Tree *tree G_GNUC_UNUSED, Expr *call, GError **error)
{
    double fraction = g_ascii_strtod(literal_argument(call, 1), NULL);
    return (fraction >= 0 && fraction <= 1) ||
           fail_at(error, argument(call, 1)->position, "a percentile lies between 0 and 1");
}

const Function aggregate_functions[] = {
    {"count", "any...", "bigint", NULL, FUNCTION_AGGREGATE, MERGE_COUNT, .rule = count_rule,
     .duckdb_for = count_form},
    {"count_if", "boolean", "bigint", "CAST(coalesce(@count_if($1), 0) AS BIGINT)", FUNCTION_AGGREGATE,
     MERGE_COUNT},
    {"sum", "integer", "bigint", "CAST(@sum($1) AS BIGINT)", FUNCTION_AGGREGATE, MERGE_SUM},
    {"sum", "decimal", NULL, NULL, FUNCTION_AGGREGATE, MERGE_SUM, .rule = decimal_rule,
     .duckdb_for = decimal_sum_form},
    {"sum", "double", "double", "@sum($1)", FUNCTION_AGGREGATE, MERGE_SUM},
    {"avg", "integer", "double", "@avg($1)", FUNCTION_AGGREGATE, MERGE_AVG, .also = "mean"},
    {"avg", "decimal", NULL, NULL, FUNCTION_AGGREGATE, MERGE_AVG, .rule = decimal_rule,
     .duckdb_for = decimal_avg_form},
    {"avg", "double", "double", "@avg($1)", FUNCTION_AGGREGATE, MERGE_AVG},
    {"min", "ordered", "same", NULL, FUNCTION_AGGREGATE, MERGE_SELF, .duckdb_for = extreme_form},
    {"max", "ordered", "same", NULL, FUNCTION_AGGREGATE, MERGE_SELF, .duckdb_for = extreme_form},
    {"min_by", "any ordered", "same", NULL, FUNCTION_AGGREGATE, MERGE_NONE, .duckdb_for = extreme_form},
    {"max_by", "any ordered", "same", NULL, FUNCTION_AGGREGATE, MERGE_NONE, .duckdb_for = extreme_form},
    {"bool_and", "boolean", "boolean", "@bool_and($1)", FUNCTION_AGGREGATE, MERGE_SELF, .also = "every"},
    {"bool_or", "boolean", "boolean", "@bool_or($1)", FUNCTION_AGGREGATE, MERGE_SELF, .also = "any some"},
    {"bit_and", "integer", "same", "@bit_and($1)", FUNCTION_AGGREGATE, MERGE_SELF},
    {"bit_or", "integer", "same", "@bit_or($1)", FUNCTION_AGGREGATE, MERGE_SELF},
    {"var_samp", "double", "double", "@var_samp($1)", FUNCTION_AGGREGATE, MERGE_VAR_SAMP, .also = "variance"},
    {"var_pop", "double", "double", "@var_pop($1)", FUNCTION_AGGREGATE, MERGE_VAR_POP},
    {"stddev_samp", "double", "double", "@stddev_samp($1)", FUNCTION_AGGREGATE, MERGE_STDDEV_SAMP,
     .also = "stddev std"},
    {"stddev_pop", "double", "double", "@stddev_pop($1)", FUNCTION_AGGREGATE, MERGE_STDDEV_POP},
    {"covar_samp", "double double", "double", "@covar_samp($1, $2)", FUNCTION_AGGREGATE, MERGE_NONE},
    {"covar_pop", "double double", "double", "@covar_pop($1, $2)", FUNCTION_AGGREGATE, MERGE_NONE},
    {"percentile", "integer double!", "double", "@quantile_cont($1, $2)", FUNCTION_AGGREGATE, MERGE_NONE,
     .rule = percentile_rule, .shown = "percentile($*, 1)"},
    {"percentile", "double double!", "double", "@quantile_cont($1, $2)", FUNCTION_AGGREGATE, MERGE_NONE,
     .rule = percentile_rule, .shown = "percentile($*, 1)"},
    {"median", "double", "double", "@quantile_cont($1, 0.5)", FUNCTION_AGGREGATE, MERGE_NONE},
    {"first", "any boolean!?", "same", NULL, FUNCTION_AGGREGATE, MERGE_NONE, .rule = pick_rule,
     .duckdb_for = pick_form, .also = "first_value any_value", .shown = "$0($1)", .skips_nulls = true},
    {"last", "any boolean!?", "same", NULL, FUNCTION_AGGREGATE, MERGE_NONE, .rule = pick_rule,
     .duckdb_for = pick_form, .also = "last_value", .shown = "$0($1)", .skips_nulls = true},
    {"collect_list", "any", "same[]", "coalesce(list_filter(@list($1), lambda e: e IS NOT NULL), [])",
     FUNCTION_AGGREGATE, MERGE_NONE, .also = "array_agg", .shown = "collect_list($*)"},
    {"collect_set", "ordered", "same[]", "coalesce(list_distinct(@list($1)), [])", FUNCTION_AGGREGATE,
     MERGE_NONE},
    /* A sum over its count, with the digits after the point that avg has. */
    {"weir_mean", "decimal decimal", .rule = mean_rule, .duckdb_for = mean_form, .is_internal = true},
    {"weir_about_distinct", "bigint", "bigint", "@approx_count_distinct($1)", FUNCTION_AGGREGATE, MERGE_NONE,
     .is_internal = true},
    {"weir_top", "ordered integer", "same", "list_extract(@max($1, $2), $2)", FUNCTION_AGGREGATE, MERGE_NONE,
     .is_internal = true},
    {NULL},
};
