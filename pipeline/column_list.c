#include "pipeline/column_list.h"

#include "pipeline/change_capture.h"
#include "pipeline/shared_columns.h"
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

typedef struct {
    Tree *tree;
    const Statement *statement;
    const Rel *query;
    GPtrArray *numberings;
    GError **error;
} Match;

static Expr *store_value(const Match *match, const ColumnDefinition *definition, Expr *value)
{
    return value ? column_assign(match->tree, value, definition->type, definition->position, match->error)
                 : NULL;
}

static Expr *missing_value(const Match *match, const ColumnDefinition *definition)
{
    Tree *tree = match->tree;
    if (definition->default_value)
        return store_value(match, definition,
                           analyse_row_value(tree, definition->default_value, arena_list(tree->arena),
                                             "DEFAULT", match->error));
    if (definition->identity && !match->numberings) {
        fail_at(match->error, definition->position, "a view cannot have an identity column");
        return NULL;
    }
    if (definition->identity) {
        Numbering *numbering = ARENA_NEW(tree->arena, Numbering);
        *numbering = (Numbering){definition->name, definition->identity};
        g_ptr_array_add(match->numberings, numbering);
    }
    if (definition->identity || definition->generated ||
        (!definition->not_null && match->statement->kind == STATEMENT_STREAMING_TABLE))
        return expr_literal(tree, definition->type, NULL);
    fail_at(match->error, definition->position, "the query gives no column `%s`", definition->name);
    return NULL;
}

static Expr *declared_value(const Match *match, const ColumnDefinition *definition)
{
    Column *given = column_named(match->query->columns, definition->name);
    if (!given)
        return missing_value(match, definition);
    if (definition->generated || (definition->identity && !definition->identity->by_default)) {
        fail_at(match->error, definition->position, "`%s` is GENERATED ALWAYS, so leave it out of the query",
                definition->name);
        return NULL;
    }
    return store_value(match, definition, expr_column(match->tree, given));
}

static bool is_numbered(const Expr *expr, void *numberings)
{
    FOR_EACH (Numbering, numbering, (GPtrArray *)numberings)
        if (expr->kind == EXPR_COLUMN && name_equal(expr->column->name, numbering->name))
            return true;
    return false;
}

bool column_list_check_unnumbered(Expr *expr, const GPtrArray *numberings, Position position, GError **error)
{
    const Expr *found = expr_find(expr, is_numbered, (GPtrArray *)numberings);
    return !found ||
           fail_at(error, position, "this cannot use `%s`, which is numbered only as rows are stored",
                   found->column->name);
}

/* A generated column reads the values that the other columns store. */
static Rel *add_generated(const Match *match, Rel *rows)
{
    Tree *tree = match->tree;
    GPtrArray *plain = arena_list(tree->arena);
    FOR_EACH (ColumnDefinition, definition, match->statement->columns)
        if (!definition->generated)
            g_ptr_array_add(plain, rows->columns->pdata[definition_index]);
    if (plain->len == rows->columns->len)
        return rows;
    GPtrArray *columns = arena_concat(tree->arena, rows->columns, NULL),
              *values = expr_columns(tree, columns);
    FOR_EACH (ColumnDefinition, definition, match->statement->columns) {
        if (!definition->generated)
            continue;
        Expr *value = store_value(
            match, definition,
            analyse_row_value(tree, definition->generated, plain, "GENERATED ALWAYS AS", match->error));
        if (!value ||
            !column_list_check_unnumbered(value, match->numberings, definition->position, match->error))
            return NULL;
        values->pdata[definition_index] = value;
        columns->pdata[definition_index] = column_new(tree, definition->name, definition->type);
    }
    return rel_project(tree, rows, columns, values);
}

static Rel *match_by_name(const Match *match, Rel *query)
{
    Tree *tree = match->tree;
    GPtrArray *columns = arena_list(tree->arena), *values = arena_list(tree->arena);
    FOR_EACH (ColumnDefinition, definition, match->statement->columns)
        g_ptr_array_add(columns, column_new(tree, definition->name, definition->type));
    FOR_EACH (Column, column, query->columns)
        if (!column_named(columns, column->name)) {
            fail_at(match->error, match->statement->name_position,
                    "the query gives the column `%s`, which the list lacks%s", column->name,
                    name_equal(column->name, CAPTURE_START) || name_equal(column->name, CAPTURE_END)
                        ? ": SCD TYPE 2 adds " CAPTURE_START " and " CAPTURE_END ", of the sequence's type"
                        : "");
            return NULL;
        }
    FOR_EACH (ColumnDefinition, definition, match->statement->columns) {
        Expr *value = declared_value(match, definition);
        if (!value)
            return NULL;
        g_ptr_array_add(values, value);
    }
    return add_generated(match, rel_project(tree, query, columns, values));
}

bool column_list_has_types(const Statement *statement)
{
    return statement->columns->len && ((ColumnDefinition *)statement->columns->pdata[0])->type;
}

Rel *column_list_apply(Tree *tree, const Statement *statement, Rel *query, GPtrArray *numberings,
                       GError **error)
{
    if (statement->columns->len && !column_list_has_types(statement))
        return rename_by_position(tree, statement, query, error);
    if (!check_distinct(tree, statement, query, error))
        return NULL;
    return statement->columns->len ? match_by_name(&(Match){tree, statement, query, numberings, error}, query)
                                   : query;
}

Rel *column_list_number(Tree *tree, Rel *rows, const GPtrArray *numberings, int64_t rows_before)
{
    if (!list_length(numberings))
        return rows;
    Expr *count =
        expr_template(tree, "count(*) OVER (ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW)", NULL);
    Column *number = column_new(tree, "number", count->type);
    Rel *counted = rel_window(tree, rows, arena_list_of(tree->arena, number, NULL),
                              arena_list_of(tree->arena, count, NULL));
    GPtrArray *columns = arena_concat(tree->arena, rows->columns, NULL),
              *values = expr_columns(tree, columns);
    FOR_EACH (Numbering, numbering, numberings) {
        guint position = 0;
        g_ptr_array_find(columns, column_named(columns, numbering->name), &position);
        columns->pdata[position] = column_new(tree, numbering->name, type_simple(TYPE_BIGINT));
        const char *value = arena_printf(
            tree->arena, "%" G_GINT64_FORMAT "L + (?1 + (%" G_GINT64_FORMAT "L)) * (%" G_GINT64_FORMAT "L)",
            numbering->identity->start, rows_before - 1, numbering->identity->step);
        values->pdata[position] = expr_template(tree, value, expr_column(tree, number), NULL);
    }
    return rel_project(tree, counted, columns, values);
}

static const Type *field_type(const Type *type, const char *name)
{
    if (type->kind == TYPE_STRUCT)
        FOR_EACH (Field, field, type->fields)
            if (name_equal(field->name, name))
                return field->type;
    return NULL;
}

static bool check_paths(const GPtrArray *columns, const Type *schema, const char *purpose, GError **error)
{
    FOR_EACH (LayoutColumn, column, columns) {
        const Type *type = schema;
        FOR_EACH (const char, name, column->path) {
            type = field_type(type, name);
            if (!type)
                return fail_at(error, column->position, "the table has no %s `%s` %s",
                               name_index ? "field" : "column", name, purpose);
        }
    }
    return true;
}

bool column_list_check_references(const Statement *statement, const Type *schema, GError **error)
{
    return check_paths(statement->layout, schema, "to partition or cluster by", error) &&
           check_paths(statement->key_columns, schema, "for this key", error);
}
