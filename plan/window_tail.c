#include "plan/window_tail.h"

#include "plan/narrow.h"
#include "plan/shape.h"
#include "sql/analyse.h"
#include "sql/function.h"

enum { LOOKS_AHEAD = -2, ALL_ROWS = -1, MAX_ROWS_BACK = 10000 };

/* LOOKS_AHEAD unless it is a plain count of rows. */
static int64_t offset_rows(const Expr *offset)
{
    while (offset->kind == EXPR_CAST)
        offset = offset->args->pdata[0];
    int64_t rows = LOOKS_AHEAD;
    if (offset->kind == EXPR_LITERAL && offset->text)
        (void)g_ascii_string_to_signed(offset->text, 10, 0, INT64_MAX, &rows, NULL);
    return rows > MAX_ROWS_BACK ? ALL_ROWS : rows;
}

static int64_t rows_back(const Expr *call)
{
    const Window *window = call->window;
    if (expr_calls(call, "lag")) {
        int64_t rows = call->args->len > 1 ? offset_rows(call->args->pdata[1]) : 1;
        return call->ignore_nulls && rows >= 0 ? ALL_ROWS : rows;
    }
    if (expr_calls(call, "row_number") || expr_calls(call, "rank") || expr_calls(call, "dense_rank"))
        return ALL_ROWS;
    bool ends_in_time =
        window->end.kind == BOUND_CURRENT_ROW ||
        (window->end.kind == BOUND_PRECEDING && offset_rows(window->end.offset) != LOOKS_AHEAD);
    if (call->function->kind != FUNCTION_AGGREGATE || !ends_in_time)
        return LOOKS_AHEAD;
    return window->by_rows && window->start.kind == BOUND_PRECEDING ? offset_rows(window->start.offset)
                                                                    : ALL_ROWS;
}

WindowTail *window_tail_find(Tree *tree, const Rel *window)
{
    WindowTail tail = {window};
    FOR_EACH (Expr, call, window->exprs) {
        const SortKey *key = list_length(call->window->order) ? call->window->order->pdata[0] : NULL;
        int64_t rows = rows_back(call);
        if (!key || key->descending || key->expr->kind != EXPR_COLUMN || rows == LOOKS_AHEAD ||
            (tail.order && (tail.order != key->expr->column || tail.nulls_first != key->nulls_first)))
            return NULL;
        tail.order = key->expr->column;
        tail.nulls_first = key->nulls_first;
        tail.rows_back =
            rows == ALL_ROWS || tail.rows_back == ALL_ROWS ? ALL_ROWS : MAX(tail.rows_back, rows);
    }
    return narrow_ordinal(tree, tail.order) ? memcpy(ARENA_NEW(tree->arena, WindowTail), &tail, sizeof tail)
                                            : NULL;
}

Expr *window_tail_position(Tree *tree, const WindowTail *tail, Column *order)
{
    return expr_template(tree, "coalesce(?1, ?2)", narrow_ordinal(tree, order),
                         expr_bigint(tree, tail->nulls_first ? INT64_MIN : INT64_MAX), NULL);
}

Range window_tail_range(const WindowTail *tail, int64_t since)
{
    return (Range){since, INT64_MAX, !tail->nulls_first || since == INT64_MIN};
}
