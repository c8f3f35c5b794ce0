/* What is written with a syntax of its own: JSON paths, and aggregates WITHIN GROUP. */
#include "sql/functions/families.h"

static bool path_rule(Tree *tree G_GNUC_UNUSED, Expr *call, GError **error)
{
    guint last_star = 0;
    for (guint i = 1; i < call->args->len; i++) {
        if (*literal_argument(call, i) != '*')
            continue;
        if (last_star && last_star + 1 != i)
            return fail_at(error, call->position,
                           "a JSON path with [*] in two places is not supported; use from_json");
        last_star = i;
    }
    return true;
}

/* The arguments end in pairs of a sort key and a literal such as "DESC NULLS LAST". */
static bool is_descending(const Expr *call)
{
    return *literal_argument(call, call->args->len - 1) == 'D';
}

static bool fraction_rule(Tree *tree G_GNUC_UNUSED, Expr *call, GError **error)
{
    double fraction = g_ascii_strtod(literal_argument(call, 0), NULL);
    if (call->distinct)
        return fail_at(error, call->position, "a percentile takes no DISTINCT");
    return (fraction >= 0 && fraction <= 1) ||
           fail_at(error, call->position, "a percentile lies between 0 and 1");
}

static const char *continuous_form(Tree *tree G_GNUC_UNUSED, const Expr *call)
{
    return is_descending(call) ? "@quantile_cont($2, 1 - $1)" : "@quantile_cont($2, $1)";
}

static const char *discrete_form(Tree *tree, const Expr *call)
{
    return arena_printf(tree->arena,
                        "list_extract(list_sort(@list($2), '%s', 'NULLS LAST'), greatest(CAST(ceil($1 * "
                        "@count($2)) AS BIGINT), 1))",
                        is_descending(call) ? "DESC" : "ASC");
}

static bool list_rule(Tree *tree G_GNUC_UNUSED, Expr *call, GError **error)
{
    if (call->window)
        return fail_at(error, call->position, "WITHIN GROUP together with OVER is not supported for lists");
    for (guint i = 2; i < call->args->len; i += 2) {
        if (type_is_nested(argument(call, i)->type) || argument(call, i)->kind == EXPR_LITERAL)
            return fail_at(error, argument(call, i)->position,
                           "WITHIN GROUP cannot order by a constant, an array, a map or a struct");
        if (call->distinct && !expr_equal(argument(call, i), argument(call, 0)))
            return fail_at(error, argument(call, i)->position,
                           "with DISTINCT, WITHIN GROUP must order by the STRING that is listed");
    }
    return argument(call, 1)->kind == EXPR_LITERAL ||
           fail_at(error, argument(call, 1)->position, "the separator must be a literal");
}

static const char *list_form(Tree *tree, const Expr *call)
{
    g_autoptr(GString) order = g_string_new(NULL);
    for (guint i = 2; i < call->args->len; i += 2)
        g_string_append_printf(order, "%s$%u %s", i > 2 ? ", " : "", i + 1, literal_argument(call, i + 1));
    return arena_printf(tree->arena, "@string_agg($1, %s ORDER BY %s)",
                        literal_argument(call, 1) ? "$2" : "''", order->str);
}

#define PERCENTILE(name, form)                                                                               \
    name " within", "double! double string!", "double", NULL, FUNCTION_AGGREGATE,                            \
        .rule = fraction_rule, .duckdb_for = (form), .shown = name "($1) WITHIN GROUP (ORDER BY $2$D)",      \
        .is_syntax = true
#define LIST(name)                                                                                           \
    name " within", "string text any any any...", "string", NULL, FUNCTION_AGGREGATE,                        \
        .rule = list_rule, .duckdb_for = list_form, .shown = "listagg($S$1, $2) WITHIN GROUP (ORDER BY $O)", \
        .is_syntax = true

const Function keyword_functions[] = {
    {PERCENTILE("percentile_cont", continuous_form)},
    {PERCENTILE("percentile_disc", discrete_form)},
    {LIST("listagg")},
    {LIST("string_agg")},
    {":", "text text!...", "string", "weir_json_colon($*)", .rule = path_rule, .shown = "$1",
     .is_syntax = true, .may_fail = true},
    {NULL},
};
