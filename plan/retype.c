#include "plan/retype.h"

#include "plan/shape.h"
#include "sql/widen.h"

int *retype_match(Arena *arena, const Type *stored, const Type *columns)
{
    /* Each name leads to its first position, from 1, and each position to the next of that name. */
    g_autoptr(GHashTable) firsts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree guint *nexts = g_new0(guint, stored->fields->len + 1);
    for (guint place = stored->fields->len; place > 0; place--) {
        char *name = g_utf8_strdown(((Field *)stored->fields->pdata[place - 1])->name, -1);
        nexts[place] = GPOINTER_TO_UINT(g_hash_table_lookup(firsts, name));
        g_hash_table_insert(firsts, name, GUINT_TO_POINTER(place));
    }
    int *positions = arena_alloc(arena, columns->fields->len * sizeof *positions);
    FOR_EACH (Field, field, columns->fields) {
        char *name = g_utf8_strdown(field->name, -1);
        guint place = GPOINTER_TO_UINT(g_hash_table_lookup(firsts, name));
        g_hash_table_insert(firsts, name, GUINT_TO_POINTER(nexts[place]));
        positions[field_index] = (int)place - 1;
    }
    return positions;
}

Rel *retype_rows(Tree *tree, Rel *rows, GPtrArray *columns)
{
    const int *positions =
        retype_match(tree->arena, columns_to_schema(tree, rows->columns), columns_to_schema(tree, columns));
    GPtrArray *values = arena_list(tree->arena);
    FOR_EACH (Column, column, columns) {
        int position = positions[column_index];
        g_ptr_array_add(values, position < 0
                                    ? expr_literal(tree, column->type, NULL)
                                    : retype_value(tree, expr_column(tree, rows->columns->pdata[position]),
                                                   column->type));
    }
    return rel_project(tree, rows, columns, values);
}

static Expr *replace_column(Expr *expr, void *replacements)
{
    return expr->kind == EXPR_COLUMN ? g_hash_table_lookup(replacements, expr->column) : NULL;
}

void retype_flow(Tree *tree, Flow *flow, const Type *schema)
{
    const int *positions = retype_match(tree->arena, flow->schema, schema);
    g_autoptr(GHashTable) replacements = g_hash_table_new(NULL, NULL);
    GPtrArray *columns = arena_list(tree->arena);
    FOR_EACH (Field, field, schema->fields) {
        Column *own = positions[field_index] < 0 ? NULL : flow->query->columns->pdata[positions[field_index]];
        Column *column = own && type_equal(own->type, field->type) && g_str_equal(own->name, field->name)
                             ? own
                             : column_new(tree, field->name, field->type);
        if (own && column != own)
            g_hash_table_insert(replacements, own, retype_value(tree, expr_column(tree, column), own->type));
        g_ptr_array_add(columns, column);
    }
    bool only_moves = !g_hash_table_size(replacements) && columns->len == flow->query->columns->len;
    flow->query =
        only_moves ? rel_select(tree, flow->query, columns) : retype_rows(tree, flow->query, columns);
    flow->schema = schema;
    FOR_EACH (Expectation, expectation, flow->expectations)
        expectation->condition = expr_rewrite(tree, expectation->condition, replace_column, replacements);
}
