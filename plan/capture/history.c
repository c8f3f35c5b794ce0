#include "plan/capture/history.h"

#include "plan/shape.h"
#include "sql/analyse.h"

/* A column, or a field within one, that events set on its own. */
typedef struct {
    Expr *value;       /* for a struct with `fields`: true, or NULL if there is none */
    Expr *is_set;      /* by this event. A delete sets everything, to NULL. */
    GPtrArray *fields; /* Cell; NULL if it is set as a whole */
    const Type *type;
    guint number;
} Cell;

typedef struct {
    GPtrArray *all;       /* Cell, by number */
    GPtrArray *by_column; /* Cell for each of the table's columns; NULL where each event brings the value */
} Cells;

static bool is_bookkeeping(const Capture *capture, const Column *column)
{
    return column_position(capture->keys, column) >= 0 ||
           (capture->rules->spec->keeps_history &&
            (name_equal(column->name, CAPTURE_START) || name_equal(column->name, CAPTURE_END)));
}

static Cell *add_cell(const Capture *capture, Cells *cells, Expr *value, Expr *is_listed, bool ignores_nulls)
{
    Tree *tree = capture->tree;
    Cell *cell = ARENA_NEW(tree->arena, Cell);
    Expr *is_given =
        ignores_nulls ? expr_template(tree, "?1 AND ?2 IS NOT NULL", is_listed, value, NULL) : is_listed;
    *cell = (Cell){
        .value = value,
        .is_set = expr_template(tree, "?1 OR ?2", capture_is_kind(capture, EVENT_DELETE), is_given, NULL),
        .type = value->type,
        .number = cells->all->len};
    g_ptr_array_add(cells->all, cell);
    if (!ignores_nulls || value->type->kind != TYPE_STRUCT)
        return cell;
    cell->value = expr_template(tree, "if(?1 IS NULL, NULL, true)", value, NULL);
    cell->fields = arena_list(tree->arena);
    FOR_EACH (Field, field, value->type->fields)
        g_ptr_array_add(cell->fields,
                        add_cell(capture, cells,
                                 expr_template(tree, "?1[?2]", value, expr_string(tree, field->name), NULL),
                                 is_listed, true));
    return cell;
}

static Expr *is_listed(const Capture *capture, const Column *column)
{
    Tree *tree = capture->tree;
    if (!capture->rules->listed)
        return expr_template(tree, "true", NULL);
    g_autofree char *lower = g_utf8_strdown(column->name, -1);
    return expr_template(tree, "coalesce(contains(?1, ?2), true)", expr_column(tree, capture->rules->listed),
                         expr_string(tree, arena_printf(tree->arena, "\n%s\n", lower)), NULL);
}

static Cells find_cells(const Capture *capture)
{
    Tree *tree = capture->tree;
    const ChangeSpec *spec = capture->rules->spec;
    Cells cells = {arena_list(tree->arena), arena_list(tree->arena)};
    FOR_EACH (Column, column, capture->table_columns) {
        bool ignores_nulls = spec->ignores_nulls && selection_has(&spec->ignore_nulls_on, column->name);
        bool is_partial = (ignores_nulls || capture->rules->listed) && !is_bookkeeping(capture, column);
        g_ptr_array_add(cells.by_column, is_partial ? add_cell(capture, &cells, expr_column(tree, column),
                                                               is_listed(capture, column), ignores_nulls)
                                                    : NULL);
    }
    return cells;
}

/* `boxes` has, for each cell, its last value within a struct, which tells a NULL that was set from none. */
static Expr *assemble(Tree *tree, const Cell *cell, const GPtrArray *boxes)
{
    Expr *value = expr_template(tree, "?1['v']", expr_column(tree, boxes->pdata[cell->number]), NULL);
    if (!cell->fields)
        return value;
    GPtrArray *fields = arena_list(tree->arena);
    FOR_EACH (Cell, field, cell->fields)
        g_ptr_array_add(fields, assemble(tree, field, boxes));
    Expr *whole = expr_struct(tree, cell->type, fields);
    return expr_template(tree, "if(?1, ?2, NULL)", value, whole, NULL);
}

static Expr *last_so_far(Tree *tree, Expr *condition, Expr *value, Expr *number)
{
    return expr_template(tree,
                         "last(if(?1, ?2, NULL)) IGNORE NULLS OVER (ORDER BY ?3 ROWS UNBOUNDED PRECEDING)",
                         condition, value, number, NULL);
}

/* The history in which each event has the values that its key has after it. */
static Rel *filled(const Capture *capture, Rel *history, Expr *number)
{
    Tree *tree = capture->tree;
    Cells cells = find_cells(capture);
    if (!cells.all->len)
        return history;
    GPtrArray *calls = arena_list(tree->arena);
    FOR_EACH (Cell, cell, cells.all)
        g_ptr_array_add(calls,
                        last_so_far(tree, cell->is_set,
                                    expr_template(tree, "named_struct('v', ?1)", cell->value, NULL), number));
    Rel *boxed = capture_window(capture, history, calls);
    const GPtrArray *boxes = list_slice(tree, boxed->columns, history->columns->len, boxed->columns->len);
    GPtrArray *values = expr_columns(tree, history->columns);
    FOR_EACH (Cell, cell, cells.by_column)
        if (cell)
            values->pdata[column_position(history->columns, capture->table_columns->pdata[cell_index])] =
                assemble(tree, cell, boxes);
    return rel_relabel(tree, rel_project(tree, boxed, columns_like(tree, history->columns), values),
                       history->columns);
}

/* Adds the column of a window call to `*rows`, and returns it. */
static Column *add_window(const Capture *capture, Rel **rows, Expr *call)
{
    *rows = capture_window(capture, *rows, arena_list_of(capture->tree->arena, call, NULL));
    return rel_last_column(*rows);
}

static Expr *next(const Capture *capture, Rel **rows, Expr *value, Expr *number)
{
    Tree *tree = capture->tree;
    return expr_column(
        tree,
        add_window(capture, rows, expr_template(tree, "lead(?1) OVER (ORDER BY ?2)", value, number, NULL)));
}

/* Whether the event leaves its key otherwise than the one before it did. */
static Expr *makes_change(const Capture *capture, Rel **rows, Expr *number)
{
    Tree *tree = capture->tree;
    GPtrArray *compared = arena_list_of(tree->arena, capture->rules->kind, NULL);
    FOR_EACH (Column, column, capture->table_columns)
        if (!is_bookkeeping(capture, column) && selection_has(&capture->rules->spec->tracked, column->name))
            g_ptr_array_add(compared, column);
    GPtrArray *calls = arena_list(tree->arena), *same = arena_list(tree->arena);
    FOR_EACH (Column, column, compared)
        g_ptr_array_add(calls, expr_template(tree, "lag(?1) OVER (ORDER BY ?2)", expr_column(tree, column),
                                             number, NULL));
    guint first = (*rows)->columns->len;
    *rows = capture_window(capture, *rows, calls);
    FOR_EACH (Column, column, compared)
        g_ptr_array_add(same, expr_same(tree, column, (*rows)->columns->pdata[first + column_index], true));
    *rows = rel_extend(tree, *rows, "changes", expr_template(tree, "NOT ?1", expr_all(tree, same), NULL));
    return expr_column(tree, rel_last_column(*rows));
}

static guint position_named(const GPtrArray *columns, const char *name)
{
    guint position = 0;
    while (!name_equal(((Column *)columns->pdata[position])->name, name))
        position++;
    return position;
}

/* A run of events with the same tracked values is one version: its last event, from its first one's start. */
static Rel *versions(const Capture *capture, Rel *rows, Expr *number)
{
    Tree *tree = capture->tree;
    GPtrArray *columns = capture->table_columns, *values = expr_columns(tree, columns);
    Expr *sequence = expr_column(tree, capture->rules->sequence);
    Expr *wins_tie =
        expr_template(tree, "NOT (?1 <=> ?2)", sequence, next(capture, &rows, sequence, number), NULL);
    rows = rel_filter(tree, rows, wins_tie);

    Expr *changes = makes_change(capture, &rows, number);
    guint start = position_named(columns, CAPTURE_START), end = position_named(columns, CAPTURE_END);
    Expr *moment = values->pdata[start];
    values->pdata[start] =
        expr_column(tree, add_window(capture, &rows, last_so_far(tree, changes, moment, number)));
    values->pdata[end] =
        expr_cast(tree, next(capture, &rows, moment, number), ((Column *)columns->pdata[end])->type);
    Expr *ends_version =
        expr_template(tree, "?1 AND coalesce(?2, true)", capture_is_kind(capture, EVENT_UPSERT),
                      next(capture, &rows, changes, number), NULL);
    return rel_relabel(
        tree, rel_project(tree, rel_filter(tree, rows, ends_version), columns_like(tree, columns), values),
        columns);
}

Rel *history_rows(const Capture *capture, Rel *history)
{
    Tree *tree = capture->tree;
    Expr *number = expr_column(tree, rel_last_column(history));
    Rel *rows = filled(capture, history, number);
    if (capture->rules->spec->keeps_history)
        return versions(capture, rows, number);
    Expr *is_row = expr_template(tree, "?1 AND ?2 IS NULL", capture_is_kind(capture, EVENT_UPSERT),
                                 next(capture, &rows, number, number), NULL);
    return rel_select(tree, rel_filter(tree, rows, is_row), capture->table_columns);
}

Rel *history_judged(const Capture *capture, Rel *history)
{
    Tree *tree = capture->tree;
    Expr *number = expr_column(tree, rel_last_column(history));
    GPtrArray *calls = arena_list_of(tree->arena, expr_template(tree, "max(?1) OVER ()", number, NULL), NULL);
    Cells cells = find_cells(capture);
    FOR_EACH (Cell, cell, cells.all)
        g_ptr_array_add(calls, expr_template(tree, "max(if(?1, ?2, 0)) OVER ()", cell->is_set, number, NULL));
    Rel *with_last = capture_window(capture, history, calls);
    GPtrArray *superseded = arena_list(tree->arena);
    for (guint i = history->columns->len; i < with_last->columns->len; i++)
        g_ptr_array_add(superseded, expr_template(tree, "?1 <> ?2", number,
                                                  expr_column(tree, with_last->columns->pdata[i]), NULL));
    Rel *judged = rel_extend(tree, with_last, "matters",
                             expr_template(tree, "NOT ?1", expr_all(tree, superseded), NULL));
    return rel_select(tree, judged,
                      arena_concat(tree->arena, history->columns,
                                   arena_list_of(tree->arena, rel_last_column(judged), NULL)));
}
