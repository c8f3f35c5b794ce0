#include "pipeline/shared_columns.h"

#include "sql/analyse.h"
#include "sql/build.h"
#include "sql/coerce.h"
#include "sql/widen.h"

Column *column_named(const GPtrArray *columns, const char *name)
{
    FOR_EACH (Column, column, columns)
        if (name_equal(column->name, name))
            return column;
    return NULL;
}

/* Casts match the fields of structs by position. */
static bool fields_line_up(const Type *from, const Type *to)
{
    if (from->kind != to->kind)
        return true;
    if (from->kind != TYPE_STRUCT)
        return (!from->element || fields_line_up(from->element, to->element)) &&
               (!from->key || fields_line_up(from->key, to->key));
    FOR_EACH (Field, field, from->fields) {
        const Field *other = field_index < to->fields->len ? to->fields->pdata[field_index] : NULL;
        if (!other || !name_equal(field->name, other->name) || !fields_line_up(field->type, other->type))
            return false;
    }
    return true;
}

Expr *column_assign(Tree *tree, Expr *value, const Type *type, Position position, GError **error)
{
    if (fields_line_up(value->type, type))
        return analyse_assignment(tree, value, type, position, error);
    fail_at(error, position, "a value of type %s cannot be stored as %s: the fields differ in name or order",
            type_name(tree->arena, value->type), type_name(tree->arena, type));
    return NULL;
}

/* Numbers and times are not made text, nor text numbers, to make two flows agree. */
static const Type *common_type(Arena *arena, const Type *a, const Type *b)
{
    const Type *widened = type_widen(arena, a, b);
    if (widened)
        return widened;
    const Type *wider = fields_line_up(a, b) ? type_wider(arena, a, b) : NULL;
    return wider && type_assignable(a, wider) && type_assignable(b, wider) ? wider : NULL;
}

const Type *shared_columns_add(Tree *tree, const Type *shared, const Rel *query, Position position,
                               GError **error)
{
    GPtrArray *columns = shared ? columns_from_schema(tree, shared) : arena_list(tree->arena);
    FOR_EACH (Column, own, query->columns) {
        Column *column = column_named(columns, own->name);
        const Type *type = column ? common_type(tree->arena, column->type, own->type) : own->type;
        if (!type) {
            fail_at(error, position,
                    "this flow gives `%s` as %s, but another flow of the table as %s: CAST one of them",
                    own->name, type_name(tree->arena, own->type), type_name(tree->arena, column->type));
            return NULL;
        }
        if (column)
            column->type = type;
        else
            g_ptr_array_add(columns, column_new(tree, own->name, type));
    }
    return columns_to_schema(tree, columns);
}

Rel *shared_columns_fill(Tree *tree, const Type *schema, Rel *query)
{
    GPtrArray *columns = columns_from_schema(tree, schema), *values = arena_list(tree->arena);
    FOR_EACH (Column, column, columns) {
        Column *own = column_named(query->columns, column->name);
        g_ptr_array_add(values, own ? retype_value(tree, expr_column(tree, own), column->type)
                                    : expr_literal(tree, column->type, NULL));
    }
    return rel_project(tree, query, columns, values);
}
