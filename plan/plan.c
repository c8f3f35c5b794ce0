#include "plan/plan.h"

#include "plan/append_only.h"
#include "plan/capture/capture.h"
#include "plan/closing_windows.h"
#include "plan/expectations.h"
#include "plan/lookup.h"
#include "plan/merge.h"
#include "plan/narrow.h"
#include "plan/normalise.h"
#include "plan/shape.h"
#include "plan/window_tail.h"
#include "sql/function.h"

/* Raise this when stored parts change their meaning but not their types: views are then built again. */
#define LAYOUT_VERSION "1"

/* A subtree whose lower stages are cut off. If `open` is set, `rel` is the top of a stage that is not stored
 * yet, so that nodes above may still join it. */
typedef struct {
    Rel *rel;
    Stage *open;
    bool has_state; /* it is or reads a stage */
} Draft;

static Draft cut(Plan *plan, Rel *rel, bool order_matters);

const char *stage_strategy(StageKind kind)
{
    static const char *const names[] = {[STAGE_ROWS] = "row_by_row",
                                        [STAGE_MERGE] = "merge",
                                        [STAGE_KEYS] = "affected_keys",
                                        [STAGE_RECOMPUTE] = "recompute"};
    return names[kind];
}

/* "what (file:line)" */
static const char *cite(const Plan *plan, const char *what, Position position)
{
    if (!position.source)
        return what;
    g_autofree char *file = g_path_get_basename(position_path(position));
    return arena_printf(plan->tree->arena, "%s (%s:%d)", what, file, position_line(position));
}

static const char *cite_call(const Plan *plan, const Expr *call, const char *rest)
{
    Arena *arena = plan->tree->arena;
    const char *name = arena_printf(arena, "%s(%s)", call->function->name, call->distinct ? "DISTINCT" : "");
    return arena_printf(arena, "%s %s", cite(plan, name, call->position), rest);
}

static Stage *stage_new(const Plan *plan, StageKind kind, const char *reason)
{
    Stage *stage = ARENA_NEW(plan->tree->arena, Stage);
    *stage = (Stage){.kind = kind, .reason = reason, .carried = arena_list(plan->tree->arena)};
    return stage;
}

static Stage *rows_stage(const Plan *plan)
{
    return stage_new(plan, STAGE_ROWS, "each changed input row gives its own changes to the output");
}

static bool is_open_as(Draft draft, StageKind kind)
{
    return draft.open && draft.open->kind == kind;
}

static bool reads_stage(const Plan *plan, Rel *rel)
{
    const GPtrArray *leaves = rel_leaves(plan->tree, rel);
    FOR_EACH (Rel, leaf, leaves)
        FOR_EACH (Stage, stage, plan->stages)
            if (leaf->kind == REL_TABLE && leaf->binding && input_of(leaf) == &stage->output)
                return true;
    return false;
}

bool plan_is_append_only(const Plan *plan, Rel *rel)
{
    /* A stream never revises what it has made of a static table. */
    if (!rel || rel->kind == REL_VALUES || (plan->flow->streaming && !reads_stage(plan, rel)))
        return true;
    if (rel->kind == REL_TABLE)
        return rel->binding && input_of(rel)->append_only;
    if (rel->kind == REL_FILES ||
        (rel->kind == REL_JOIN && rel->join != JOIN_INNER && !plan->flow->streaming))
        return false;
    return plan_is_append_only(plan, rel->input) && plan_is_append_only(plan, rel->right);
}

/* Ends the draft's stage, and returns a scan of its `columns`. */
static Rel *store(Plan *plan, Draft draft, GPtrArray *columns)
{
    Tree *tree = plan->tree;
    Stage *stage = draft.open ? draft.open : rows_stage(plan);
    GPtrArray *stored = arena_concat(tree->arena, columns, NULL);
    FOR_EACH (Column, column, stage->carried)
        if (column_position(stored, column) < 0)
            g_ptr_array_add(stored, column);
    stage->query = rel_select(tree, draft.rel, stored);
    stage->visible = columns->len;
    stage->part = (int)plan->stages->len + 1;
    stage->output.name = "a private table";
    stage->output.append_only = stage->kind == STAGE_ROWS
                                    ? plan_is_append_only(plan, draft.rel)
                                    : stage->kind == STAGE_MERGE && stage->states->len == 0;
    g_ptr_array_add(plan->stages, stage);
    return rel_scan(tree, columns, &stage->output, SCAN_NOW);
}

/* The draft with nothing open, giving exactly `columns`. */
static Rel *close_draft(Plan *plan, Draft draft, GPtrArray *columns)
{
    return draft.open ? store(plan, draft, columns) : draft.rel;
}

/* A stream's rows pass only once, so an operator that must read them again needs them stored. */
static Rel *keep_stream(Plan *plan, Rel *rel)
{
    return rel_reads_stream(plan->tree, rel) ? store(plan, (Draft){.rel = rel}, rel->columns) : rel;
}

static Rel *recompute_input(Plan *plan, Draft draft, GPtrArray *columns)
{
    return is_open_as(draft, STAGE_RECOMPUTE) ? draft.rel
                                              : keep_stream(plan, close_draft(plan, draft, columns));
}

static Draft recompute(Plan *plan, const Rel *rel, Draft left, Draft right, const char *reason)
{
    Rel *copy = rel_with_input(plan->tree, rel, recompute_input(plan, left, rel->input->columns));
    if (rel->right)
        copy->right = recompute_input(plan, right, rel->right->columns);
    Stage *stage = is_open_as(left, STAGE_RECOMPUTE)    ? left.open
                   : is_open_as(right, STAGE_RECOMPUTE) ? right.open
                                                        : stage_new(plan, STAGE_RECOMPUTE, reason);
    return (Draft){copy, stage, true};
}

/* Lets the open stage's keys and states through a projection, reusing outputs that are those very columns. */
static Rel *project_carrying(Tree *tree, const Rel *project, Draft below)
{
    GPtrArray *columns = arena_concat(tree->arena, project->columns, NULL);
    GPtrArray *exprs = arena_concat(tree->arena, project->exprs, NULL);
    FOR_EACH (Column, carried, below.open->carried) {
        guint position = 0;
        while (position < exprs->len && !(((Expr *)exprs->pdata[position])->kind == EXPR_COLUMN &&
                                          ((Expr *)exprs->pdata[position])->column == carried))
            position++;
        if (position == exprs->len) {
            g_ptr_array_add(columns, column_new(tree, carried->name, carried->type));
            g_ptr_array_add(exprs, expr_column(tree, carried));
        }
        below.open->carried->pdata[carried_index] = columns->pdata[position];
    }
    return rel_project(tree, below.rel, columns, exprs);
}

static Draft cut_row_wise(Plan *plan, const Rel *rel, Draft below)
{
    if (rel->kind == REL_PROJECT && below.open)
        return (Draft){project_carrying(plan->tree, rel, below), below.open, true};
    /* A merge needs the state of groups that a filter hides. */
    if (!is_open_as(below, STAGE_MERGE))
        return (Draft){rel_with_input(plan->tree, rel, below.rel), below.open, below.has_state};
    return (Draft){rel_with_input(plan->tree, rel, store(plan, below, rel->input->columns)), NULL, true};
}

/* Sets the stage's input and keys, adding a column for each key that is not one yet. */
static void key_stage(Tree *tree, Stage *stage, Rel *input, const GPtrArray *keys)
{
    stage->keys = arena_list(tree->arena);
    FOR_EACH (Expr, key, keys) {
        if (key->kind != EXPR_COLUMN)
            input = rel_extend(tree, input, "key", key);
        g_ptr_array_add(stage->keys, key->kind == EXPR_COLUMN ? key->column : rel_last_column(input));
    }
    stage->input = input;
}

static bool has_time_key(const Rel *aggregate)
{
    FOR_EACH (Expr, key, aggregate->keys)
        if (narrow_is_time(key->type))
            return true;
    return false;
}

/* Only the columns that the aggregate uses are kept, so that others may come and go upstream. */
static Rel *keep_stream_for(Plan *plan, const Rel *aggregate, Rel *rows)
{
    Tree *tree = plan->tree;
    if (!rel_reads_stream(tree, rows))
        return rows;
    GPtrArray *used = node_columns_used(tree, aggregate, rows->columns);
    return keep_stream(plan,
                       rel_select(tree, rows, used->len ? used : list_slice(tree, rows->columns, 0, 1)));
}

static Rel *store_set(void *plan, Rel *set)
{
    Draft draft = cut(plan, set, false);
    draft.open->is_set = true;
    draft.open->reason = "the distinct values of each group are kept";
    return store(plan, draft, set->columns);
}

static Draft cut_aggregate(Plan *plan, const Rel *rel, Draft below)
{
    Tree *tree = plan->tree;
    guint key_count = list_length(rel->keys);
    const Expr *obstacle = merge_obstacle(rel);
    Rel *rows = close_draft(plan, below, rel->input->columns);
    /* Groups by time fall quiet as they age: computing the few live ones again beats keeping all their sets.
     */
    if (obstacle && !plan->stateless_reason && !has_time_key(rel) && normalise_suits_distinct_calls(rel)) {
        const Rel *over_stored = rel_with_input(tree, rel, keep_stream_for(plan, rel, rows));
        return cut(plan, normalise_distinct_calls(tree, over_stored, store_set, plan), false);
    }

    bool merges = !obstacle && !plan->stateless_reason;
    const char *reason =
        merges      ? "changes are merged into each group's running state"
        : !obstacle ? plan->stateless_reason
        : obstacle->distinct && has_time_key(rel)
            ? cite_call(plan, obstacle, "by time is cheaper to compute again for the touched groups")
            : cite_call(plan, obstacle, "needs all rows of a group");
    if (!merges && key_count == 0) {
        Rel *kept = keep_stream_for(plan, rel, rows);
        return recompute(plan, rel_with_input(tree, rel, kept), (Draft){.rel = kept}, (Draft){0}, reason);
    }

    Stage *stage = stage_new(plan, merges ? STAGE_MERGE : STAGE_KEYS, reason);
    bool retracts = !plan_is_append_only(plan, rows);
    key_stage(tree, stage, merges && !retracts ? rows : keep_stream_for(plan, rel, rows), rel->keys);
    Rel *aggregate =
        rel_aggregate(tree, stage->input, rel->columns, expr_columns(tree, stage->keys), rel->exprs);
    if (!merges) {
        stage->aggregate = aggregate;
        stage->carried = list_slice(tree, rel->columns, 0, key_count);
        return (Draft){aggregate, stage, true};
    }
    stage->states = arena_list(tree->arena);
    const Rel *finish = merge_split(tree, aggregate, retracts, stage->states);
    stage->aggregate = finish->input;
    stage->carried = arena_concat(tree->arena, stage->aggregate->columns, NULL);
    return (Draft){project_carrying(tree, finish, (Draft){stage->aggregate, stage, true}), stage, true};
}

/* Whether each partition lies within one group of the open stage. */
static bool partitions_within(const Stage *open, const GPtrArray *partition)
{
    for (guint i = 0; i < open->keys->len; i++) {
        const Column *key = open->carried->pdata[i];
        bool found = false;
        FOR_EACH (Expr, part, partition)
            found = found || (part->kind == EXPR_COLUMN && part->column == key);
        if (!found)
            return false;
    }
    return true;
}

static Draft cut_window(Plan *plan, const Rel *rel, Draft below)
{
    const Expr *call = rel->exprs->pdata[0];
    const GPtrArray *partition = call->window->partition;
    if (list_length(partition) == 0)
        return recompute(plan, rel, below, (Draft){0}, cite_call(plan, call, "has no PARTITION BY"));
    if (is_open_as(below, STAGE_KEYS) && partitions_within(below.open, partition)) {
        below.open->tail = NULL;
        return (Draft){rel_with_input(plan->tree, rel, below.rel), below.open, true};
    }
    Stage *stage =
        stage_new(plan, STAGE_KEYS, cite_call(plan, call, "needs the other rows of its partition"));
    key_stage(plan->tree, stage, keep_stream(plan, close_draft(plan, below, rel->input->columns)), partition);
    Rel *window = rel_with_input(plan->tree, rel, stage->input);
    stage->carried = arena_concat(plan->tree->arena, stage->keys, NULL);
    stage->tail = window_tail_find(plan->tree, window);
    if (stage->tail) {
        g_ptr_array_add(stage->carried, stage->tail->order);
        stage->reason =
            cite_call(plan, call, "needs earlier rows: a partition is computed again from its first change");
    }
    return (Draft){window, stage, true};
}

static Draft cut_pair(Plan *plan, const Rel *rel, Draft left, Draft right)
{
    Rel *copy = rel_with_input(plan->tree, rel, close_draft(plan, left, rel->input->columns));
    copy->right = close_draft(plan, right, rel->right->columns);
    /* The static side may have changed since a row was made, and then that row cannot be made again to
     * retract it. */
    if (plan->flow->streaming && rel->kind == REL_JOIN && !plan_is_append_only(plan, copy))
        return recompute(plan, copy, (Draft){.rel = copy->input}, (Draft){.rel = copy->right},
                         cite(plan, "a join follows an aggregate of the stream", rel->position));
    /* A full join reads the changes of each side several times, so nesting them unstored would multiply. */
    bool is_full = rel->kind == REL_JOIN && rel->join == JOIN_FULL;
    return (Draft){copy, is_full ? rows_stage(plan) : NULL, left.has_state || right.has_state};
}

/* Why the node's expressions may give other values for the same rows, or NULL. */
static const char *impurity(const Plan *plan, const Rel *rel, bool has_state)
{
    if (plan->flow->streaming && !has_state && rel->kind != REL_AGGREGATE)
        return NULL;
    const Expr *subquery = node_subquery(plan->tree, rel);
    const Expr *call = plan->flow->streaming && has_state ? node_volatile_call(plan->tree, rel) : NULL;
    return subquery
               ? cite(plan, "a subquery that cannot run as a join may change any row", subquery->position)
           : call ? cite_call(plan, call, "is volatile")
                  : NULL;
}

static Draft cut(Plan *plan, Rel *rel, bool order_matters)
{
    Tree *tree = plan->tree;
    if (rel->kind == REL_VALUES && node_subquery(tree, rel))
        return (Draft){rel, stage_new(plan, STAGE_RECOMPUTE, impurity(plan, rel, true)), true};
    if (!rel->input || (plan->flow->streaming && !rel_reads_stream(tree, rel) && !reads_stage(plan, rel)))
        return (Draft){rel, NULL, reads_stage(plan, rel)};
    if (rel->kind == REL_SORT && !rel->limit && !rel->offset && !order_matters)
        return cut(plan, rel->input, false);
    Rel *as_joins = normalise_to_joins(tree, rel);
    if (as_joins)
        return cut(plan, as_joins, order_matters);

    order_matters =
        order_matters || rel->kind == REL_AGGREGATE || rel->kind == REL_WINDOW || rel->kind == REL_SORT;
    Draft left = cut(plan, rel->input, order_matters);
    Draft right = rel->right ? cut(plan, rel->right, order_matters) : (Draft){0};
    const char *impure = impurity(plan, rel, left.has_state || right.has_state);
    if (impure || is_open_as(left, STAGE_RECOMPUTE) || is_open_as(right, STAGE_RECOMPUTE))
        return recompute(plan, rel, left, right, impure);
    switch (rel->kind) {
    case REL_PROJECT:
    case REL_FILTER:
    case REL_GENERATE:
        return cut_row_wise(plan, rel, left);
    case REL_JOIN:
    case REL_UNION_ALL:
        return cut_pair(plan, rel, left, right);
    case REL_AGGREGATE:
        return cut_aggregate(plan, rel, left);
    case REL_WINDOW:
        return cut_window(plan, rel, left);
    case REL_SORT:
        return recompute(plan, rel, left, right,
                         cite(plan, "ORDER BY or LIMIT looks at all rows", rel->position));
    default:
        return recompute(plan, rel, left, right,
                         cite(plan, "an operator has no incremental form", rel->position));
    }
}

static const char *find_stateless_reason(Plan *plan)
{
    const char *reason = plan->flow->refresh_policy == REFRESH_FULL ? "its REFRESH POLICY is FULL" : NULL;
    GPtrArray *nodes = rel_nodes(plan->tree, plan->flow->query);
    FOR_EACH (Expectation, expectation, plan->flow->expectations)
        g_ptr_array_add(nodes, rel_filter(plan->tree, plan->flow->query, expectation->condition));
    FOR_EACH (Rel, node, nodes) {
        const Expr *call = node_volatile_call(plan->tree, node);
        if (call) {
            plan->is_volatile = true;
            return cite_call(plan, call, "is volatile");
        }
        if (node->kind == REL_FILES && !reason)
            reason = cite(plan, "read_files without STREAM does not tell which rows changed", node->position);
    }
    return reason;
}

static const char *describe_layout(const Plan *plan)
{
    Tree *tree = plan->tree;
    g_autoptr(GString) text = g_string_new(LAYOUT_VERSION);
    FOR_EACH (Stage, stage, plan->stages)
        g_string_append_printf(text, " %s %s", stage_strategy(stage->kind),
                               type_name(tree->arena, columns_to_schema(tree, stage->query->columns)));
    return arena_own(tree->arena, g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1), g_free);
}

Plan *plan_flow(Tree *tree, const Flow *flow)
{
    Plan *plan = ARENA_NEW(tree->arena, Plan);
    *plan = (Plan){.tree = tree, .flow = flow, .stages = arena_list(tree->arena)};
    if (flow->gate || flow->capture) {
        (flow->gate ? closing_windows_plan : capture_plan)(plan);
        plan->layout = describe_layout(plan);
        return plan;
    }
    if (!flow->streaming)
        plan->stateless_reason = find_stateless_reason(plan);

    GPtrArray *columns = flow->query->columns;
    Draft top = cut(plan, flow->query, false);
    /* Groups that an expectation drops are needed again: by a merge, and to take them out of the quarantine.
     */
    if ((is_open_as(top, STAGE_MERGE) || (is_open_as(top, STAGE_KEYS) && !plan->stateless_reason)) &&
        expectations_keep(plan))
        top = (Draft){store(plan, top, columns), NULL, true};
    store(plan, top, columns);
    Stage *last = plan->stages->pdata[plan->stages->len - 1];
    last->part = 0;
    last->output.name = flow->name;
    lookup_mark_unused(plan);
    plan->layout = describe_layout(plan);
    return plan;
}

const char *plan_obstacle(const Plan *plan)
{
    const Stage *last = plan->stages->pdata[plan->stages->len - 1];
    return plan->stateless_reason          ? plan->stateless_reason
           : last->kind == STAGE_RECOMPUTE ? last->reason
                                           : NULL;
}
