#include "sql/cast_duckdb.h"
#include "sql/failure.h"
#include "sql/functions/families.h"

/* Outside WHERE, DuckDB computes both operands for every row. */
static const char *logic_form(Tree *tree G_GNUC_UNUSED, const Expr *call)
{
    bool is_and = expr_calls(call, "and");
    if (!expr_may_fail(argument(call, 1)))
        return is_and ? "($1 AND $2)" : "($1 OR $2)";
    return is_and ? "CASE WHEN NOT $1 THEN false ELSE $1 AND $2 END"
                  : "CASE WHEN $1 THEN true ELSE $1 OR $2 END";
}

/* The first argument, cast to the type of the one at `index` and compared with it. */
static const char *comparison(Arena *arena, const Expr *call, const char *sign, guint index)
{
    const Type *type = argument(call, index)->type;
    const char *key = sort_key_duckdb(arena, type);
    return arena_printf(arena, "(%s %s %s)",
                        form_apply(arena, key, cast_duckdb(arena, argument(call, 0)->type, type, false)),
                        sign, form_apply(arena, key, arena_printf(arena, "$%u", index + 1)));
}

static const char *order_form(Tree *tree, const Expr *call)
{
    return comparison(tree->arena, call, call->function->name, 1);
}

static const char *between_form(Tree *tree, const Expr *call)
{
    const char *low = comparison(tree->arena, call, ">=", 1), *high = comparison(tree->arena, call, "<=", 2);
    if (expr_may_fail(argument(call, 2)))
        return arena_printf(tree->arena,
                            "CASE WHEN $1 IS NULL THEN NULL WHEN NOT %s THEN false ELSE %s AND %s END", low,
                            low, high);
    return arena_printf(tree->arena, "(%s AND %s)", low, high);
}

/* Casts each argument after the first to the type in which it is compared with the first, which keeps its
 * own. */
static bool pairwise_rule(Tree *tree, Expr *call, GError **error)
{
    for (guint i = 1; i < call->args->len; i++) {
        GPtrArray *pair = arena_list_of(tree->arena, argument(call, 0), argument(call, i), NULL);
        Expr *equal = call_instead(tree, call, "=", pair, error);
        if (!equal)
            return false;
        call->args->pdata[i] = argument(equal, 1);
    }
    return true;
}

static const char *in_form(Tree *tree, const Expr *call)
{
    g_autoptr(GString) list = g_string_new("$2");
    for (guint i = 3; i <= call->args->len; i++)
        g_string_append_printf(list, ", $%u", i);
    return arena_printf(tree->arena, "($1 IN (%s))", list->str);
}

bool unify_results(Tree *tree, Expr *call, guint first, GError **error)
{
    guint count = call->args->len;
    Expr results = {.position = call->position, .text = call->text, .args = arena_list(tree->arena)};
    for (guint i = first; i <= count; i += 2)
        g_ptr_array_add(results.args, argument(call, MIN(i, count - 1)));
    if (!(call->type = unify_arguments(tree, &results, 0, 1, error)))
        return false;
    FOR_EACH (Expr, result, results.args)
        call->args->pdata[MIN(first + 2 * result_index, count - 1)] = result;
    return true;
}

static bool case_rule(Tree *tree, Expr *call, GError **error)
{
    guint count = call->args->len;
    for (guint i = 0; i + 1 < count; i += 2) {
        Expr *condition = argument(call, i);
        if (condition->type->kind != TYPE_BOOLEAN)
            return fail_at(error, condition->position, "WHEN needs a BOOLEAN, not %s",
                           type_name(tree->arena, condition->type));
    }
    return unify_results(tree, call, 1, error);
}

const char *case_form(Tree *tree, const Expr *call)
{
    g_autoptr(GString) branches = g_string_new(NULL);
    for (guint i = 0; i < call->args->len; i++)
        g_string_append_printf(branches, " %s $%u",
                               i % 2                      ? "THEN"
                               : i + 1 == call->args->len ? "ELSE"
                                                          : "WHEN",
                               i + 1);
    return arena_printf(tree->arena, "CASE%s END", branches->str);
}

static const char *nullif_form(Tree *tree, const Expr *call)
{
    return arena_printf(tree->arena, "CASE WHEN %s = $2 THEN NULL ELSE $1 END",
                        cast_duckdb(tree->arena, call->type, argument(call, 1)->type, false));
}

static bool extreme_rule(Tree *tree, Expr *call, GError **error)
{
    return !type_is_nested(call->type) || fail_at(error, call->position, "%s of %s is not supported",
                                                  call->text, type_name(tree->arena, call->type));
}

/* Only the names of fields keep their spelling. */
static const char *simple_type_name(Arena *arena, const Type *type)
{
    if (type->kind == TYPE_ARRAY)
        return arena_printf(arena, "array<%s>", simple_type_name(arena, type->element));
    if (type->kind == TYPE_MAP)
        return arena_printf(arena, "map<%s,%s>", simple_type_name(arena, type->key),
                            simple_type_name(arena, type->element));
    if (type->kind != TYPE_STRUCT)
        return arena_own(arena, g_ascii_strdown(type_name(arena, type), -1), g_free);
    g_autoptr(GString) fields = g_string_new(NULL);
    FOR_EACH (Field, field, type->fields)
        g_string_append_printf(fields, "%s%s:%s", field_index ? "," : "", field->name,
                               simple_type_name(arena, field->type));
    return arena_printf(arena, "struct<%s>", fields->str);
}

static const char *typeof_form(Tree *tree, const Expr *call)
{
    return form_string(tree->arena, simple_type_name(tree->arena, argument(call, 0)->type));
}

static bool void_rule(Tree *tree G_GNUC_UNUSED, Expr *call, GError **error G_GNUC_UNUSED)
{
    call->type = type_simple(TYPE_NULL);
    return true;
}

#define RAISE(message) "CAST(error(coalesce(" message ", 'null')) AS INTEGER)"
const Function condition_functions[] = {
    {"and", "boolean boolean", "boolean", .duckdb_for = logic_form, .shown = "($1 AND $2)",
     .is_syntax = true},
    {"or", "boolean boolean", "boolean", .duckdb_for = logic_form, .shown = "($1 OR $2)", .is_syntax = true},
    {"not", "boolean", "boolean", "(NOT $1)", .shown = "(NOT $1)", .is_syntax = true},
    {"=", "E E", "boolean", "($1 = $2)", .shown = "($1 = $2)", .is_syntax = true},
    {"<=>", "E E", "boolean", "($1 IS NOT DISTINCT FROM $2)", .shown = "($1 <=> $2)", .is_syntax = true},
    {"<", "C C", "boolean", .duckdb_for = order_form, .shown = "($1 < $2)", .is_syntax = true},
    {"<=", "C C", "boolean", .duckdb_for = order_form, .shown = "($1 <= $2)", .is_syntax = true},
    {">", "C C", "boolean", .duckdb_for = order_form, .shown = "($1 > $2)", .is_syntax = true},
    {">=", "C C", "boolean", .duckdb_for = order_form, .shown = "($1 >= $2)", .is_syntax = true},
    {"between", "any any any", "boolean", .rule = pairwise_rule, .duckdb_for = between_form,
     .is_syntax = true},
    {"in", "O O O...", "boolean", .duckdb_for = in_form, .shown = "($1 IN ($+))", .is_syntax = true},
    {"case", "any any any...", .rule = case_rule, .duckdb_for = case_form, .shown = "$C", .is_syntax = true},
    {"isnull", "any", "boolean", "($1 IS NULL)", .shown = "($1 IS NULL)"},
    {"isnotnull", "any", "boolean", "($1 IS NOT NULL)", .shown = "($1 IS NOT NULL)"},
    {"equal_null", "E E", .means = "?1 <=> ?2"},
    {"if", "boolean T T", "T", "CASE WHEN $1 THEN $2 ELSE $3 END", .also = "iff", .shown = "(IF($*))"},
    {"coalesce", "T T...", "T", "coalesce($*)"},
    {"nvl", "T T", .means = "coalesce(?1, ?2)", .also = "ifnull"},
    {"nvl2", "any T T", .means = "if(?1 IS NOT NULL, ?2, ?3)"},
    {"nullif", "any any", "same", .rule = pairwise_rule, .duckdb_for = nullif_form},
    {"nullifzero", "numeric", .means = "nullif(?1, 0)"},
    {"zeroifnull", "numeric", .means = "coalesce(?1, 0)"},
    {"raise_error", "string", NULL, RAISE("$1"), .rule = void_rule, .may_fail = true,
     .shown = "raise_error(USER_RAISED_EXCEPTION, map(errorMessage, $1))"},
    {"assert_true", "boolean", .means = "assert_true(?1, 'the condition of assert_true is not true')",
     .shown = "assert_true($1, '$1' is not true!)"},
    {"assert_true", "boolean string", NULL, "CASE WHEN $1 THEN NULL ELSE " RAISE("$2") " END",
     .rule = void_rule, .may_fail = true},
    {"typeof", "any", "string", .duckdb_for = typeof_form},
    {"isnan", "double", "boolean", "coalesce(isnan($1), false)"},
    {"nanvl", "double double", "same", "CASE WHEN isnan($1) THEN $2 ELSE $1 END"},
    {"nanvl", "float float", "same", "CASE WHEN isnan($1) THEN $2 ELSE $1 END"},
    {"greatest", "G G G...", "T", "greatest($*)", .rule = extreme_rule},
    {"least", "G G G...", "T", "least($*)", .rule = extreme_rule},
    {"weir_hash", "any any...", "bigint", "CAST(hash($*) >> 33 AS BIGINT)", .is_internal = true},
    {"weir_sieve", "bigint bigint...", "boolean", "weir_sieve($*)", .is_internal = true},
    {"weir_reject", "string string string", "boolean", "weir_reject($*)", .is_volatile = true,
     .is_internal = true},
    {"weir_expect", "boolean...", "boolean", "weir_expect($*)", .is_volatile = true, .is_internal = true},
    {NULL},
};
