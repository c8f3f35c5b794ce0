#include "plan/merge.h"

#include "plan/shape.h"
#include "sql/analyse.h"
#include "sql/function.h"

const Expr *merge_obstacle(const Rel *aggregate)
{
    FOR_EACH (Expr, call, aggregate->exprs)
        if (call->function->merge == MERGE_NONE || (call->distinct && call->function->merge != MERGE_SELF))
            return call;
    return NULL;
}

typedef struct {
    Tree *tree;
    GPtrArray *states;
    bool retracts;
    guint call_number; /* from 1 */
} Splitter;

static State *add_state(Splitter *splitter, StateKind kind, Expr *call)
{
    FOR_EACH (State, state, splitter->states)
        if (state->kind == kind && expr_equal(state->call, call))
            return state;
    State *state = ARENA_NEW(splitter->tree->arena, State);
    /* By its name, a stream finds the state again once a column has a wider type. */
    const char *name = arena_printf(splitter->tree->arena, "state %u.%d", splitter->call_number, kind);
    *state = (State){.kind = kind, .call = call, .column = column_new(splitter->tree, name, call->type)};
    g_ptr_array_add(splitter->states, state);
    return state;
}

/* A state over the same rows as `original`. */
static State *add_related(Splitter *splitter, StateKind kind, const char *template, const Expr *original)
{
    Expr *call =
        expr_copy(splitter->tree, expr_template(splitter->tree, template, original->args->pdata[0], NULL));
    call->filter = original->filter;
    return add_state(splitter, kind, call);
}

static Expr *value_of(Splitter *splitter, const State *state)
{
    return expr_column(splitter->tree, state->column);
}

static Expr *finish_average(Splitter *splitter, const Expr *call)
{
    const Type *type = ((Expr *)call->args->pdata[0])->type;
    /* A sum of BIGINTs may overflow where their average does not. */
    State *sum = add_related(splitter, STATE_SUM,
                             type->kind == TYPE_BIGINT ? "sum(CAST(?1 AS DECIMAL(28, 0)))" : "sum(?1)", call);
    sum->count = add_related(splitter, STATE_COUNT, "count(?1)", call);
    const char *quotient =
        call->type->kind == TYPE_DOUBLE ? "CAST(?1 AS DOUBLE) / nullif(?2, 0)" : "weir_mean(?1, ?2)";
    return expr_template(splitter->tree, quotient, value_of(splitter, sum), value_of(splitter, sum->count),
                         NULL);
}

/* The mean and the variance merge without the cancellation that sums of squares suffer from. */
static Expr *finish_spread(Splitter *splitter, const Expr *call)
{
    static const char *const results[] = {
        [MERGE_VAR_POP] = "?1",
        [MERGE_STDDEV_POP] = "sqrt(?1)",
        [MERGE_VAR_SAMP] = "?1 * ?2 / nullif(?2 - 1, 0)",
        [MERGE_STDDEV_SAMP] = "sqrt(?1 * ?2 / nullif(?2 - 1, 0))",
    };
    State *count = add_related(splitter, STATE_COUNT, "count(?1)", call);
    State *mean = add_related(splitter, STATE_MEAN, "avg(CAST(?1 AS DOUBLE))", call);
    State *squares = add_related(splitter, STATE_SQUARES, "var_pop(?1)", call);
    mean->count = squares->count = count;
    squares->mean = mean;
    return expr_template(splitter->tree, results[call->function->merge], value_of(splitter, squares),
                         value_of(splitter, count), NULL);
}

static Expr *finish(Splitter *splitter, Expr *call)
{
    switch (call->function->merge) {
    case MERGE_COUNT:
        return value_of(splitter, add_state(splitter, STATE_COUNT, call));
    case MERGE_SELF:
        return value_of(splitter, add_state(splitter, STATE_SELF, call));
    case MERGE_SUM: {
        State *sum = add_state(splitter, STATE_SUM, call);
        if (splitter->retracts && !type_is_floating(call->type))
            sum->count = add_related(splitter, STATE_COUNT, "count(?1)", call);
        return value_of(splitter, sum);
    }
    case MERGE_AVG:
        return finish_average(splitter, call);
    default:
        return finish_spread(splitter, call);
    }
}

static Expr *count_rows(Tree *tree)
{
    return expr_template(tree, "count(*)", NULL);
}

Rel *merge_split(Tree *tree, const Rel *aggregate, bool retracts, GPtrArray *states)
{
    Splitter splitter = {tree, states, retracts};
    if (retracts)
        add_state(&splitter, STATE_COUNT, count_rows(tree));
    GPtrArray *columns = list_slice(tree, aggregate->columns, 0, list_length(aggregate->keys));
    GPtrArray *results = expr_columns(tree, columns);
    FOR_EACH (Expr, call, aggregate->exprs) {
        splitter.call_number++;
        g_ptr_array_add(results, expr_cast(tree, finish(&splitter, call), call->type));
    }

    GPtrArray *calls = arena_list(tree->arena);
    FOR_EACH (State, state, states) {
        g_ptr_array_add(columns, state->column);
        g_ptr_array_add(calls, state->call);
    }
    return rel_project(tree, rel_aggregate(tree, aggregate->input, columns, aggregate->keys, calls),
                       aggregate->columns, results);
}

static const State *row_count_state(const Stage *stage)
{
    FOR_EACH (State, state, stage->states)
        if (expr_calls(state->call, "count") && list_length(state->call->args) == 0 && !state->call->filter)
            return state;
    return NULL;
}

bool merge_can_retract(const Stage *stage)
{
    FOR_EACH (State, state, stage->states) {
        bool is_exact_sum =
            state->kind == STATE_SUM && state->count && !type_is_floating(state->column->type);
        if (state->kind != STATE_COUNT && !is_exact_sum)
            return false;
    }
    return row_count_state(stage) != NULL;
}

Rel *merge_partials(Tree *tree, const Stage *stage, Rel *changes, Column *weight)
{
    const Rel *aggregate = stage->aggregate;
    if (!weight)
        return rel_with_input(tree, aggregate, changes);

    Column *sign = column_new(tree, "sign", weight->type);
    Rel *by_sign = rel_aggregate(
        tree, changes, arena_concat(tree->arena, arena_list_of(tree->arena, sign, NULL), aggregate->columns),
        arena_concat(tree->arena, arena_list_of(tree->arena, expr_column(tree, weight), NULL),
                     aggregate->keys),
        aggregate->exprs);
    GPtrArray *values = expr_columns(tree, aggregate->columns);
    for (guint i = stage->keys->len; i < values->len; i++) {
        Expr *value = values->pdata[i];
        values->pdata[i] =
            expr_cast(tree, expr_template(tree, "if(?1 < 0, -?2, ?2)", expr_column(tree, sign), value, NULL),
                      value->type);
    }
    return rel_project(tree, by_sign, columns_like(tree, aggregate->columns), values);
}

typedef struct {
    Tree *tree;
    const Stage *stage;
    const Rel *partials;
    GPtrArray *columns, *calls;
} Combiner;

static Expr *partial_of(const Combiner *combiner, const State *state)
{
    int position = column_position(combiner->stage->aggregate->columns, state->column);
    return expr_column(combiner->tree, combiner->partials->columns->pdata[position]);
}

static Expr *hoist_aggregate(Expr *expr, void *context)
{
    Combiner *combiner = context;
    if (expr->kind != EXPR_CALL || expr->function->kind != FUNCTION_AGGREGATE)
        return NULL;
    guint key_count = combiner->stage->keys->len;
    FOR_EACH (Expr, call, combiner->calls)
        if (expr_equal(call, expr))
            return expr_column(combiner->tree, combiner->columns->pdata[key_count + call_index]);
    Column *column = column_new(combiner->tree, "combined", expr->type);
    g_ptr_array_add(combiner->columns, column);
    g_ptr_array_add(combiner->calls, expr);
    return expr_column(combiner->tree, column);
}

static Expr *combine_state(Combiner *combiner, const State *state, bool retracts)
{
    Tree *tree = combiner->tree;
    Expr *value = partial_of(combiner, state);
    Expr *count = state->count ? partial_of(combiner, state->count) : NULL;
    switch (state->kind) {
    case STATE_COUNT:
        return expr_template(tree, "coalesce(sum(?1), 0)", value, NULL);
    case STATE_SUM:
        return expr_template(tree, retracts ? "if(sum(?2) = 0, NULL, sum(?1))" : "sum(?1)", value, count,
                             NULL);
    case STATE_SELF: {
        Expr *call = expr_copy(tree, state->call);
        call->args = arena_list_of(tree->arena, value, NULL);
        call->filter = NULL;
        return call;
    }
    case STATE_MEAN:
        /* Equal means stay exact, so that the variance of equal values stays 0. */
        return expr_template(tree, "if(min(?1) = max(?1), min(?1), sum(?1 * ?2) / nullif(sum(?2), 0))", value,
                             count, NULL);
    default:
        /* Chan's formula. Nothing is retracted from these states, so a group has one partial or two. */
        return expr_template(tree,
                             "(sum(?1 * ?2) + (max(?3) - min(?3)) * (max(?3) - min(?3)) * max(?2)"
                             " * (sum(?2) - max(?2)) / nullif(sum(?2), 0)) / nullif(sum(?2), 0)",
                             value, count, partial_of(combiner, state->mean), NULL);
    }
}

Rel *merge_combine(Tree *tree, const Stage *stage, Rel *partials, bool retracts)
{
    GPtrArray *keys = list_slice(tree, partials->columns, 0, stage->keys->len);
    Combiner combiner = {tree, stage, partials, columns_like(tree, keys), arena_list(tree->arena)};
    GPtrArray *values = expr_columns(tree, combiner.columns);
    FOR_EACH (State, state, stage->states) {
        Expr *combined =
            expr_rewrite(tree, combine_state(&combiner, state, retracts), hoist_aggregate, &combiner);
        g_ptr_array_add(values, expr_cast(tree, combined, state->column->type));
    }
    Rel *grouped = rel_aggregate(tree, partials, combiner.columns, expr_columns(tree, keys), combiner.calls);
    Rel *combined = rel_project(tree, grouped, stage->aggregate->columns, values);
    /* An aggregate without keys has its one row even over nothing. */
    if (!retracts || keys->len == 0)
        return combined;
    return rel_filter(tree, combined,
                      expr_template(tree, "?1 > 0", expr_column(tree, row_count_state(stage)->column), NULL));
}
