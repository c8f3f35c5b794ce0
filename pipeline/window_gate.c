#include "pipeline/window_gate.h"

static bool has_column(const Rel *rel, const Column *column)
{
    return rel && g_ptr_array_find(rel->columns, column, NULL);
}

static const EventTime *window_of(const Rel *aggregate)
{
    const Rel *rel = aggregate->input;
    while (rel->kind == REL_FILTER)
        rel = rel->input;
    const Column *window = rel->kind == REL_PROJECT && rel->event_time ? rel->event_time->window : NULL;
    FOR_EACH (Expr, key, aggregate->keys)
        if (key->kind == EXPR_COLUMN && key->column == window)
            return rel->event_time;
    return NULL;
}

/* The longest delay of the watermarks that `column` of `rel` comes from, or -1 if a part of it has none. */
static int64_t delay_of(const Rel *rel, const Column *column)
{
    guint position = 0;
    if (!g_ptr_array_find(rel->columns, column, &position))
        return -1;
    if (rel->kind == REL_PROJECT) {
        const EventTime *mark = rel->event_time;
        if (mark && !mark->window && mark->time->column == column)
            return mark->delay_us;
        const Expr *value = rel->exprs->pdata[position];
        return value->kind == EXPR_COLUMN ? delay_of(rel->input, value->column) : -1;
    }
    if (rel->kind == REL_UNION_ALL) {
        int64_t left = delay_of(rel->input, rel->input->columns->pdata[position]);
        int64_t right = delay_of(rel->right, rel->right->columns->pdata[position]);
        return MIN(left, right) < 0 ? -1 : MAX(left, right);
    }
    const Rel *below = has_column(rel->input, column) ? rel->input : rel->right;
    return below ? delay_of(below, column) : -1;
}

/* Whether `aggregate` lies on the chain of inputs from `top`, with no other stream beside it. */
static bool leads_to(const Rel *top, const Rel *aggregate)
{
    while (top && top != aggregate && top->kind != REL_UNION_ALL)
        top = top->input;
    return top == aggregate;
}

const WindowGate *window_gate_find(Tree *tree, const Rel *query, const QueryFacts *facts)
{
    const EventTime *window =
        facts->aggregates == 1 && leads_to(query, facts->aggregate) ? window_of(facts->aggregate) : NULL;
    if (!window || window->time->kind != EXPR_COLUMN)
        return NULL;
    WindowGate *gate = ARENA_NEW(tree->arena, WindowGate);
    *gate = (WindowGate){facts->aggregate, window, delay_of(window->unwindowed, window->time->column)};
    return gate->delay_us < 0 ? NULL : gate;
}
