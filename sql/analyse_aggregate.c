/* Moving aggregate and window calls out of expressions, into nodes of their own. */
#include "sql/analyser.h"

static bool is_aggregate(const Expr *expr, void *context G_GNUC_UNUSED)
{
    return expr->kind == EXPR_CALL && expr->function->kind == FUNCTION_AGGREGATE && !expr->window;
}

static bool is_window(const Expr *expr, void *context G_GNUC_UNUSED)
{
    return expr->window != NULL;
}

/* `context` is the columns that count, or NULL for any. */
static bool is_column(const Expr *expr, void *context)
{
    return expr->kind == EXPR_COLUMN && (!context || g_ptr_array_find(context, expr->column, NULL));
}

bool has_aggregate(Expr *expr)
{
    return expr_find(expr, is_aggregate, NULL);
}

bool has_window(Expr *expr)
{
    return expr_find(expr, is_window, NULL);
}

bool has_column(Expr *expr)
{
    return expr_find(expr, is_column, NULL);
}

/* Expressions, each once, and a column for each. */
typedef struct {
    GPtrArray *exprs, *columns;
} Computed;

static Computed computed_new(Arena *arena)
{
    return (Computed){arena_list(arena), arena_list(arena)};
}

static Expr *computed_find(Tree *tree, const Computed *computed, const Expr *expr)
{
    FOR_EACH (Expr, known, computed->exprs)
        if (expr_equal(known, expr)) {
            Expr *reference = expr_column(tree, computed->columns->pdata[known_index]);
            reference->position = expr->position;
            return reference;
        }
    return NULL;
}

static Expr *computed_add(Tree *tree, Computed *computed, Expr *expr)
{
    if (!computed_find(tree, computed, expr)) {
        const char *name = expr->kind == EXPR_COLUMN ? expr->column->name
                           : expr->kind == EXPR_CALL ? expr->function->name
                                                     : "key";
        g_ptr_array_add(computed->exprs, expr);
        g_ptr_array_add(computed->columns, column_new(tree, name, expr->type));
    }
    return computed_find(tree, computed, expr);
}

typedef struct {
    Tree *tree;
    GPtrArray *input_columns;
    Computed keys, calls;
    Analyser *analyser;
    const GroupingSets *sets; /* or NULL */
    bool failed;
    const Expr *stray; /* the first thing that cannot be computed for a group */
} Grouping;

static Expr *group_column(Expr *expr, void *context)
{
    Grouping *grouping = context;
    if (!is_column(expr, grouping->input_columns))
        return NULL;
    Expr *key = computed_find(grouping->tree, &grouping->keys, expr);
    if (!key && !grouping->stray)
        grouping->stray = expr;
    return key;
}

static Expr *group_expr(Expr *expr, void *context)
{
    Grouping *grouping = context;
    if (grouping->failed || expr->kind == EXPR_LITERAL)
        return expr;
    if (expr_calls(expr, "grouping") || expr_calls(expr, "grouping_id")) {
        Expr *value = sets_grouping_call(grouping->analyser, grouping->sets, expr);
        grouping->failed = !value;
        return value ? value : expr;
    }
    if (is_aggregate(expr, NULL)) {
        if (has_column(expr) && !expr_find(expr, is_column, grouping->input_columns) && !grouping->stray)
            grouping->stray = expr;
        return computed_add(grouping->tree, &grouping->calls, expr);
    }
    Expr *key = computed_find(grouping->tree, &grouping->keys, expr);
    if (key || !expr->query)
        return key ? key : group_column(expr, grouping);
    /* A subquery's aggregates are its own. */
    Expr *subquery = expr_rewrite(
        grouping->tree,
        expr_new(grouping->tree, (Expr){expr->kind, expr->position, expr->type, .query = expr->query}),
        group_column, grouping);
    subquery->args = arena_list(grouping->tree->arena);
    FOR_EACH (Expr, arg, expr->args)
        g_ptr_array_add(subquery->args, expr_rewrite(grouping->tree, arg, group_expr, grouping));
    return subquery;
}

Rel *extract_aggregates(Analyser *analyser, Rel *input, const GPtrArray *keys, const GroupingSets *sets,
                        const GPtrArray *slots)
{
    Tree *tree = analyser->tree;
    Grouping grouping = {tree, input->columns, computed_new(tree->arena), computed_new(tree->arena), analyser,
                         sets};
    FOR_EACH (Expr, key, keys)
        computed_add(tree, &grouping.keys, key);
    FOR_EACH (Expr *, slot, slots)
        *slot = expr_rewrite(tree, *slot, group_expr, &grouping);
    if (grouping.failed)
        return NULL;
    const Expr *stray = grouping.stray;
    if (stray && stray->kind == EXPR_COLUMN)
        return refuse(analyser, stray->position, "%s must be in GROUP BY or inside an aggregate",
                      stray->column->name);
    if (stray)
        return refuse(analyser, stray->position, "an aggregate of an outer query's columns is not supported");
    Rel *plain =
        rel_aggregate(tree, input, arena_concat(tree->arena, grouping.keys.columns, grouping.calls.columns),
                      grouping.keys.exprs, grouping.calls.exprs);
    return sets ? sets_aggregate(analyser, sets, plain) : plain;
}

typedef struct {
    Tree *tree;
    GPtrArray *groups; /* Computed: calls that share a PARTITION BY */
} Windowing;

static Expr *window_expr(Expr *expr, void *context)
{
    Windowing *windowing = context;
    Tree *tree = windowing->tree;
    if (expr->query) {
        Expr *subquery = expr_new(tree, *expr);
        subquery->args = arena_list(tree->arena);
        FOR_EACH (Expr, arg, expr->args)
            g_ptr_array_add(subquery->args, expr_rewrite(tree, arg, window_expr, windowing));
        return subquery;
    }
    if (!expr->window)
        return NULL;
    FOR_EACH (Computed, group, windowing->groups)
        if (exprs_equal(((Expr *)group->exprs->pdata[0])->window->partition, expr->window->partition))
            return computed_add(tree, group, expr);
    Computed *group = ARENA_NEW(tree->arena, Computed);
    *group = computed_new(tree->arena);
    g_ptr_array_add(windowing->groups, group);
    return computed_add(tree, group, expr);
}

Rel *extract_windows(Analyser *analyser, Rel *input, const GPtrArray *slots)
{
    Windowing windowing = {analyser->tree, arena_list(analyser->arena)};
    FOR_EACH (Expr *, slot, slots)
        if (has_window(*slot))
            *slot = expr_rewrite(analyser->tree, *slot, window_expr, &windowing);
    if (analyser->depth + windowing.groups->len > MAX_DEPTH)
        return refuse(analyser, input->position,
                      "the query has too many windows with different PARTITION BY lists");
    FOR_EACH (Computed, group, windowing.groups)
        input = rel_window(analyser->tree, input, group->columns, group->exprs);
    return input;
}
