#include "sql/functions/families.h"

static bool is_numbered(const Expr *call)
{
    return g_str_has_prefix(call->function->name, "pos");
}

static bool explode_rule(Tree *tree, Expr *call, GError **error G_GNUC_UNUSED)
{
    const Type *type = argument(call, 0)->type;
    GPtrArray *fields = arena_list(tree->arena);
    if (is_numbered(call))
        g_ptr_array_add(fields, field_new(tree->arena, "pos", type_simple(TYPE_INT)));
    if (type->key)
        g_ptr_array_add(fields, field_new(tree->arena, "key", type->key));
    g_ptr_array_add(fields, field_new(tree->arena, type->key ? "value" : "col", type->element));
    call->type = type_struct(tree->arena, fields);
    return true;
}

static bool inline_rule(Tree *tree G_GNUC_UNUSED, Expr *call, GError **error)
{
    return call->type->kind == TYPE_STRUCT ||
           fail_at(error, call->position, "%s takes an array of structs", call->text);
}

static const char *inline_form(Tree *tree, const Expr *call)
{
    g_autoptr(GString) lists = g_string_new(NULL);
    for (guint i = 0; i < call->type->fields->len; i++)
        g_string_append_printf(lists, "%slist_transform($1, lambda e: struct_extract_at(e, %u))",
                               i ? ";" : "", i + 1);
    return arena_strdup(tree->arena, lists->str);
}

#define COLUMNS(takes, lists)                                                                                \
    takes, NULL, lists, FUNCTION_GENERATOR, .rule = explode_rule, .has_columns = true
#define ENTRIES "map_keys($1);map_values($1)"
#define POSITIONS(length) "CAST(range(" length "($1)::BIGINT) AS INTEGER[]);"
#define FIELDS                                                                                               \
    "array", "element", NULL, FUNCTION_GENERATOR, .rule = inline_rule, .duckdb_for = inline_form,            \
                                                  .has_columns = true

const Function generator_functions[] = {
    {"explode", "array", "element", "$1", FUNCTION_GENERATOR},
    {"explode", COLUMNS("map", ENTRIES)},
    {"explode_outer", "array", "element", "$1", FUNCTION_GENERATOR, .is_outer = true},
    {"explode_outer", COLUMNS("map", ENTRIES), .is_outer = true},
    {"posexplode", COLUMNS("array", POSITIONS("len") "$1")},
    {"posexplode", COLUMNS("map", POSITIONS("cardinality") ENTRIES)},
    {"posexplode_outer", COLUMNS("array", POSITIONS("len") "$1"), .is_outer = true},
    {"posexplode_outer", COLUMNS("map", POSITIONS("cardinality") ENTRIES), .is_outer = true},
    {"inline", FIELDS},
    {"inline_outer", FIELDS, .is_outer = true},
    {NULL},
};
