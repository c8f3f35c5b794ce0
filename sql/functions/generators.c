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

static bool tuple_rule(Tree *tree, Expr *call, GError **error G_GNUC_UNUSED)
{
    GPtrArray *fields = arena_list(tree->arena);
    for (guint i = 0; i + 1 < call->args->len; i++)
        g_ptr_array_add(
            fields, field_new(tree->arena, arena_printf(tree->arena, "c%u", i), type_simple(TYPE_STRING)));
    call->type = type_struct(tree->arena, fields);
    return true;
}

static const char *tuple_form(Tree *tree, const Expr *call)
{
    g_autoptr(GString) lists = g_string_new(NULL);
    for (guint i = 2; i <= call->args->len; i++)
        g_string_append_printf(lists, "%s[weir_json_member($1, $%u)]", i > 2 ? ";" : "", i);
    return arena_strdup(tree->arena, lists->str);
}

static guint stack_rows(const Expr *call)
{
    return (guint)MAX(g_ascii_strtoll(literal_argument(call, 0), NULL, 10), 0);
}

/* The values fill the rows in turn. */
static bool stack_rule(Tree *tree, Expr *call, GError **error)
{
    guint rows = stack_rows(call), width = rows ? (call->args->len - 2) / rows + 1 : 0;
    GPtrArray *fields = arena_list(tree->arena);
    for (guint column = 0; column < width; column++) {
        const Type *type = type_simple(TYPE_NULL);
        for (guint i = column + 1; i < call->args->len; i += width) {
            const Type *own = argument(call, i)->type;
            if (type->kind != TYPE_NULL && own->kind != TYPE_NULL && !type_equal(type, own))
                return fail_at(error, call->position,
                               "stack cannot mix %s and %s in one column; cast them to one type",
                               type_name(tree->arena, type), type_name(tree->arena, own));
            type = own->kind == TYPE_NULL ? type : own;
        }
        type = unify_arguments(tree, call, column + 1, width, error);
        g_ptr_array_add(fields, field_new(tree->arena, arena_printf(tree->arena, "col%u", column), type));
    }
    call->type = type_struct(tree->arena, fields);
    return rows || fail_at(error, call->position, "stack takes a number of rows above zero");
}

static const char *stack_form(Tree *tree, const Expr *call)
{
    g_autoptr(GString) lists = g_string_new(NULL);
    for (guint column = 0, width = call->type->fields->len; column < width; column++) {
        g_string_append(lists, column ? ";list_resize([" : "list_resize([");
        for (guint i = column + 1; i < call->args->len; i += width)
            g_string_append_printf(lists, "%s$%u", i > width ? ", " : "", i + 1);
        g_string_append_printf(lists, "], %u)", stack_rows(call));
    }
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
    {"stack", "int! any any...", .kind = FUNCTION_GENERATOR, .rule = stack_rule, .duckdb_for = stack_form,
     .has_columns = true},
    {"json_tuple", "text text text...", .kind = FUNCTION_GENERATOR, .rule = tuple_rule,
     .duckdb_for = tuple_form, .has_columns = true},
    {NULL},
};
