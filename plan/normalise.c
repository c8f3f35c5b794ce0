#include "plan/normalise.h"

#include "plan/shape.h"
#include "sql/analyse.h"
#include "sql/function.h"

static bool is_foreign_column(const Expr *expr, void *own_columns)
{
    return expr->kind == EXPR_COLUMN && !g_hash_table_contains(own_columns, expr->column);
}

static bool passes_through(const Rel *node, const Column *column, guint position)
{
    if (node->kind == REL_PROJECT)
        return ((Expr *)node->exprs->pdata[position])->column == column;
    return node->kind == REL_JOIN || (node->input && column_position(node->input->columns, column) >= 0);
}

static bool is_correlated(Tree *tree, Rel *query)
{
    g_autoptr(GHashTable) own_columns = g_hash_table_new(NULL, NULL);
    const GPtrArray *nodes = rel_nodes(tree, query);
    FOR_EACH (Rel, node, nodes) {
        FOR_EACH (Column, column, node->columns)
            if (!passes_through(node, column, column_index))
                g_hash_table_add(own_columns, column);
    }
    FOR_EACH (Rel, node, nodes) {
        const GPtrArray *exprs = rel_expressions(tree, node);
        FOR_EACH (Expr, expr, exprs)
            if (expr_find(expr, is_foreign_column, own_columns))
                return true;
    }
    return false;
}

static Rel *join_for_in(Tree *tree, Rel *input, const Expr *in)
{
    GPtrArray *matches = arena_list(tree->arena);
    FOR_EACH (Expr, value, in->args)
        g_ptr_array_add(matches,
                        expr_template(tree, "?1 = ?2", value,
                                      expr_column(tree, in->query->columns->pdata[value_index]), NULL));
    return rel_join(tree, JOIN_SEMI, input, in->query, expr_all(tree, matches));
}

static Rel *join_for_exists(Tree *tree, Rel *input, JoinKind kind, Rel *query)
{
    while (query->kind == REL_PROJECT)
        query = query->input;
    bool is_filter = query->kind == REL_FILTER && !node_subquery(tree, query);
    return rel_join(tree, kind, input, is_filter ? query->input : query, is_filter ? query->condition : NULL);
}

/* The join that keeps the rows of `input` for which `condition` holds, or NULL. */
static Rel *join_for_condition(Tree *tree, Rel *input, const Expr *condition)
{
    const Expr *negated = expr_calls(condition, "not") ? condition->args->pdata[0] : NULL;
    Rel *join = condition->kind == EXPR_IN_QUERY ? join_for_in(tree, input, condition)
                : condition->kind == EXPR_EXISTS ? join_for_exists(tree, input, JOIN_SEMI, condition->query)
                : negated && negated->kind == EXPR_EXISTS
                    ? join_for_exists(tree, input, JOIN_ANTI, negated->query)
                    : NULL;
    return join && !is_correlated(tree, join->right) ? join : NULL;
}

static void collect_conjuncts(Expr *condition, GPtrArray *conjuncts)
{
    if (!expr_calls(condition, "and")) {
        g_ptr_array_add(conjuncts, condition);
        return;
    }
    FOR_EACH (Expr, part, condition->args)
        collect_conjuncts(part, conjuncts);
}

static Rel *filter_as_joins(Tree *tree, const Rel *filter)
{
    GPtrArray *conjuncts = arena_list(tree->arena);
    collect_conjuncts(filter->condition, conjuncts);
    GPtrArray *rest = arena_list(tree->arena);
    Rel *rel = filter->input;
    FOR_EACH (Expr, conjunct, conjuncts) {
        Rel *join = join_for_condition(tree, rel, conjunct);
        if (join)
            rel = join;
        else
            g_ptr_array_add(rest, conjunct);
    }
    if (rel == filter->input)
        return NULL;
    return rest->len ? rel_filter(tree, rel, expr_all(tree, rest)) : rel;
}

static Rel *set_operation_as_join(Tree *tree, const Rel *rel)
{
    GPtrArray *matches = arena_list(tree->arena);
    FOR_EACH (Column, column, rel->input->columns)
        g_ptr_array_add(matches, expr_same(tree, column, rel->right->columns->pdata[column_index], true));
    Rel *join = rel_join(tree, rel->kind == REL_INTERSECT ? JOIN_SEMI : JOIN_ANTI, rel->input, rel->right,
                         expr_all(tree, matches));
    return rel_relabel(tree, rel_group(tree, join, join->columns, NULL), rel->columns);
}

Rel *normalise_to_joins(Tree *tree, Rel *rel)
{
    if (rel->kind == REL_JOIN && rel->join == JOIN_RIGHT)
        return rel_select(tree, rel_join(tree, JOIN_LEFT, rel->right, rel->input, rel->condition),
                          rel->columns);
    if ((rel->kind == REL_INTERSECT || rel->kind == REL_EXCEPT) && !rel->all)
        return set_operation_as_join(tree, rel);
    return rel->kind == REL_FILTER && node_subquery(tree, rel) ? filter_as_joins(tree, rel) : NULL;
}

/* The union that normalise_distinct_calls aggregates. Branch 0 has the input's rows, branch n the nth
 * distinct set. A slot is a column that only one branch fills. */
typedef struct {
    Expr *value;
    guint branch;
    Column *column;
} Slot;

typedef struct {
    Tree *tree;
    GPtrArray *slots;
    guint last_branch;
    StoreSet *store_set;
    void *context;
} Union;

static Slot *slot_for(Union *all, Expr *value, bool distinct)
{
    FOR_EACH (Slot, slot, all->slots)
        if ((slot->branch > 0) == distinct && expr_equal(slot->value, value))
            return slot;
    Slot *slot = ARENA_NEW(all->tree->arena, Slot);
    *slot = (Slot){value, distinct ? ++all->last_branch : 0, column_new(all->tree, "argument", value->type)};
    g_ptr_array_add(all->slots, slot);
    return slot;
}

/* Aggregates that merge ignore NULLs, so a call sees only the branch that fills its slot. */
static Expr *call_over_slot(Union *all, const Expr *call)
{
    Tree *tree = all->tree;
    bool counts_rows = list_length(call->args) == 0;
    Expr *value = counts_rows ? expr_literal(tree, type_simple(TYPE_BOOLEAN), "true") : call->args->pdata[0];
    if (call->filter)
        value = expr_template(tree, "CASE WHEN ?1 THEN ?2 END", call->filter, value, NULL);
    Expr *copy = expr_copy(tree, call);
    const Slot *slot = slot_for(all, value, call->distinct && call->function->merge != MERGE_SELF);
    copy->args = arena_list_of(tree->arena, expr_column(tree, slot->column), NULL);
    copy->distinct = false;
    copy->filter = NULL;
    return copy;
}

static Rel *union_branch(const Union *all, const Rel *aggregate, GPtrArray *columns, guint branch)
{
    Tree *tree = all->tree;
    Rel *rows = aggregate->input;
    GPtrArray *values = arena_concat(tree->arena, aggregate->keys, NULL);
    Expr *member = NULL;
    FOR_EACH (Slot, slot, all->slots) {
        if (branch == 0 || slot->branch != branch)
            continue;
        GPtrArray *set = columns_like(tree, list_slice(tree, columns, 0, values->len));
        values = expr_columns(tree, set);
        g_ptr_array_add(set, column_new(tree, "member", slot->value->type));
        rows = rel_aggregate(
            tree, rows, set,
            arena_concat(tree->arena, aggregate->keys, arena_list_of(tree->arena, slot->value, NULL)),
            arena_list(tree->arena));
        rows = all->store_set(all->context, rows);
        member = expr_column(tree, rel_last_column(rows));
    }
    FOR_EACH (Slot, slot, all->slots)
        g_ptr_array_add(values, slot->branch != branch ? expr_literal(tree, slot->value->type, NULL)
                                : member               ? member
                                                       : slot->value);
    return rel_project(tree, rows, columns, values);
}

bool normalise_suits_distinct_calls(const Rel *aggregate)
{
    FOR_EACH (Expr, call, aggregate->exprs)
        if (call->function->merge == MERGE_NONE || list_length(call->args) > 1)
            return false;
    return true;
}

Rel *normalise_distinct_calls(Tree *tree, const Rel *aggregate, StoreSet *store_set, void *context)
{
    Union all = {tree, arena_list(tree->arena), 0, store_set, context};
    GPtrArray *calls = arena_list(tree->arena);
    FOR_EACH (Expr, call, aggregate->exprs)
        g_ptr_array_add(calls, call_over_slot(&all, call));
    GPtrArray *keys =
        columns_like(tree, list_slice(tree, aggregate->columns, 0, list_length(aggregate->keys)));
    GPtrArray *columns = arena_concat(tree->arena, keys, NULL);
    bool needs_rows = false;
    FOR_EACH (Slot, slot, all.slots) {
        g_ptr_array_add(columns, slot->column);
        needs_rows = needs_rows || slot->branch == 0;
    }
    Rel *rows = NULL;
    for (guint branch = needs_rows ? 0 : 1; branch <= all.last_branch; branch++)
        rows = rel_append(tree, rows, union_branch(&all, aggregate, columns, branch));
    return rel_aggregate(tree, rows, aggregate->columns, expr_columns(tree, keys), calls);
}
