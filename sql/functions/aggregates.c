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
    call->type = g_str_has_suffix(call->function->name, "sum")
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
    return decimal_operation(tree->arena, expr_calls(call, "avg") ? "divide" : "try_divide", "@sum($1)",
                             "CAST(@count($1) AS DECIMAL(20,0))", call->type);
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

/* The literal fraction, or array of them, that is the second argument, as a form; or NULL. */
static const char *fractions_form(Arena *arena, const Expr *call)
{
    Expr *given = argument(call, 1);
    bool is_array = expr_calls(given, "array");
    g_autoptr(GString) fractions = g_string_new(NULL);
    const GPtrArray *items = is_array ? given->args : arena_list_of(arena, given, NULL);
    FOR_EACH (const Expr, item, items) {
        while (item->kind == EXPR_CAST && item->type->scale >= argument(item, 0)->type->scale &&
               !type_is_integer(item->type))
            item = argument(item, 0);
        double value = item->kind == EXPR_LITERAL && item->text && type_is_numeric(item->type)
                           ? g_ascii_strtod(item->text, NULL)
                           : -1;
        if (!(value >= 0 && value <= 1))
            return NULL;
        g_string_append_printf(fractions, "%s'%s'::DOUBLE", item_index ? ", " : "", item->text);
    }
    return fractions->len ? arena_printf(arena, is_array ? "[%s]" : "%s", fractions->str) : NULL;
}

static bool percentile_rule(Tree *tree, Expr *call, GError **error)
{
    if (argument(call, 1)->type->kind == TYPE_ARRAY)
        call->type = type_array(tree->arena, call->type);
    if (call->args->len > 2 && g_ascii_strtoll(literal_argument(call, 2), NULL, 10) <= 0)
        return fail_at(error, call->position, "the accuracy of %s must be above zero", call->text);
    return fractions_form(tree->arena, call) ||
           fail_at(error, call->position, "%s takes a literal between 0 and 1, or an array of them",
                   call->text);
}

static const char *percentile_form(Tree *tree, const Expr *call)
{
    const char *fractions = fractions_form(tree->arena, call);
    if (expr_calls(call, "percentile"))
        return arena_printf(tree->arena, "@quantile_cont($1, %s)", fractions);
        /* quantile_disc rounds the rank in another way. */
#define RANK(fraction, count) "greatest(CAST(ceil(" fraction " * " count ") AS BIGINT), 1)"
    return arena_printf(
        tree->arena,
        *fractions == '['
            ? "invoke(lambda s: CASE WHEN list_count(s) > 0 THEN list_transform(%s, lambda e: s[" RANK(
                  "e", "list_count(s)") "]) END, "
                                        "list_sort(@list($1), 'ASC', 'NULLS LAST'))"
            : "list_extract(list_sort(@list($1), 'ASC', 'NULLS LAST'), " RANK("%s", "@count($1)") ")",
        fractions);
}

static bool sketch_rule(Tree *tree G_GNUC_UNUSED, Expr *call, GError **error)
{
    if (literal_argument(call, 1) && g_ascii_strtod(literal_argument(call, 1), NULL) != 0.05)
        return fail_at(error, call->position,
                       "%s supports only its default error of 0.05; count(DISTINCT x) is exact", call->text);
    return type_is_ordered(argument(call, 0)->type) ||
           fail_at(error, call->position, "%s cannot compare maps", call->text);
}

static bool plain_mean_rule(Tree *tree, Expr *call, GError **error)
{
    if (argument(call, expr_calls(call, "regr_avgx"))->type->kind == TYPE_DECIMAL)
        return fail_at(error, call->position, "%s of a DECIMAL is not supported; use avg with FILTER",
                       call->text);
    FOR_EACH (Expr, arg, call->args)
        call->args->pdata[arg_index] = coerce(tree, arg, call->type);
    return true;
}

#define PERCENTILE(takes, gives)                                                                             \
    takes, gives, NULL, FUNCTION_AGGREGATE, MERGE_NONE, .rule = percentile_rule, .duckdb_for = percentile_form
/* DuckDB gives 0 for a single value even if it is NaN or infinite. */
#define SPREAD(name) "(@" name "($1) + 0 * @max($1))"
#define OF_PAIRS(form) "double double", "double", form, FUNCTION_AGGREGATE, MERGE_NONE
#define IF_X_VARIES(form) OF_PAIRS("CASE WHEN @regr_sxx($*) <> 0 THEN " form " END")
#define MOMENT(order)                                                                                        \
    "double", "double", "weir_moment(list_filter(@list($1), lambda e: e IS NOT NULL), " #order ")",          \
        FUNCTION_AGGREGATE, MERGE_NONE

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
    {"try_sum", "integer", "bigint", "TRY_CAST(@sum($1) AS BIGINT)", FUNCTION_AGGREGATE, MERGE_NONE,
     .note = "A DECIMAL sum of more than 38 digits still fails."},
    {"try_sum", "decimal", NULL, NULL, FUNCTION_AGGREGATE, MERGE_NONE, .rule = decimal_rule,
     .duckdb_for = decimal_sum_form},
    {"try_sum", "double", "double", "@sum($1)", FUNCTION_AGGREGATE, MERGE_NONE},
    {"try_avg", "decimal", NULL, NULL, FUNCTION_AGGREGATE, MERGE_NONE, .rule = decimal_rule,
     .duckdb_for = decimal_avg_form},
    {"try_avg", "double", "double", "@avg($1)", FUNCTION_AGGREGATE, MERGE_NONE},
    {"min", "ordered", "same", NULL, FUNCTION_AGGREGATE, MERGE_SELF, .duckdb_for = extreme_form},
    {"max", "ordered", "same", NULL, FUNCTION_AGGREGATE, MERGE_SELF, .duckdb_for = extreme_form},
    {"min_by", "any ordered", "same", NULL, FUNCTION_AGGREGATE, MERGE_NONE, .duckdb_for = extreme_form},
    {"max_by", "any ordered", "same", NULL, FUNCTION_AGGREGATE, MERGE_NONE, .duckdb_for = extreme_form},
    {"bool_and", "boolean", "boolean", "@bool_and($1)", FUNCTION_AGGREGATE, MERGE_SELF, .also = "every"},
    {"bool_or", "boolean", "boolean", "@bool_or($1)", FUNCTION_AGGREGATE, MERGE_SELF, .also = "any some"},
    {"bit_and", "integer", "same", "@bit_and($1)", FUNCTION_AGGREGATE, MERGE_SELF},
    {"bit_or", "integer", "same", "@bit_or($1)", FUNCTION_AGGREGATE, MERGE_SELF},
    {"bit_xor", "integer", "same", "@bit_xor($1)", FUNCTION_AGGREGATE, MERGE_NONE},
    {"var_samp", "double", "double", "@var_samp($1)", FUNCTION_AGGREGATE, MERGE_VAR_SAMP, .also = "variance"},
    {"var_pop", "double", "double", SPREAD("var_pop"), FUNCTION_AGGREGATE, MERGE_VAR_POP},
    {"stddev_samp", "double", "double", "@stddev_samp($1)", FUNCTION_AGGREGATE, MERGE_STDDEV_SAMP,
     .also = "stddev std"},
    {"stddev_pop", "double", "double", SPREAD("stddev_pop"), FUNCTION_AGGREGATE, MERGE_STDDEV_POP},
    {"covar_samp", "double double", "double", "@covar_samp($1, $2)", FUNCTION_AGGREGATE, MERGE_NONE},
    {"covar_pop", "double double", "double", "@covar_pop($1, $2)", FUNCTION_AGGREGATE, MERGE_NONE},
    {"corr", OF_PAIRS("CASE WHEN @regr_count($*) > 1 THEN weir_divide(@regr_sxy($*), sqrt(@regr_sxx($*) * "
                      "@regr_syy($*))) END")},
    {"skewness", MOMENT(3)},
    {"kurtosis", MOMENT(4)},
    {"regr_count", "double double", "bigint", "CAST(@regr_count($*) AS BIGINT)", FUNCTION_AGGREGATE,
     MERGE_NONE},
    {"regr_avgx", "numeric numeric", "double", "@regr_avgx($*)", FUNCTION_AGGREGATE, MERGE_NONE,
     .rule = plain_mean_rule},
    {"regr_avgy", "numeric numeric", "double", "@regr_avgy($*)", FUNCTION_AGGREGATE, MERGE_NONE,
     .rule = plain_mean_rule},
    {"regr_sxx", OF_PAIRS("@regr_sxx($*)")},
    {"regr_sxy", OF_PAIRS("@regr_sxy($*)")},
    {"regr_syy", OF_PAIRS("@regr_syy($*)")},
    {"regr_slope", IF_X_VARIES("@regr_slope($*)")},
    {"regr_intercept", IF_X_VARIES("@regr_intercept($*)")},
    {"regr_r2",
     OF_PAIRS("CASE WHEN @regr_sxx($*) = 0 THEN NULL WHEN @regr_syy($*) = 0 THEN 1 ELSE @regr_r2($*) END")},
    {"percentile", PERCENTILE("integer any", "double"), .shown = "percentile($*, 1)"},
    {"percentile", PERCENTILE("double any", "double"), .shown = "percentile($*, 1)"},
    {"percentile_approx", PERCENTILE("numeric any integer!=10000", "same"), .also = "approx_percentile",
     .note = "Gives the value of the exact rank. Spark does too for small groups; for large ones its value "
             "lies near it."},
    {"percentile_approx", PERCENTILE("moment any integer!=10000", "same")},
    {"approx_count_distinct", "any double!?", "bigint",
     "coalesce(weir_sketch_estimate(@bitstring_agg(CASE WHEN $1 IS NOT NULL THEN "
     "weir_sketch_bit(weir_xxhash($1)) END, 0, 32767)), 0)",
     FUNCTION_AGGREGATE, MERGE_NONE, .rule = sketch_rule, .shown = "approx_count_distinct($1)",
     .note = "Spark's own estimate, at its default error of 0.05."},
    {"mode", "ordered", "same", "@mode($1)", FUNCTION_AGGREGATE, MERGE_NONE},
    {"listagg", "string", "string", "@string_agg($1, '')", FUNCTION_AGGREGATE, MERGE_NONE,
     .also = "string_agg", .shown = "$0($*, NULL)"},
    {"listagg", "string text!", "string", "@string_agg($*)", FUNCTION_AGGREGATE, MERGE_NONE},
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
    {"weir_distinct", "bigint", "bigint[]", "@weir_distinct($1)", FUNCTION_AGGREGATE, MERGE_NONE,
     .is_internal = true},
    {"weir_count_distinct", "bigint", "bigint", "@weir_count_distinct($1)", FUNCTION_AGGREGATE, MERGE_NONE,
     .is_internal = true},
    {"weir_top", "ordered integer", "same", "list_extract(@max($1, $2), $2)", FUNCTION_AGGREGATE, MERGE_NONE,
     .is_internal = true},
    {NULL},
};
