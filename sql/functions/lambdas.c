/* Functions that take a lambda. */
#include "sql/cast_duckdb.h"
#include "sql/functions/families.h"

static Expr *last_argument(const Expr *call)
{
    return argument(call, call->args->len - 1);
}

static bool check_gives(Tree *tree, const Expr *call, const Expr *lambda, const Type *type, GError **error)
{
    return type_equal(lambda->type, type) ||
           fail_at(error, lambda->position, "this lambda of %s must give %s, not %s", call->text,
                   type_name(tree->arena, type), type_name(tree->arena, lambda->type));
}

static bool condition_rule(Tree *tree, Expr *call, GError **error)
{
    return check_gives(tree, call, last_argument(call), type_simple(TYPE_BOOLEAN), error);
}

static bool elements_rule(Tree *tree, Expr *call, GError **error G_GNUC_UNUSED)
{
    call->type = type_array(tree->arena, last_argument(call)->type);
    return true;
}

static const char *each_form(Tree *tree, const Expr *call)
{
    return arena_printf(tree->arena, "list_%s($1, %s)", call->function->name,
                        argument(call, 1)->parameters->len == 1
                            ? "$2"
                            : "lambda e, i: invoke($2, e, CAST(i - 1 AS INTEGER))");
}

static bool fold_rule(Tree *tree, Expr *call, GError **error)
{
    call->type = last_argument(call)->type;
    return check_gives(tree, call, argument(call, 2), argument(call, 1)->type, error);
}

static bool sort_rule(Tree *tree, Expr *call, GError **error)
{
    if (call->args->len == 2)
        return check_gives(tree, call, argument(call, 1), type_simple(TYPE_INT), error);
    return type_is_ordered(call->type) ||
           fail_at(error, call->position, "%s needs a lambda to compare maps", call->text);
}

static const char *sort_form(Tree *tree, const Expr *call)
{
    if (!type_is_nested(call->type->element))
        return "list_sort($1, 'ASC', 'NULLS LAST')";
    return arena_printf(
        tree->arena, "list_select($1, list_grade_up(list_transform($1, lambda e: %s), 'ASC', 'NULLS LAST'))",
        form_apply(tree->arena, sort_key_duckdb(tree->arena, call->type->element), "e"));
}

static bool keys_rule(Tree *tree, Expr *call, GError **error)
{
    call->type = type_map(tree->arena, argument(call, 1)->type, argument(call, 0)->type->element);
    return type_is_ordered(call->type->key) ||
           fail_at(error, call->position, "a map's key cannot hold a map");
}

static bool values_rule(Tree *tree, Expr *call, GError **error)
{
    const Type *key = argument(call, 0)->type->key,
               *other_key = argument(call, call->args->len - 2)->type->key;
    call->type = type_map(tree->arena, key, last_argument(call)->type);
    return type_equal(key, other_key) ||
           fail_at(error, call->position, "%s of maps with %s and %s keys is not supported; cast one of them",
                   call->text, type_name(tree->arena, key), type_name(tree->arena, other_key));
}

/* DuckDB sorts by keys only, so an element's key is the number of those that come before it. As in a stable
 * sort, the lambda is asked whether the later of two elements is the smaller. */
#define SORT_BY_COMPARING                                                                                    \
    "list_select($1, list_grade_up(list_transform($1, lambda e, i: len(list_filter($1, lambda o, j: "        \
    "CASE WHEN i <> j THEN (j > i) = (coalesce(invoke($2, CASE WHEN j > i THEN o ELSE e END, "               \
    "CASE WHEN j > i THEN e ELSE o END), error('the lambda of array_sort gave NULL')) < 0) END)) * len($1) " \
    "+ i)))"
#define COMPARISON                                                                                           \
    "lambdafunction((IF(((namedlambdavariable() IS NULL) AND (namedlambdavariable() IS NULL)), 0, "          \
    "(IF((namedlambdavariable() IS NULL), 1, (IF((namedlambdavariable() IS NULL), -1, "                      \
    "(IF((namedlambdavariable() < namedlambdavariable()), -1, "                                              \
    "(IF((namedlambdavariable() > namedlambdavariable()), 1, 0)))))))))), namedlambdavariable(), "           \
    "namedlambdavariable())"
#define ON_ENTRY "invoke($2, struct_extract_at(e, 1), struct_extract_at(e, 2))"
#define MAP_OF(entry) "map_from_entries(list_transform(map_entries($1), lambda e: " entry "))"

const Function lambda_functions[] = {
    {"transform", "array lambda", .rule = elements_rule, .duckdb_for = each_form, .lambda = "element index?"},
    {"filter", "array lambda", "same", .rule = condition_rule, .duckdb_for = each_form,
     .lambda = "element index?"},
    /* These two stop at the element that decides. */
    {"exists", "array lambda", "boolean",
     "list_reduce($1, lambda r, e: CASE WHEN r THEN true ELSE r OR invoke($2, e) END, false)",
     .rule = condition_rule, .lambda = "element"},
    {"forall", "array lambda", "boolean",
     "list_reduce($1, lambda r, e: CASE WHEN NOT r THEN false ELSE r AND invoke($2, e) END, true)",
     .rule = condition_rule, .lambda = "element"},
    {"aggregate", "array any lambda", NULL, "list_reduce($1, $3, $2)", .rule = fold_rule, .also = "reduce",
     .shown = "$0($*, lambdafunction(namedlambdavariable(), namedlambdavariable()))",
     .lambda = "start element"},
    {"aggregate", "array any lambda lambda", NULL,
     "CASE WHEN $1 IS NOT NULL THEN invoke($4, list_reduce($1, $3, $2)) END", .rule = fold_rule},
    {"zip_with", "array array lambda", NULL,
     "CASE WHEN $1 IS NOT NULL AND $2 IS NOT NULL THEN list_transform(generate_series(1, greatest(len($1), "
     "len($2))), "
     "lambda i: invoke($3, list_extract($1, i), list_extract($2, i))) END",
     .rule = elements_rule, .lambda = "element other"},
    {"array_sort", "array", "same", .rule = sort_rule, .duckdb_for = sort_form,
     .shown = "array_sort($1, " COMPARISON ")", .lambda = "element element"},
    {"array_sort", "array lambda", "same", SORT_BY_COMPARING, .rule = sort_rule, .may_fail = true},
    {"map_filter", "map lambda", "same",
     "map_from_entries(list_filter(map_entries($1), lambda e: " ON_ENTRY "))", .rule = condition_rule,
     .lambda = "key element"},
    {"transform_keys", "map lambda", NULL, MAP_OF("row(" ON_ENTRY ", struct_extract_at(e, 2))"),
     .rule = keys_rule, .may_fail = true, .lambda = "key element"},
    {"transform_values", "map lambda", NULL, MAP_OF("row(struct_extract_at(e, 1), " ON_ENTRY ")"),
     .rule = values_rule, .lambda = "key element"},
    {"map_zip_with", "map map lambda", NULL,
     "CASE WHEN $1 IS NOT NULL AND $2 IS NOT NULL THEN map_from_entries(list_transform("
     "map_keys($1) || list_filter(map_keys($2), lambda k: NOT map_contains($1, k)), "
     "lambda k: row(k, invoke($3, k, map_extract_value($1, k), map_extract_value($2, k))))) END",
     .rule = values_rule, .lambda = "key element other"},
    {NULL},
};
