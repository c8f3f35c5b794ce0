#include "plan/closing_windows.h"

#include "plan/shape.h"
#include "sql/analyse.h"

static void add_stage(Plan *plan, int part, Rel *query, Input output, const char *reason)
{
    Arena *arena = plan->tree->arena;
    Stage *stage = ARENA_NEW(arena, Stage);
    *stage =
        (Stage){STAGE_ROWS, part, query, query->columns->len, output, reason, .carried = arena_list(arena)};
    g_ptr_array_add(plan->stages, stage);
}

void closing_windows_plan(Plan *plan)
{
    const Flow *flow = plan->flow;
    const Rel *aggregate = flow->gate->aggregate;
    /* Only the columns that the aggregate uses wait, so that others may come and go upstream. */
    add_stage(plan, 1,
              rel_select(plan->tree, aggregate->input,
                         node_columns_used(plan->tree, aggregate, aggregate->input->columns)),
              (Input){"a private table"}, "rows wait until the watermark passes the end of their window");
    add_stage(plan, 0, flow->query, (Input){flow->name, .append_only = true}, "closed windows are appended");
}

/* The SELECT's WHERE, if it needs no window. Rows that it leaves out are then neither late nor the latest. */
static const Rel *early_filter(Tree *tree, const WindowGate *gate)
{
    const Rel *where = gate->aggregate->input;
    const GPtrArray *window = arena_list_of(tree->arena, gate->window->window, NULL);
    return where->kind == REL_FILTER && !node_columns_used(tree, where, window)->len ? where : NULL;
}

Rel *closing_windows_arrivals(const Plan *plan)
{
    const WindowGate *gate = plan->flow->gate;
    Rel *rows = gate->window->unwindowed;
    const Rel *where = early_filter(plan->tree, gate);
    return where ? rel_filter(plan->tree, rows, where->condition) : rows;
}

Rel *closing_windows_latest(const Plan *plan, Rel *arrivals, int64_t floor_us)
{
    Tree *tree = plan->tree;
    Rel *timed =
        rel_extend(tree, arrivals, "time",
                   expr_template(tree, "?1 - ?2", event_time_micros(tree, plan->flow->gate->window->time),
                                 expr_bigint(tree, floor_us), NULL));
    Expr *latest = expr_template(tree, "max(?1)", expr_column(tree, rel_last_column(timed)), NULL);
    return rel_group(tree, timed, arena_list(tree->arena), arena_list_of(tree->arena, latest, NULL));
}

Rel *closing_windows_assign(const Plan *plan, Rel *arrivals)
{
    const WindowGate *gate = plan->flow->gate;
    const Rel *where = early_filter(plan->tree, gate);
    Rel *top = where ? where->input : gate->aggregate->input;
    return rel_replace_base(plan->tree, top, gate->window->unwindowed, arrivals);
}

Expr *closing_windows_is_closed(const Plan *plan, int64_t watermark_us)
{
    Tree *tree = plan->tree;
    Expr *end = expr_template(tree, "(?1).end", expr_column(tree, plan->flow->gate->window->window), NULL);
    return expr_template(tree, "?1 <= ?2", event_time_micros(tree, end), expr_bigint(tree, watermark_us),
                         NULL);
}

Rel *closing_windows_groups(const Plan *plan, Rel *closed)
{
    return rel_replace_base(plan->tree, plan->flow->query, plan->flow->gate->aggregate->input, closed);
}
