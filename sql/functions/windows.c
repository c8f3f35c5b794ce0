#include "sql/functions/families.h"

static bool offset_rule(Tree *tree, Expr *call, GError **error)
{
    Expr *fallback = argument(call, 2);
    if (!type_coercible(fallback->type, call->type))
        return fail_at(error, fallback->position, "the default of %s must be a %s", call->text,
                       type_name(tree->arena, call->type));
    call->args->pdata[2] = coerce(tree, fallback, call->type);
    return true;
}

static bool positive_rule(Tree *tree G_GNUC_UNUSED, Expr *call, GError **error)
{
    return g_ascii_strtoll(literal_argument(call, call->args->len - 1), NULL, 10) > 0 ||
           fail_at(error, call->position, "%s takes a number above zero", call->text);
}

const Function window_functions[] = {
    {"row_number", "", "int", "CAST(@row_number() AS INTEGER)", FUNCTION_WINDOW},
    {"rank", "", "int", "CAST(@rank() AS INTEGER)", FUNCTION_WINDOW, .shown = "RANK()"},
    {"dense_rank", "", "int", "CAST(@dense_rank() AS INTEGER)", FUNCTION_WINDOW, .shown = "DENSE_RANK()"},
    {"percent_rank", "", "double", "@percent_rank()", FUNCTION_WINDOW, .shown = "PERCENT_RANK()"},
    {"cume_dist", "", "double", "@cume_dist()", FUNCTION_WINDOW},
    {"ntile", "int!", "int", "CAST(@ntile($1) AS INTEGER)", FUNCTION_WINDOW, .rule = positive_rule},
    {"lag", "any int!=1 any=NULL", "same", "@lag($*)", FUNCTION_WINDOW, .rule = offset_rule,
     .skips_nulls = true},
    {"lead", "any int!=1 any=NULL", "same", "@lead($*)", FUNCTION_WINDOW, .rule = offset_rule,
     .skips_nulls = true},
    {"nth_value", "any int!", "same", "@nth_value($*)", FUNCTION_WINDOW, .rule = positive_rule,
     .skips_nulls = true},
    {NULL},
};
