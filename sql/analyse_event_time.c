#include "sql/analyser.h"

static Rel *add_column(Tree *tree, Rel *input, Column *column, Expr *value)
{
    GPtrArray *columns = arena_concat(tree->arena, input->columns, NULL);
    GPtrArray *exprs = expr_columns(tree, input->columns);
    g_ptr_array_add(columns, column);
    g_ptr_array_add(exprs, value);
    return rel_project(tree, input, columns, exprs);
}

static Rel *mark(Tree *tree, Rel *project, EventTime event_time)
{
    EventTime *copy = ARENA_NEW(tree->arena, EventTime);
    *copy = event_time;
    project->event_time = copy;
    return project;
}

static bool is_timestamp(const Type *type)
{
    return type->kind == TYPE_TIMESTAMP || type->kind == TYPE_TIMESTAMP_NTZ;
}

Rel *analyse_watermark(Analyser *analyser, const Rel *syntax, Scope *scope)
{
    Tree *tree = analyser->tree;
    const Expr *written = syntax->event_time->time;
    Rel *input = analyse_rel(analyser, syntax->input, scope);
    Expr *time = input ? analyse_expr(analyser, &(Place){scope, "WATERMARK"}, written) : NULL;
    if (!time)
        return NULL;
    if (!is_timestamp(time->type))
        return refuse(analyser, written->position, "WATERMARK needs a TIMESTAMP, not %s",
                      type_name(analyser->arena, time->type));
    const char *alias = syntax->syntax->alias;
    if (!alias && time->kind != EXPR_COLUMN)
        return refuse(analyser, written->position,
                      "name this watermark's time: WATERMARK expression AS name");
    Rel *rel = rel_project(tree, input, input->columns, expr_columns(tree, input->columns));
    if (alias) {
        Column *column = column_new(tree, alias, time->type);
        rel = add_column(tree, input, column, time);
        time = expr_column(tree, column);
        const GPtrArray *qualifier = ((Visible *)scope->visible->pdata[0])->qualifier;
        scope->visible =
            arena_concat(tree->arena, scope->visible,
                         make_visible(analyser, arena_list_of(tree->arena, column, NULL), qualifier));
    }
    return mark(tree, rel, (EventTime){time, syntax->event_time->delay_us});
}

typedef struct {
    GPtrArray *calls;
    int nodes;
} Search;

/* Shared nodes can make a short text a huge tree. The search stops where analysis will refuse it. */
static bool collect_window(const Expr *expr, void *context)
{
    Search *search = context;
    if (expr->kind == EXPR_NAME && expr->syntax->time_window)
        g_ptr_array_add(search->calls, (Expr *)expr);
    return ++search->nodes > MAX_NODES;
}

/* Appends the SELECT's calls of window(), and returns whether it groups by one. */
static bool find_windows(const Rel *select, GPtrArray *calls)
{
    Search search = {calls};
    FOR_EACH (Expr, key, select->keys)
        expr_find(key, collect_window, &search);
    bool is_key = calls->len > 0;
    FOR_EACH (SelectItem, item, select->syntax->items)
        expr_find(item->expr, collect_window, &search);
    FOR_EACH (SortKey, key, select->order)
        expr_find(key->expr, collect_window, &search);
    expr_find(select->condition, collect_window, &search);
    expr_find(select->syntax->having, collect_window, &search);
    return is_key;
}

/* The time that all the calls cut into the same windows. */
static Expr *analyse_time(Analyser *analyser, const Scope *scope, const GPtrArray *calls)
{
    const TimeWindow *first = ((Expr *)calls->pdata[0])->syntax->time_window;
    Expr *time = NULL;
    FOR_EACH (Expr, call, calls) {
        const TimeWindow *window = call->syntax->time_window;
        Expr *own = analyse_expr(analyser, &(Place){scope, "window()"}, window->time);
        if (!own)
            return NULL;
        if (time && (!expr_equal(time, own) || window->length_us != first->length_us ||
                     window->slide_us != first->slide_us || window->offset_us != first->offset_us))
            return refuse(analyser, call->position, "all calls of window() in one SELECT must be the same");
        time = own;
    }
    if (is_timestamp(time->type))
        return time;
    if (time->type->kind == TYPE_DATE || time->type->kind == TYPE_STRING)
        return expr_cast(analyser->tree, time, type_simple(TYPE_TIMESTAMP));
    return refuse(analyser, first->time->position, "window() needs a TIMESTAMP, not %s",
                  type_name(analyser->arena, time->type));
}

/* Each row once for each of its windows, with how long that one has been open at the row's time. */
static Rel *add_ages(Tree *tree, Rel *rows, Expr *time_us, const TimeWindow *window, Column *age)
{
    const char *youngest =
        arena_printf(tree->arena, "pmod(?1 - (%" G_GINT64_FORMAT "L), %" G_GINT64_FORMAT "L)",
                     window->offset_us, window->slide_us);
    if (window->slide_us == window->length_us)
        return add_column(tree, rows, age, expr_template(tree, youngest, time_us, NULL));
    const char *all =
        arena_printf(tree->arena, "explode(sequence(%s, %" G_GINT64_FORMAT "L, %" G_GINT64_FORMAT "L))",
                     youngest, window->length_us - 1, window->slide_us);
    return rel_generate(tree, rows, arena_list_of(tree->arena, age, NULL),
                        expr_template(tree, all, time_us, NULL));
}

static Expr *time_of_micros(Tree *tree, Expr *micros, const Type *type)
{
    Expr *epoch = expr_literal(tree, type, "1970-01-01 00:00:00");
    return type->kind == TYPE_TIMESTAMP
               ? expr_template(tree, "timestamp_micros(?1)", micros, NULL)
               : expr_template(tree, "?1 + INTERVAL 1 MICROSECOND * ?2", epoch, micros, NULL);
}

Expr *event_time_micros(Tree *tree, Expr *time)
{
    Expr *epoch = expr_literal(tree, time->type, "1970-01-01 00:00:00");
    return time->type->kind == TYPE_TIMESTAMP
               ? expr_template(tree, "unix_micros(?1)", time, NULL)
               : expr_template(tree, "timestampdiff(MICROSECOND, ?1, ?2)", epoch, time, NULL);
}

static Rel *add_window(Tree *tree, Rel *rows, Expr *time, const TimeWindow *window)
{
    Expr *time_us = event_time_micros(tree, time);
    Column *age = column_new(tree, "age", type_simple(TYPE_BIGINT));
    Rel *aged = add_ages(tree, rel_filter(tree, rows, expr_template(tree, "?1 IS NOT NULL", time, NULL)),
                         time_us, window, age);
    Expr *start_us = expr_template(tree, "?1 - ?2", time_us, expr_column(tree, age), NULL);
    Expr *end_us = expr_template(
        tree, arena_printf(tree->arena, "?1 + %" G_GINT64_FORMAT "L", window->length_us), start_us, NULL);
    Expr *bounds = expr_template(tree, "named_struct('start', ?1, 'end', ?2)",
                                 time_of_micros(tree, start_us, time->type),
                                 time_of_micros(tree, end_us, time->type), NULL);
    Column *column = column_new(tree, "window", bounds->type);
    Rel *windowed = add_column(tree, rows, column, bounds);
    windowed->input = aged;
    return mark(tree, windowed, (EventTime){time, .window = column, .unwindowed = rows});
}

Rel *analyse_time_windows(Analyser *analyser, const Rel *select, Scope *scope, Rel *input)
{
    g_autoptr(GPtrArray) calls = g_ptr_array_new();
    bool is_key = input && find_windows(select, calls);
    if (!calls->len)
        return input;
    Expr *time = analyse_time(analyser, scope, calls);
    if (!time)
        return NULL;
    Rel *rel = add_window(analyser->tree, input, time, ((Expr *)calls->pdata[0])->syntax->time_window);
    /* Outside GROUP BY, only the calls themselves reach the column: * does not. */
    Visible *visible = ARENA_NEW(analyser->arena, Visible);
    *visible = (Visible){"window", arena_list_of(analyser->arena, TIME_WINDOW_QUALIFIER, NULL),
                         rel->event_time->window, .only_qualified = !is_key};
    scope->visible =
        arena_concat(analyser->arena, scope->visible, arena_list_of(analyser->arena, visible, NULL));
    return rel;
}
