#include "pipeline/column_list.h"

#include "pipeline/storable.h"
#include "sql/analyse.h"
#include "sql/build.h"

static bool check_distinct(Tree *tree, const Statement *statement, const Rel *query, GError **error)
{
    return storable_check_names(columns_to_schema(tree, query->columns), statement->name_position, error);
}

static Rel *rename_by_position(Tree *tree, const Statement *statement, Rel *query, GError **error)
{
    if (statement->columns->len != query->columns->len) {
        fail_at(error, statement->name_position, "the list names %u columns, but the query gives %u",
                statement->columns->len, query->columns->len);
        return NULL;
    }
    GPtrArray *columns = arena_list(tree->arena);
    FOR_EACH (ColumnDefinition, definition, statement->columns) {
        const Column *given = query->columns->pdata[definition_index];
        g_ptr_array_add(columns, column_new(tree, definition->name, given->type));
    }
    return rel_project(tree, query, columns, expr_columns(tree, query->columns));
}

static Expr *declared_value(Tree *tree, const Statement *statement, const ColumnDefinition *definition,
                            const Rel *query, GError **error)
{
    FOR_EACH (Column, column, query->columns)
        if (name_equal(column->name, definition->name))
            return analyse_assignment(tree, expr_column(tree, column), definition->type, definition->position,
                                      error);
    if (!definition->not_null && statement->kind == STATEMENT_STREAMING_TABLE)
        return expr_literal(tree, definition->type, NULL);
    fail_at(error, definition->position, "the query gives no column `%s`", definition->name);
    return NULL;
}

static bool is_listed(const Statement *statement, const char *name)
{
    FOR_EACH (ColumnDefinition, definition, statement->columns)
        if (name_equal(definition->name, name))
            return true;
    return false;
}

static Rel *match_by_name(Tree *tree, const Statement *statement, Rel *query, GError **error)
{
    if (!check_distinct(tree, statement, query, error))
        return NULL;
    FOR_EACH (Column, column, query->columns)
        if (!is_listed(statement, column->name)) {
            fail_at(error, statement->name_position, "the query gives the column `%s`, which the list lacks",
                    column->name);
            return NULL;
        }
    GPtrArray *columns = arena_list(tree->arena), *values = arena_list(tree->arena);
    FOR_EACH (ColumnDefinition, definition, statement->columns) {
        Expr *value = declared_value(tree, statement, definition, query, error);
        if (!value)
            return NULL;
        g_ptr_array_add(values, value);
        g_ptr_array_add(columns, column_new(tree, definition->name, definition->type));
    }
    return rel_project(tree, query, columns, values);
}

static const Type *field_type(const Type *type, const char *name)
{
    if (type->kind == TYPE_STRUCT)
        FOR_EACH (Field, field, type->fields)
            if (name_equal(field->name, name))
                return field->type;
    return NULL;
}

static bool check_layout(Tree *tree, const Statement *statement, const Rel *table, GError **error)
{
    const Type *schema = statement->layout ? columns_to_schema(tree, table->columns) : NULL;
    FOR_EACH (LayoutColumn, column, statement->layout) {
        const Type *type = schema;
        FOR_EACH (const char, name, column->path) {
            type = field_type(type, name);
            if (!type)
                return fail_at(error, column->position, "the table has no %s `%s` to partition or cluster by",
                               name_index ? "field" : "column", name);
        }
    }
    return true;
}

static Rel *apply_list(Tree *tree, const Statement *statement, Rel *query, GError **error)
{
    if (!list_length(statement->columns))
        return check_distinct(tree, statement, query, error) ? query : NULL;
    const ColumnDefinition *first = statement->columns->pdata[0];
    return (first->type ? match_by_name : rename_by_position)(tree, statement, query, error);
}

Rel *column_list_apply(Tree *tree, const Statement *statement, Rel *query, GError **error)
{
    Rel *table = apply_list(tree, statement, query, error);
    return table && check_layout(tree, statement, table, error) ? table : NULL;
}
