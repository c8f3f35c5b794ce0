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

static bool set_map_type(Tree *tree, Expr *call, const Type *key, const Type *value, GError **error)
{
    call->type = type_map(tree->arena, key, value);
    return type_is_ordered(key) || fail_at(error, call->position, "a map's key cannot hold a map");
}

static bool map_rule(Tree *tree, Expr *call, GError **error)
{
    if (call->args->len % 2)
        return fail_at(error, call->position, "map takes pairs of a key and a value");
    const Type *key = unify_arguments(tree, call, 0, 2, error);
    const Type *value = key ? unify_arguments(tree, call, 1, 2, error) : NULL;
    return value && set_map_type(tree, call, key, value, error);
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

static bool from_arrays_rule(Tree *tree, Expr *call, GError **error)
{
    return set_map_type(tree, call, argument(call, 0)->type->element, argument(call, 1)->type->element,
                        error);
}

static bool from_entries_rule(Tree *tree, Expr *call, GError **error)
{
    const GPtrArray *fields = argument(call, 0)->type->element->fields;
    if (list_length(fields) != 2)
        return fail_at(error, call->position, "map_from_entries takes an array of structs with two fields");
    return set_map_type(tree, call, ((Field *)fields->pdata[0])->type, ((Field *)fields->pdata[1])->type,
                        error);
}

static bool entries_rule(Tree *tree, Expr *call, GError **error G_GNUC_UNUSED)
{
    Arena *arena = tree->arena;
    const Type *map = argument(call, 0)->type;
    call->type =
        type_array(arena, type_struct(arena, arena_list_of(arena, field_new(arena, "key", map->key),
                                                           field_new(arena, "value", map->element), NULL)));
    return true;
}

/* DuckDB's own map_concat lets the last of two equal keys win, where Spark fails. */
static const char *concat_form(Tree *tree, const Expr *call)
{
    return arena_printf(tree->arena, "CASE WHEN %s THEN map_from_entries(list_concat(%s)) END",
                        form_for_each(tree->arena, call, "$1 IS NOT NULL", " AND "),
                        form_for_each(tree->arena, call, "map_entries($1)", ", "));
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
    {"map", "any...", .rule = map_rule, .duckdb_for = map_form, .may_fail = true},
    {"size", "array", "int", "CAST(len($1) AS INTEGER)", .also = "cardinality"},
    {"size", "map", "int", "CAST(cardinality($1) AS INTEGER)"},
    {"element_at", "array int", "element", "list_extract($1, weir_index($2, len($1), 1))", .may_fail = true},
    {"element_at", MAP_VALUE},
    {"try_element_at", "array int", "element",
     "list_extract($1, weir_index($2, CASE WHEN $1 IS NOT NULL THEN 2147483648 END, 1))", .may_fail = true},
    {"try_element_at", MAP_VALUE},
    {"map_contains_key", "map any", "boolean", "map_contains($1, $2)", .rule = key_rule},
    {"map_concat", "map map...", .rule = unify_rule, .duckdb_for = concat_form, .may_fail = true},
    {"map_from_arrays", "array array", NULL, "map($1, $2)", .rule = from_arrays_rule, .may_fail = true},
    {"map_from_entries", "array", NULL, "CASE WHEN list_count($1) = len($1) THEN map_from_entries($1) END",
     .rule = from_entries_rule, .may_fail = true},
    {"map_entries", "map", NULL, "map_entries($1)", .rule = entries_rule},
    {"map_keys", "map", "key[]", "map_keys($1)"},
    {"map_values", "map", "element[]", "map_values($1)"},
    {NULL},
};
