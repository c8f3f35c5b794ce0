/* The parts of a query that DuckDB and Spark spell alike. */
#include "sql/build.h"
#include "sql/function.h"
#include "sql/printer.h"
#include "sql/slim.h"

void print_expr(Printer *printer, const Expr *expr)
{
    printer->dialect->expr(printer, expr);
}

void print_condition(Printer *printer, const Expr *condition)
{
    printer->dialect->condition(printer, condition);
}

void print_columns(Printer *printer, const GPtrArray *columns)
{
    FOR_EACH (Column, column, columns)
        g_string_append_printf(printer->out, "%sc%d", column_index ? ", " : "", column->id);
    put(printer, list_length(columns) ? "" : "NULL");
}

void print_exprs(Printer *printer, const GPtrArray *exprs)
{
    FOR_EACH (Expr, expr, exprs) {
        put(printer, expr_index ? ", " : "");
        print_expr(printer, expr);
    }
}

void print_order(Printer *printer, const GPtrArray *order)
{
    FOR_EACH (SortKey, key, order) {
        put(printer, key_index ? ", " : " ORDER BY ");
        /* A bare literal would be taken for a column's number. */
        if (key->expr->kind == EXPR_LITERAL)
            put(printer, "(0 IS NULL)");
        else
            printer->dialect->sort_key(printer, key->expr);
        put(printer, key->descending ? " DESC" : "");
        put(printer, key->nulls_first ? " NULLS FIRST" : " NULLS LAST");
    }
}

static void print_bound(Printer *printer, FrameBound bound)
{
    static const char *const words[] = {"UNBOUNDED PRECEDING", " PRECEDING", "CURRENT ROW", " FOLLOWING",
                                        "UNBOUNDED FOLLOWING"};
    if (bound.offset)
        printer->dialect->frame_offset(printer, bound.offset);
    put(printer, words[bound.kind]);
}

void print_over(Printer *printer, const Expr *call)
{
    const Window *window = call->window;
    put(printer, list_length(window->partition) ? " OVER (PARTITION BY " : " OVER (");
    print_exprs(printer, window->partition);
    print_order(printer, window->order);
    bool whole =
        window->start.kind == BOUND_UNBOUNDED_PRECEDING && window->end.kind == BOUND_UNBOUNDED_FOLLOWING;
    bool framed = call->function->kind == FUNCTION_AGGREGATE || expr_calls(call, "nth_value");
    if (framed && (list_length(window->order) || (window->by_rows && !whole))) {
        put(printer, window->by_rows ? " ROWS BETWEEN " : " RANGE BETWEEN ");
        print_bound(printer, window->start);
        put(printer, " AND ");
        print_bound(printer, window->end);
    }
    put(printer, ")");
}

void print_subquery(Printer *printer, const Expr *expr)
{
    put(printer, expr->kind == EXPR_EXISTS ? "(EXISTS (" : "((");
    if (expr->kind == EXPR_IN_QUERY) {
        print_exprs(printer, expr->args);
        put(printer, ") IN (");
    }
    print_select(printer, expr->query);
    put(printer, "))");
}

static bool is_set_operation(const Rel *rel)
{
    return rel->kind == REL_UNION_ALL || rel->kind == REL_INTERSECT || rel->kind == REL_EXCEPT;
}

static bool is_part_of_leaf(const Printer *printer, const Rel *rel)
{
    if (!rel_only_picks(rel) || (rel->input->kind != REL_TABLE && rel->input->kind != REL_FILES) ||
        !printer->leaves->print_some)
        return false;
    /* A subquery may pick a column of the query around it. */
    FOR_EACH (Expr, expr, rel->exprs)
        if (!g_ptr_array_find(rel->input->columns, expr->column, NULL))
            return false;
    return true;
}

static bool print_leaf(Printer *printer, const Rel *rel)
{
    const LeafPrinter *leaves = printer->leaves;
    if (rel->kind != REL_PROJECT)
        return leaves->print(leaves->context, rel, printer->out, printer->error);
    GPtrArray *columns = arena_list(printer->tree->arena);
    FOR_EACH (Expr, expr, rel->exprs)
        g_ptr_array_add(columns, expr->column);
    return leaves->print_some(leaves->context, rel->input, columns, printer->out, printer->error);
}

/* Whether the node's own SQL gives its columns by position only. */
static bool is_positional(const Printer *printer, const Rel *rel)
{
    return rel->kind == REL_TABLE || rel->kind == REL_FILES || rel->kind == REL_VALUES ||
           is_set_operation(rel) || is_part_of_leaf(printer, rel);
}

static void print_positional(Printer *printer, const Rel *rel)
{
    if (rel->kind == REL_VALUES) {
        printer->dialect->values(printer, rel);
    } else if (is_set_operation(rel)) {
        put(printer, "(");
        print_positional(printer, rel->input);
        put(printer, rel->kind == REL_UNION_ALL   ? ") UNION"
                     : rel->kind == REL_INTERSECT ? ") INTERSECT"
                                                  : ") EXCEPT");
        put(printer, rel->kind == REL_UNION_ALL || rel->all ? " ALL (" : " (");
        print_positional(printer, rel->right);
        put(printer, ")");
    } else if (!is_positional(printer, rel)) {
        print_select(printer, rel);
    } else if (!printer->failed) {
        printer->failed = !print_leaf(printer, rel);
    }
}

/* An item of FROM in which the node's columns have their names. */
static void print_source(Printer *printer, const Rel *rel)
{
    static const char *const joins[] = {" JOIN ",      " LEFT JOIN ", " RIGHT JOIN ",
                                        " FULL JOIN ", " SEMI JOIN ", " ANTI JOIN "};
    if (rel->kind != REL_JOIN) {
        put(printer, "(");
        print_positional(printer, rel);
        put(printer, ")");
        if (!is_positional(printer, rel) || !list_length(rel->columns))
            return;
        g_string_append_printf(printer->out, " t%d(", ++printer->last_alias);
        print_columns(printer, rel->columns);
        put(printer, ")");
        return;
    }
    print_source(printer, rel->input);
    put(printer, joins[rel->join]);
    put(printer, rel->right->kind == REL_JOIN ? "(" : "");
    print_source(printer, rel->right);
    put(printer, rel->right->kind == REL_JOIN ? ") ON " : " ON ");
    if (rel->condition)
        print_condition(printer, rel->condition);
    else
        put(printer, "true");
}

void print_from_where(Printer *printer, const Rel *rel)
{
    put(printer, " FROM ");
    print_source(printer, rel->kind == REL_FILTER ? rel->input : rel);
    if (rel->kind != REL_FILTER)
        return;
    put(printer, " WHERE ");
    print_condition(printer, rel->condition);
}

/* `exprs` make the last of `rel`'s columns; the others pass through. */
static void print_items(Printer *printer, const Rel *rel, const GPtrArray *exprs)
{
    guint passing = list_length(rel->columns) - list_length(exprs);
    FOR_EACH (Column, column, rel->columns) {
        const Expr *expr = column_index < passing ? NULL : exprs->pdata[column_index - passing];
        put(printer, column_index ? ", " : "");
        if (expr && (expr->kind != EXPR_COLUMN || expr->column->id != column->id)) {
            print_expr(printer, expr);
            put(printer, " AS ");
        }
        g_string_append_printf(printer->out, "c%d", column->id);
    }
    if (!list_length(rel->columns))
        put(printer, rel->kind == REL_AGGREGATE ? "count(*)" : "NULL");
}

static void print_ordering(Printer *printer, const Rel *sort)
{
    print_order(printer, sort->order);
    if (sort->limit) {
        put(printer, " LIMIT ");
        print_expr(printer, sort->limit);
    }
    if (sort->offset) {
        put(printer, " OFFSET ");
        print_expr(printer, sort->offset);
    }
}

void print_select(Printer *printer, const Rel *rel)
{
    put(printer, "SELECT ");
    if (rel->kind == REL_GENERATE) {
        printer->dialect->generate(printer, rel);
        return;
    }
    print_items(printer, rel,
                is_positional(printer, rel) ? NULL
                                            : arena_concat(printer->tree->arena, rel->keys, rel->exprs));
    bool is_own_source = is_positional(printer, rel) || rel->kind == REL_JOIN || rel->kind == REL_FILTER;
    print_from_where(printer, is_own_source ? rel : rel->input);
    for (guint i = 0; i < list_length(rel->keys); i++)
        g_string_append_printf(printer->out, "%s%u", i ? ", " : " GROUP BY ", i + 1);
    if (rel->kind == REL_SORT)
        print_ordering(printer, rel);
}

/* `rel` with a column for each of `order`'s keys, which then refer to those. */
static Rel *keep_keys(Tree *tree, const Rel *rel, GPtrArray **order)
{
    Rel *copy = rel_copy(tree, rel);
    copy->columns = arena_concat(tree->arena, rel->columns, NULL);
    copy->exprs = arena_concat(tree->arena, rel->exprs, NULL);
    GPtrArray *kept = arena_list(tree->arena);
    FOR_EACH (SortKey, key, *order) {
        Column *column =
            key->expr->kind == EXPR_COLUMN ? key->expr->column : column_new(tree, "order", key->expr->type);
        if (!g_ptr_array_find(copy->columns, column, NULL)) {
            g_ptr_array_add(copy->columns, column);
            g_ptr_array_add(copy->exprs, key->expr);
        }
        SortKey *on_column = ARENA_NEW(tree->arena, SortKey);
        *on_column = (SortKey){expr_column(tree, column), key->descending, key->nulls_first};
        g_ptr_array_add(kept, on_column);
    }
    *order = kept;
    return copy;
}

/* A subquery's order means nothing in SQL. If a sort lies under `rel`'s projections, filters and limits, this
 * returns `rel` with the sort's keys among its columns, and sets `order`; otherwise NULL. */
static Rel *lift_order(Tree *tree, const Rel *rel, GPtrArray **order)
{
    if (rel->kind == REL_SORT && list_length(rel->order)) {
        *order = rel->order;
        return rel->limit || rel->offset ? rel_copy(tree, rel) : rel->input;
    }
    bool keeps_order = rel->kind == REL_PROJECT || rel->kind == REL_FILTER || rel->kind == REL_SORT;
    Rel *input = keeps_order ? lift_order(tree, rel->input, order) : NULL;
    if (!input)
        return NULL;
    Rel *copy = rel->kind == REL_PROJECT ? keep_keys(tree, rel, order) : rel_copy(tree, rel);
    copy->input = input;
    copy->columns = rel->kind == REL_PROJECT ? copy->columns : input->columns;
    copy->order = rel->kind == REL_SORT ? *order : NULL;
    return copy;
}

bool print_query(Printer *printer, const Rel *rel)
{
    GPtrArray *order = NULL;
    Rel *unordered =
        rel->kind == REL_SORT && list_length(rel->order) ? NULL : lift_order(printer->tree, rel, &order);
    print_select(printer,
                 unordered ? &(Rel){REL_SORT, .columns = rel->columns, unordered, .order = order} : rel);
    return !printer->failed;
}
