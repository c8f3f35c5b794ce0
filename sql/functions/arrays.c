#include "sql/cast_duckdb.h"
#include "sql/functions/families.h"
#include "sql/syntax.h"

/* Casts the first argument, an array, and the last, an item or an array, so that their items have one type.
 */
static bool unify_items(Tree *tree, Expr *call, bool last_is_array, GError **error)
{
    guint last = call->args->len - 1;
    const Type *element = argument(call, 0)->type->element, *given = argument(call, last)->type;
    given = last_is_array ? given->element : given;
    const Type *wider = type_wider(tree->arena, element, given);
    bool has_null = element->kind == TYPE_NULL || given->kind == TYPE_NULL;
    if (!wider || (!has_null && (element->kind == TYPE_STRING) != (given->kind == TYPE_STRING)))
        return fail_at(error, call->position, "%s cannot mix items of %s and %s", call->text,
                       type_name(tree->arena, element), type_name(tree->arena, given));
    const Type *array = type_array(tree->arena, wider);
    call->args->pdata[0] = coerce(tree, argument(call, 0), array);
    call->args->pdata[last] = coerce(tree, argument(call, last), last_is_array ? array : wider);
    call->type = call->type ?: array;
    return true;
}

static bool comparable_rule(Tree *tree G_GNUC_UNUSED, Expr *call, GError **error)
{
    return type_is_ordered(argument(call, 0)->type) ||
           fail_at(error, call->position, "%s cannot compare maps", call->text);
}

static bool item_rule(Tree *tree, Expr *call, GError **error)
{
    return unify_items(tree, call, false, error);
}

static bool member_rule(Tree *tree, Expr *call, GError **error)
{
    if (expr_calls(call, "array_contains") && argument(call, 1)->type->kind == TYPE_NULL)
        return fail_at(error, call->position, "%s cannot look for NULL", call->text);
    return unify_items(tree, call, false, error) && comparable_rule(tree, call, error);
}

static bool sets_rule(Tree *tree, Expr *call, GError **error)
{
    return unify_items(tree, call, true, error) && comparable_rule(tree, call, error);
}

static bool flat_rule(Tree *tree, Expr *call, GError **error)
{
    const Type *type = argument(call, 0)->type;
    return !type_is_nested(type->element) || fail_at(error, call->position, "%s of %s is not supported",
                                                     call->text, type_name(tree->arena, type));
}

static bool join_rule(Tree *tree, Expr *call, GError **error)
{
    if (!flat_rule(tree, call, error))
        return false;
    call->args->pdata[0] = coerce(tree, argument(call, 0), type_array(tree->arena, call->type));
    return true;
}

/* Nested items are sorted beside their keys. */
static const char *sorted(Arena *arena, const Type *element, bool ascending)
{
    const char *order = ascending ? "'ASC', 'NULLS FIRST'" : "'DESC', 'NULLS LAST'";
    if (!type_is_nested(element))
        return arena_printf(arena, "list_sort($1, %s)", order);
    return arena_printf(arena, "list_select($1, list_grade_up(list_transform($1, lambda e: %s), %s))",
                        form_apply(arena, sort_key_duckdb(arena, element), "e"), order);
}

static const char *sort_form(Tree *tree, const Expr *call)
{
    return sorted(tree->arena, call->type->element, g_str_equal(literal_argument(call, 1), "true"));
}

static const char *extreme_form(Tree *tree, const Expr *call)
{
    bool least = expr_calls(call, "array_min");
    if (!type_is_nested(call->type))
        return least ? "list_min($1)" : "list_max($1)";
    return arena_printf(tree->arena, "list_extract(list_filter(%s, lambda e: e IS NOT NULL), 1)",
                        sorted(tree->arena, call->type, least));
}

static bool flatten_rule(Tree *tree G_GNUC_UNUSED, Expr *call, GError **error)
{
    return call->type->kind == TYPE_ARRAY ||
           fail_at(error, call->position, "flatten takes an array of arrays");
}

/* A field has the name of the column, field or key that it comes from, or else its number. */
static bool zip_rule(Tree *tree, Expr *call, GError **error)
{
    GPtrArray *fields = arena_list(tree->arena);
    FOR_EACH (Expr, arg, call->args) {
        const char *name =
            call->syntax->argument_names->pdata[arg_index] ?: arena_printf(tree->arena, "%u", arg_index);
        FOR_EACH (Field, earlier, fields)
            if (name_equal(earlier->name, name))
                return fail_at(error, call->position, "a struct with two fields called %s is not supported",
                               name);
        g_ptr_array_add(fields, field_new(tree->arena, name, arg->type->element));
    }
    call->type = type_array(tree->arena, type_struct(tree->arena, fields));
    return true;
}

static const char *zip_form(Tree *tree, const Expr *call)
{
    return arena_printf(tree->arena, "CASE WHEN %s THEN CAST(list_zip(%s) AS $T) END",
                        form_for_each(tree->arena, call, "$1 IS NOT NULL", " AND "),
                        form_for_each(tree->arena, call, "$1", ", "));
}

static bool stamps_rule(Tree *tree, Expr *call, GError **error)
{
    const Type *type = argument(call, 0)->type;
    if (!type_equal(type, argument(call, 1)->type))
        return fail_at(error, call->position, "a sequence must start and stop with values of one type");
    if (type->kind == TYPE_TIMESTAMP && tree->time_zone)
        return fail_at(error, call->position,
                       "a sequence of TIMESTAMPs is supported only in UTC; use DATE or TIMESTAMP_NTZ");
    return true;
}

#define FIRSTS(own, other, in_other)                                                                         \
    "list_select(" own ", weir_first_positions(" own ", " other ", " #in_other "))"
#define BOTH(form) "CASE WHEN $1 IS NOT NULL AND $2 IS NOT NULL THEN " form " END"
#define STAMPS(step)                                                                                         \
    "CAST(list_transform(generate_series(epoch_us($1), epoch_us($2), " step                                  \
    "), lambda e: make_timestamp(e)) AS $T)"
#define CHECKED(step) "weir_sequence_step(epoch_us($1), epoch_us($2), " step ")"
/* Each item counts from the start, so that the 31st comes back after a shorter month. */
#define BY_MONTHS                                                                                            \
    "list_filter(list_transform(generate_series(0, date_diff('month', $1, $2), " CHECKED(                    \
        "$3") "), "                                                                                          \
              "lambda e: CAST([$1 + to_months(CAST(e AS INTEGER))] AS $T)[1]), lambda e: e BETWEEN "         \
              "least($1, $2) AND greatest($1, $2))"
#define INSERTED                                                                                             \
    "CASE WHEN $1 IS NULL OR $2 IS NULL THEN NULL WHEN $2 = 0 THEN error('array_insert counts from 1, so "   \
    "there is no index 0') "                                                                                 \
    "WHEN $2 > 0 THEN list_concat(list_resize($1, $2 - 1), [$3], $1[$2:]) "                                  \
    "WHEN len($1) + $2 >= 0 THEN list_concat($1[:len($1) + $2 + 1], [$3], $1[len($1) + $2 + 2:]) "           \
    "ELSE list_concat(list_resize([$3], -$2 - len($1)), $1) END"
#define SLICED                                                                                               \
    "CASE WHEN $1 IS NULL OR $2 IS NULL OR $3 IS NULL THEN NULL "                                            \
    "WHEN $2 = 0 OR $3 < 0 THEN error('slice takes a start other than 0 and a length that is not "           \
    "negative') "                                                                                            \
    "WHEN $2 > 0 THEN $1[$2:CAST($3 AS BIGINT) + $2 - 1] WHEN len($1) + $2 >= 0 THEN $1[$2:len($1) + $2 + "  \
    "$3] ELSE [] END"

const Function array_functions[] = {
    {"array", "T...", "T[]", "CAST([$*] AS $T)"},
    {"array_size", "array", "int", "CAST(len($1) AS INTEGER)"},
    {"get", "array int", "element", "CASE WHEN $2 >= 0 THEN list_extract($1, CAST($2 AS BIGINT) + 1) END"},
    {"slice", "array int int", "same", SLICED, .may_fail = true},
    {"array_contains", "array any", "boolean",
     "CASE WHEN list_contains($1, $2) OR list_count($1) = len($1) THEN list_contains($1, $2) END",
     .rule = member_rule},
    {"array_position", "array any", "bigint", BOTH("CAST(coalesce(list_position($1, $2), 0) AS BIGINT)"),
     .rule = member_rule},
    {"array_remove", "array any", NULL, BOTH("list_filter($1, lambda e: e IS DISTINCT FROM $2)"),
     .rule = member_rule},
    {"array_compact", "array", "same", "list_filter($1, lambda e: e IS NOT NULL)"},
    {"array_append", "array any", NULL, "CASE WHEN $1 IS NOT NULL THEN list_concat($1, [$2]) END",
     .rule = item_rule},
    {"array_prepend", "array any", NULL, "CASE WHEN $1 IS NOT NULL THEN list_concat([$2], $1) END",
     .rule = item_rule},
    {"array_insert", "array int any", NULL, INSERTED, .rule = item_rule, .may_fail = true},
    {"array_repeat", "any int", "same[]", "repeat([$1], CASE WHEN $2 < 0 THEN 0 ELSE $2 END)"},
    {"array_distinct", "array", "same", FIRSTS("$1", "[]::INTEGER[]", false), .rule = comparable_rule},
    {"array_union", "array array", NULL, BOTH(FIRSTS("list_concat($1, $2)", "[]::INTEGER[]", false)),
     .rule = sets_rule},
    {"array_intersect", "array array", NULL, FIRSTS("$1", "$2", true), .rule = sets_rule},
    {"array_except", "array array", NULL, FIRSTS("$1", "$2", false), .rule = sets_rule},
    {"arrays_overlap", "array array", "boolean",
     "CASE WHEN list_has_any($1, $2) OR len($1) * len($2) = 0 OR list_count($1) + list_count($2) = len($1) + "
     "len($2) "
     "THEN list_has_any($1, $2) END",
     .rule = sets_rule},
    {"arrays_zip", "array array...", .rule = zip_rule, .duckdb_for = zip_form},
    {"flatten", "array", "element", "CASE WHEN list_count($1) = len($1) THEN flatten($1) END",
     .rule = flatten_rule},
    {"array_join", "array string", "string", "weir_join($1, $2)", .rule = join_rule},
    {"array_join", "array string string", "string",
     "CASE WHEN $3 IS NOT NULL THEN weir_join(list_transform($1, lambda e: coalesce(e, $3)), $2) END",
     .rule = join_rule},
    {"array_max", "array", "element", .rule = comparable_rule, .duckdb_for = extreme_form},
    {"array_min", "array", "element", .rule = comparable_rule, .duckdb_for = extreme_form},
    {"sort_array", "array boolean!=true", "same", .rule = comparable_rule, .duckdb_for = sort_form},
    {"sequence", "I I", "T[]", "CAST(generate_series($1, $2, CASE WHEN $1 <= $2 THEN 1 ELSE -1 END) AS $T)"},
    {"sequence", "I I I", "T[]", "CAST(generate_series($1, $2, weir_sequence_step($1, $2, $3)) AS $T)",
     .may_fail = true},
    {"sequence", "moment moment", "same[]",
     STAMPS("CASE WHEN $1 <= $2 THEN 86400000000 ELSE -86400000000 END"), .rule = stamps_rule},
    {"sequence", "day day days", "same[]", STAMPS(CHECKED("$3")), .may_fail = true},
    {"sequence", "instant instant micros", "same[]", STAMPS(CHECKED("$3")), .rule = stamps_rule,
     .may_fail = true},
    {"sequence", "moment moment months", "same[]", BY_MONTHS, .rule = stamps_rule, .may_fail = true},
    {NULL},
};
