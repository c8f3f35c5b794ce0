#include "plan/changes.h"

#include "plan/cost.h"
#include "plan/lookup.h"
#include "plan/shape.h"
#include "sql/analyse.h"

static const Changes unchanged = {NULL, NULL};

static Changes with_sign(Tree *tree, Rel *rel, int sign)
{
    Rel *weighted = rel_extend(tree, rel, "weight", expr_bigint(tree, sign));
    return (Changes){weighted, rel_last_column(weighted)};
}

/* The same changes with exactly `columns` before the weight. */
static Changes arrange(Tree *tree, Rel *rel, GPtrArray *columns, Column *weight)
{
    return (Changes){
        rel_select(tree, rel, arena_concat(tree->arena, columns, arena_list_of(tree->arena, weight, NULL))),
        weight};
}

/* Columns match by position; the result has `first`'s, unless it is empty. */
static Changes add(Tree *tree, Changes first, Changes second)
{
    if (!first.rel || !second.rel)
        return first.rel ? first : second;
    if (second.weight && !first.weight)
        first = with_sign(tree, first.rel, 1);
    if (first.weight && !second.weight)
        second = with_sign(tree, second.rel, 1);
    return (Changes){rel_union_all(tree, first.rel, second.rel), first.weight};
}

Changes changes_between(Tree *tree, Rel *before, Rel *now)
{
    return add(tree, (Changes){now, NULL}, with_sign(tree, before, -1));
}

static Rel *scan_as(Tree *tree, const Rel *leaf, ScanMode mode)
{
    Scan *scan;
    Rel *copy = rel_rescan(tree, leaf, &scan);
    scan->mode = mode;
    return copy;
}

Rel *changes_net(Tree *tree, Changes changes)
{
    GPtrArray *columns = list_slice(tree, changes.rel->columns, 0, changes.rel->columns->len - 1);
    Expr *sum = expr_template(tree, "sum(?1)", expr_column(tree, changes.weight), NULL);
    Rel *net = rel_group(tree, changes.rel, columns, arena_list_of(tree->arena, sum, NULL));
    Column *copies = rel_last_column(net);
    net =
        rel_relabel(tree, net, arena_concat(tree->arena, columns, arena_list_of(tree->arena, copies, NULL)));
    return rel_filter(tree, net, expr_template(tree, "?1 <> 0", expr_column(tree, copies), NULL));
}

/* So that no expression is tried on a row that has come and gone. */
static Changes without_cancelled(Tree *tree, Changes changes, GPtrArray *columns)
{
    Rel *net = changes_net(tree, changes);
    Expr *copies = expr_column(tree, rel_last_column(net));
    Rel *rows = rel_extend(tree, rel_repeat(tree, net, expr_template(tree, "abs(?1)", copies, NULL)),
                           "weight", expr_template(tree, "if(?1 < 0, -1L, 1L)", copies, NULL));
    return arrange(tree, rows, columns, rel_last_column(rows));
}

static Changes recorded_changes(Tree *tree, const Rel *leaf)
{
    const Input *input = input_of(leaf);
    return add(tree, (Changes){input->inserted_rows ? scan_as(tree, leaf, SCAN_INSERTED) : NULL, NULL},
               input->deleted_rows ? with_sign(tree, scan_as(tree, leaf, SCAN_DELETED), -1) : unchanged);
}

Rel *changes_that_matter(Tree *tree, const Rel *leaf)
{
    const Scan *scan = leaf->binding;
    if (leaf->stream || !scan->input->inserted_rows || !scan->input->deleted_rows ||
        !list_length(scan->unused))
        return NULL;
    Changes changes = recorded_changes(tree, leaf);
    GPtrArray *used = arena_list(tree->arena), *compared = arena_list(tree->arena);
    FOR_EACH (Column, column, leaf->columns) {
        if (column_position(scan->unused, column) >= 0)
            continue;
        g_ptr_array_add(used, column);
        g_ptr_array_add(compared, column);
        if (!type_contains(column->type, TYPE_DOUBLE) && !type_contains(column->type, TYPE_FLOAT))
            continue;
        /* Grouping takes -0.0 for 0.0. */
        changes.rel = rel_extend(tree, changes.rel, "spelt",
                                 expr_cast(tree, expr_column(tree, column), type_simple(TYPE_STRING)));
        g_ptr_array_add(compared, rel_last_column(changes.rel));
    }
    return without_cancelled(tree, arrange(tree, changes.rel, compared, changes.weight), used).rel;
}

/* With NULL in those of `columns` that `rel` lacks. */
static Rel *padded(Tree *tree, Rel *rel, GPtrArray *columns)
{
    GPtrArray *values = expr_columns(tree, columns);
    FOR_EACH (Column, column, columns)
        if (column_position(rel->columns, column) < 0)
            values->pdata[column_index] = expr_literal(tree, column->type, NULL);
    return rel_project(tree, rel, columns, values);
}

static Changes kept_changes(Tree *tree, const Rel *leaf, Rel *kept)
{
    GPtrArray *weight = arena_list_of(tree->arena, rel_last_column(kept), NULL);
    return (Changes){padded(tree, kept, arena_concat(tree->arena, leaf->columns, weight)), weight->pdata[0]};
}

static bool has_changed(const Rel *leaf)
{
    const Scan *scan = leaf->binding;
    return scan->net_changes ? input_of(scan->net_changes)->rows > 0
                             : scan->input->inserted_rows || scan->input->deleted_rows;
}

static Changes table_changes(Tree *tree, const Rel *leaf)
{
    const Scan *scan = leaf->binding;
    if (scan->net_changes)
        return has_changed(leaf) ? kept_changes(tree, leaf, scan->net_changes) : unchanged;
    Changes changes = recorded_changes(tree, leaf);
    return scan->input->changes_may_cancel ? without_cancelled(tree, changes, leaf->columns) : changes;
}

static Rel *as_before(Tree *tree, Rel *rel)
{
    if (rel && rel->kind == REL_TABLE && has_changed(rel))
        return scan_as(tree, rel, SCAN_BEFORE);
    if (!rel || !rel->input)
        return rel;
    Rel *copy = rel_copy(tree, rel);
    copy->input = as_before(tree, rel->input);
    copy->right = as_before(tree, rel->right);
    return copy;
}

static Changes project_changes(Tree *tree, Changes below, GPtrArray *columns, GPtrArray *exprs)
{
    if (!below.rel)
        return unchanged;
    GPtrArray *weight = arena_list_of(tree->arena, below.weight, NULL);
    return (Changes){rel_project(tree, below.rel, arena_concat(tree->arena, columns, weight),
                                 arena_concat(tree->arena, exprs, expr_columns(tree, weight))),
                     below.weight};
}

static bool has_join(const Rel *rel)
{
    return rel && (rel->kind == REL_JOIN || has_join(rel->input) || has_join(rel->right));
}

/* `rows`, computed once if they come from a join and `stored` is large. */
static Rel *computed_once(Tree *tree, Rel *rows, Rel *stored, const Keeper *keeper)
{
    if (!keeper || !has_join(rows) || cost_rows_read(tree, stored) < keeper->least_rows)
        return rows;
    GPtrArray *used = arena_concat(tree->arena, rows->columns, NULL);
    const GPtrArray *leaves = rel_leaves(tree, rows);
    FOR_EACH (Rel, leaf, leaves)
        FOR_EACH (Column, column, ((const Scan *)leaf->binding)->unused)
            g_ptr_array_remove(used, column);
    return used->len
               ? padded(tree, keeper->keep(keeper->context, rel_select(tree, rows, used)), rows->columns)
               : rows;
}

/* `changed` is few rows, so `stored` is looked up by them. */
static Rel *join_to_stored(Tree *tree, const Rel *join, Rel *changed, Rel *stored)
{
    return rel_join(tree, join->join, changed, lookup_partners(tree, stored, changed, join->condition),
                    join->condition);
}

/* First the right side changes under the old left side; then the left side changes over the new right side.
 */
static Changes join_changes(Tree *tree, const Rel *join, Changes left, Changes right, const Keeper *keeper)
{
    Changes from_left = unchanged;
    if (left.rel) {
        Rel *changed = computed_once(tree, left.rel, join->right, keeper);
        from_left =
            arrange(tree, join_to_stored(tree, join, changed, join->right), join->columns, left.weight);
    }
    if (!right.rel)
        return from_left;

    Rel *old_left = lookup_partners(tree, as_before(tree, join->input), right.rel, join->condition);
    if (join->join == JOIN_INNER)
        return add(tree, from_left,
                   arrange(tree, rel_join(tree, JOIN_INNER, old_left, right.rel, join->condition),
                           join->columns, right.weight));
    /* A row may gain its first match or lose its last, so each row that a change touches is joined again
     * whole. */
    Rel *touched = computed_once(tree, rel_join(tree, JOIN_SEMI, old_left, right.rel, join->condition),
                                 old_left, keeper);
    return add(tree, from_left,
               changes_between(tree, join_to_stored(tree, join, touched, as_before(tree, join->right)),
                               join_to_stored(tree, join, touched, join->right)));
}

/* A full join is a left join, and the right side's rows that have no match. */
static Changes full_join_changes(Tree *tree, const Rel *join, Changes left, Changes right,
                                 const Keeper *keeper)
{
    GPtrArray *values = arena_list(tree->arena);
    FOR_EACH (Column, column, join->input->columns)
        g_ptr_array_add(values, expr_literal(tree, column->type, NULL));
    values = arena_concat(tree->arena, values, expr_columns(tree, join->right->columns));
    Changes matched = join_changes(tree, rel_join(tree, JOIN_LEFT, join->input, join->right, join->condition),
                                   left, right, keeper);
    Changes unmatched = join_changes(
        tree, rel_join(tree, JOIN_ANTI, join->right, join->input, join->condition), right, left, keeper);
    return add(tree, matched, project_changes(tree, unmatched, join->columns, values));
}

static Changes renamed(Tree *tree, Changes changes, const Rel *from, GPtrArray *columns)
{
    return project_changes(tree, changes, columns, expr_columns(tree, from->columns));
}

Changes changes_of(Tree *tree, Rel *rel, const Keeper *keeper)
{
    /* A stream's leaf stands for the rows that are new. */
    if (rel->stream)
        return (Changes){rel, NULL};
    if (rel->kind == REL_TABLE)
        return table_changes(tree, rel);
    Changes left = rel->input ? changes_of(tree, rel->input, keeper) : unchanged;
    Changes right = rel->right ? changes_of(tree, rel->right, keeper) : unchanged;
    if (!left.rel && !right.rel)
        return unchanged;
    switch (rel->kind) {
    case REL_PROJECT:
        return project_changes(tree, left, rel->columns, rel->exprs);
    case REL_FILTER:
    case REL_GENERATE:
        return arrange(tree, rel_with_input(tree, rel, left.rel), rel->columns, left.weight);
    case REL_UNION_ALL:
        return add(tree, renamed(tree, left, rel->input, rel->columns),
                   renamed(tree, right, rel->right, rel->columns));
    case REL_JOIN:
        return rel->join == JOIN_FULL ? full_join_changes(tree, rel, left, right, keeper)
                                      : join_changes(tree, rel, left, right, keeper);
    default:
        g_assert_not_reached();
    }
}
