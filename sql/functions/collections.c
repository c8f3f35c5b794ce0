#include "sql/cast_duckdb.h"
#include "sql/functions/families.h"
#include "sql/syntax.h"

/* A struct of two copies of a struct doubles in size, so a short query could make one without end. */
static bool fits_in(const Type *type, int *fields_left)
{
    FOR_EACH (Field, field, type->fields)
        if (--*fields_left < 0 || !fits_in(field->type, fields_left))
            return false;
    return (!type->key || fits_in(type->key, fields_left)) &&
           (!type->element || fits_in(type->element, fields_left));
}

static bool struct_rule(Tree *tree, Expr *call, GError **error)
{
    GPtrArray *fields = arena_list(tree->arena);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < call->args->len; i += 2) {
        const char *name = literal_argument(call, i);
        if (!name || !*name || argument(call, i)->type->kind != TYPE_STRING || i + 1 == call->args->len)
            return fail_at(error, call->position, "%s takes pairs of a literal name and a value", call->text);
        if (!g_hash_table_add(seen, g_utf8_strdown(name, -1)))
            return fail_at(error, call->position, "a struct with two fields called %s is not supported",
                           name);
        g_ptr_array_add(fields, field_new(tree->arena, name, argument(call, i + 1)->type));
    }
    call->type = type_struct(tree->arena, fields);
    call->function = function_find("named_struct");
    return fits_in(call->type, &(int){MAX_FIELDS}) ||
           fail_at(error, call->position, "a struct may have at most %d fields, with those nested in it",
                   MAX_FIELDS);
}

static const char *struct_form(Tree *tree, const Expr *call)
{
    g_autoptr(GString) fields = g_string_new(NULL);
    FOR_EACH (Field, field, call->type->fields)
        g_string_append_printf(fields, "%s%s := $%u", field_index ? ", " : "",
                               form_name(tree->arena, field->name), 2 * field_index + 2);
    return arena_printf(tree->arena, "struct_pack(%s)", fields->str);
}

static bool map_rule(Tree *tree, Expr *call, GError **error)
{
    if (call->args->len % 2)
        return fail_at(error, call->position, "map takes pairs of a key and a value");
    const Type *key = unify_arguments(tree, call, 0, 2, error);
    const Type *value = key ? unify_arguments(tree, call, 1, 2, error) : NULL;
    call->type = type_map(tree->arena, key, value);
    return value && (type_is_ordered(key) || fail_at(error, call->position, "a map's key cannot hold a map"));
}

static const char *map_form(Tree *tree, const Expr *call)
{
    g_autoptr(GString) keys = g_string_new(NULL);
    g_autoptr(GString) values = g_string_new(NULL);
    for (guint i = 0; i < call->args->len; i++)
        g_string_append_printf(i % 2 ? values : keys, "%s$%u", i > 1 ? ", " : "", i + 1);
    return arena_printf(tree->arena, "CAST(map([%s], [%s]) AS $T)", keys->str, values->str);
}

static const Type *struct_within(const Type *type)
{
    return type->kind == TYPE_ARRAY ? type->element : type;
}

static const Field *find_field(const Expr *call, guint *number)
{
    FOR_EACH (Field, field, struct_within(argument(call, 0)->type)->fields)
        if (name_equal(field->name, literal_argument(call, 1))) {
            *number = field_index + 1;
            return field;
        }
    return NULL;
}

static bool field_rule(Tree *tree, Expr *call, GError **error)
{
    const Type *type = argument(call, 0)->type;
    guint number = 0;
    const Field *field = find_field(call, &number);
    if (field) {
        call->type = type->kind == TYPE_ARRAY ? type_array(tree->arena, field->type) : field->type;
        return true;
    }
    GPtrArray *names = arena_list(tree->arena);
    FOR_EACH (Field, other, struct_within(type)->fields)
        g_ptr_array_add(names, (char *)other->name);
    return fail_at(error, call->position, "%s has no field %s%s", type_name(tree->arena, type),
                   literal_argument(call, 1), spelling_hint(tree->arena, literal_argument(call, 1), names));
}

static const char *field_form(Tree *tree, const Expr *call)
{
    guint number = 0;
    const Field *field = find_field(call, &number);
    if (argument(call, 0)->type->kind == TYPE_ARRAY)
        return arena_printf(tree->arena, "list_transform($1, lambda e: struct_extract_at(e, %u))", number);
    return arena_printf(tree->arena, "struct_extract($1, %s)", form_string(tree->arena, field->name));
}

static bool key_rule(Tree *tree, Expr *call, GError **error)
{
    const Type *key = argument(call, 0)->type->key, *given = argument(call, 1)->type;
    const Type *wider = type_wider(tree->arena, key, given);
    if (!wider || !type_equal(wider, key))
        return fail_at(error, call->position, "the map's keys are %s, not %s", type_name(tree->arena, key),
                       type_name(tree->arena, given));
    call->args->pdata[1] = coerce(tree, argument(call, 1), key);
    return true;
}

static bool member_rule(Tree *tree, Expr *call, GError **error)
{
    const Type *element = argument(call, 0)->type->element, *given = argument(call, 1)->type;
    const Type *wider = type_wider(tree->arena, element, given);
    if (!wider || !type_is_ordered(wider) || given->kind == TYPE_NULL ||
        (element->kind == TYPE_STRING) != (given->kind == TYPE_STRING))
        return fail_at(error, call->position, "%s cannot look for %s among %s", call->text,
                       type_name(tree->arena, given), type_name(tree->arena, element));
    call->args->pdata[0] = coerce(tree, argument(call, 0), type_array(tree->arena, wider));
    call->args->pdata[1] = coerce(tree, argument(call, 1), wider);
    return true;
}

static bool flat_rule(Tree *tree, Expr *call, GError **error)
{
    const Type *type = argument(call, 0)->type;
    return !type_is_nested(type->element) || fail_at(error, call->position, "%s of %s is not supported",
                                                     call->text, type_name(tree->arena, type));
}

static const char *sort_form(Tree *tree G_GNUC_UNUSED, const Expr *call)
{
    return g_str_equal(literal_argument(call, 1), "true") ? "list_sort($1, 'ASC', 'NULLS FIRST')"
                                                          : "list_sort($1, 'DESC', 'NULLS LAST')";
}

static bool join_rule(Tree *tree, Expr *call, GError **error)
{
    call->args->pdata[0] = coerce(tree, argument(call, 0), type_array(tree->arena, call->type));
    return flat_rule(tree, call, error);
}

#define MAP_VALUE "map any", "element", "map_extract_value($1, $2)", .rule = key_rule

const Function collection_functions[] = {
    {".", "struct string!", .rule = field_rule, .duckdb_for = field_form, .shown = "$1.$2",
     .is_syntax = true},
    {".", "array string!", .rule = field_rule, .duckdb_for = field_form, .shown = "$1.$2", .is_syntax = true},
    {".", MAP_VALUE, .shown = "$1[$2]", .is_syntax = true},
    {"[]", "array integer", "element", "list_extract($1, weir_index($2, len($1), 0))", .shown = "$1[$2]",
     .is_syntax = true, .may_fail = true},
    {"[]", "struct string!", .rule = field_rule, .duckdb_for = field_form, .shown = "$1.$2",
     .is_syntax = true},
    {"[]", MAP_VALUE, .shown = "$1[$2]", .is_syntax = true},
    {"named_struct", "any any any...", .rule = struct_rule, .duckdb_for = struct_form},
    {"struct", "any any...", .rule = struct_rule},
    {"array", "T...", "T[]", "CAST([$*] AS $T)"},
    {"map", "any...", .rule = map_rule, .duckdb_for = map_form, .may_fail = true},
    {"size", "array", "int", "CAST(len($1) AS INTEGER)", .also = "cardinality"},
    {"size", "map", "int", "CAST(cardinality($1) AS INTEGER)"},
    {"array_size", "array", "int", "CAST(len($1) AS INTEGER)"},
    {"element_at", "array int", "element", "list_extract($1, weir_index($2, len($1), 1))", .may_fail = true},
    {"element_at", MAP_VALUE},
    {"try_element_at", "array int", "element",
     "list_extract($1, weir_index($2, CASE WHEN $1 IS NOT NULL THEN 2147483648 END, 1))", .may_fail = true},
    {"try_element_at", MAP_VALUE},
    {"get", "array int", "element", "CASE WHEN $2 >= 0 THEN list_extract($1, CAST($2 AS BIGINT) + 1) END"},
    {"array_contains", "array any", "boolean",
     "CASE WHEN list_contains($1, $2) OR list_count($1) = len($1) THEN list_contains($1, $2) END",
     .rule = member_rule},
    {"array_join", "array string", "string", "weir_join($1, $2)", .rule = join_rule},
    {"array_join", "array string string", "string",
     "CASE WHEN $3 IS NOT NULL THEN weir_join(list_transform($1, lambda e: coalesce(e, $3)), $2) END",
     .rule = join_rule},
    {"array_max", "array", "element", "list_max($1)", .rule = flat_rule},
    {"array_min", "array", "element", "list_min($1)", .rule = flat_rule},
    {"array_distinct", "array", "same", "list_filter($1, lambda e, i: list_position($1, e) = i)",
     .rule = flat_rule},
    {"sort_array", "array boolean!=true", "same", .rule = flat_rule, .duckdb_for = sort_form},
    {"sequence", "I I", "T[]", "CAST(generate_series($1, $2, CASE WHEN $1 <= $2 THEN 1 ELSE -1 END) AS $T)"},
    {"sequence", "I I I", "T[]", "CAST(generate_series($1, $2, weir_sequence_step($1, $2, $3)) AS $T)",
     .may_fail = true},
    {"map_keys", "map", "key[]", "map_keys($1)"},
    {"map_values", "map", "element[]", "map_values($1)"},
    {NULL},
};
