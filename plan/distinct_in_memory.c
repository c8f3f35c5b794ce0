#include "plan/distinct_in_memory.h"

#include "plan/narrow.h"
#include "plan/shape.h"
#include "sql/analyse.h"

static Rel *with_quick_counts(Tree *tree, const Rel *aggregate)
{
    Rel *copy = rel_copy(tree, aggregate);
    copy->exprs = arena_list(tree->arena);
    FOR_EACH (Expr, call, aggregate->exprs) {
        bool counts_one = expr_calls(call, "count") && call->distinct && call->args->len == 1;
        Expr *ordinal = counts_one ? narrow_ordinal_of(tree, call->args->pdata[0]) : NULL;
        if (ordinal) {
            Expr *filter = call->filter;
            call = expr_copy(tree, expr_template(tree, "weir_count_distinct(?1)", ordinal, NULL));
            call->filter = filter;
        }
        g_ptr_array_add(copy->exprs, call);
    }
    return copy;
}

/* The last key of a set is its member, and those before it are the group's. */
static Rel *set_by_groups(Tree *tree, Rel *set)
{
    guint groups = set->keys->len - 1;
    Expr *member = set->keys->pdata[groups];
    if (!type_is_integer(member->type) || groups == 0)
        return set;
    GPtrArray *keys = list_slice(tree, set->columns, 0, groups);
    Expr *call = expr_template(tree, "weir_distinct(?1)", narrow_ordinal_of(tree, member), NULL);
    Column *members = column_new(tree, "members", call->type);
    Column *one = column_new(tree, "member", call->type->element);
    Rel *lists = rel_aggregate(
        tree, set->input, arena_concat(tree->arena, keys, arena_list_of(tree->arena, members, NULL)),
        list_slice(tree, set->keys, 0, groups), arena_list_of(tree->arena, call, NULL));
    Rel *rows = rel_generate(tree, lists, arena_list_of(tree->arena, one, NULL),
                             expr_template(tree, "explode(?1)", expr_column(tree, members), NULL));
    GPtrArray *values = expr_columns(tree, keys);
    g_ptr_array_add(values, expr_cast(tree, expr_column(tree, one), member->type));
    return rel_project(tree, rows, set->columns, values);
}

Rel *distinct_in_memory(Tree *tree, const Stage *stage, Rel *query)
{
    if (!stage->aggregate)
        return query;
    /* The aggregate is as deep in `query` as in the stage's own. */
    Rel *aggregate = query;
    for (const Rel *own = stage->query; own != stage->aggregate; own = own->input)
        aggregate = aggregate->input;
    Rel *quick = stage->is_set && stage->states->len == 0 ? set_by_groups(tree, aggregate)
                                                          : with_quick_counts(tree, aggregate);
    return rel_replace_base(tree, query, aggregate, quick);
}
