#include "plan/refresh.h"

#include "plan/expectations.h"
#include "plan/lookup.h"
#include "plan/merge.h"
#include "plan/narrow.h"
#include "plan/shape.h"
#include "plan/window_tail.h"
#include "sql/analyse.h"

static bool matches_whole_rows(const Refresh *refresh)
{
    return refresh->strategy == STAGE_ROWS || refresh->strategy == STAGE_RECOMPUTE;
}

Rel *refresh_split_dropped(Refresh *refresh)
{
    Tree *tree = refresh->plan->tree;
    Expr *kept = refresh->stage->part == 0 ? expectations_keep(refresh->plan) : NULL;
    if (!kept || refresh->strategy != STAGE_ROWS)
        return NULL;
    Rel *net = refresh->delta;
    Expr *stays = expr_template(tree, "?1 > 0 OR ?2", expr_column(tree, rel_last_column(net)), kept, NULL);
    refresh->delta = rel_filter(tree, net, stays);
    return rel_filter(tree, net, expr_template(tree, "NOT ?1", stays, NULL));
}

static Rel *touched_keys(Tree *tree, const Stage *stage, Rel *changes)
{
    Expr *call = stage->tail
                     ? expr_template(tree, "min(?1)",
                                     window_tail_position(tree, stage->tail, stage->tail->order), NULL)
                 : stage->keys->len ? NULL
                                    : expr_template(tree, "count(*)", NULL);
    return rel_group(tree, changes, stage->keys, arena_list_of(tree->arena, call, NULL));
}

static const WindowTail *tail_of(const Refresh *refresh)
{
    return refresh->strategy == STAGE_KEYS ? refresh->stage->tail : NULL;
}

Refresh refresh_from_changes(const Plan *plan, Stage *stage, const Keeper *keeper)
{
    Tree *tree = plan->tree;
    Changes changes = changes_of(tree, stage->kind == STAGE_ROWS ? stage->query : stage->input, keeper);
    Refresh refresh = {plan, stage, stage->kind, stage->reason, .retracts = changes.weight != NULL};
    if (!changes.rel)
        return refresh;
    if (stage->kind == STAGE_ROWS) {
        refresh.appends = !changes.weight;
        refresh.delta = refresh.appends ? changes.rel : changes_net(tree, changes);
    } else if (stage->kind == STAGE_MERGE && (!changes.weight || merge_can_retract(stage))) {
        refresh.delta = merge_partials(tree, stage, changes.rel, changes.weight);
    } else {
        if (stage->kind == STAGE_MERGE)
            refresh.reason =
                "rows were deleted, which cannot be taken out of a minimum, a maximum or a float exactly";
        refresh.strategy = STAGE_KEYS;
        refresh.delta = touched_keys(tree, stage, changes.rel);
    }
    return refresh;
}

Refresh refresh_from_rows(const Plan *plan, Stage *stage, Rel *old, Rel *rows)
{
    Tree *tree = plan->tree;
    GPtrArray *columns = stage->query->columns;
    Rel *stored = old ? rel_select(tree, old, columns) : rel_scan(tree, columns, &stage->output, SCAN_NOW);
    return (Refresh){plan,
                     stage,
                     STAGE_RECOMPUTE,
                     stage->reason,
                     .delta = changes_net(tree, changes_between(tree, stored, rows)),
                     .compared = old};
}

/* The delta's columns by which stored rows are found. */
static GPtrArray *refresh_keys(const Refresh *refresh)
{
    guint count =
        matches_whole_rows(refresh) ? refresh->stage->query->columns->len : refresh->stage->keys->len;
    return list_slice(refresh->plan->tree, refresh->delta->columns, 0, count);
}

static GPtrArray *measured_keys(const Refresh *refresh)
{
    /* Each measure costs planning time, and a few ranges prune about as well as hundreds. */
    enum { MOST_MEASURED = 16 };
    const GPtrArray *keys = refresh_keys(refresh);
    return list_slice(refresh->plan->tree, keys, 0, MIN(keys->len, MOST_MEASURED));
}

Rel *refresh_measure(const Refresh *refresh)
{
    /* A merge reads only its own stored rows, and so few take less time than the measures. */
    enum { FEW_ROWS = 10000 };
    if (refresh->strategy == STAGE_MERGE && refresh->stage->output.rows < FEW_ROWS)
        return NULL;
    Tree *tree = refresh->plan->tree;
    GPtrArray *calls = arena_list(tree->arena);
    Expr *deletes = NULL;
    if (matches_whole_rows(refresh)) {
        Expr *copies = expr_column(tree, rel_last_column(refresh->delta));
        deletes = expr_template(tree, "?1 < 0", copies, NULL);
        g_ptr_array_add(calls, expr_template(tree, "sum(if(?2, -?1, 0))", copies, deletes, NULL));
        g_ptr_array_add(calls, expr_template(tree, "max(?1)", copies, NULL));
    }
    if (tail_of(refresh))
        g_ptr_array_add(
            calls, expr_template(tree, "min(?1)", expr_column(tree, rel_last_column(refresh->delta)), NULL));
    const GPtrArray *keys = measured_keys(refresh);
    FOR_EACH (Column, key, keys) {
        Expr *is_null = expr_template(tree, "?1 IS NULL", expr_column(tree, key), NULL);
        Expr *ordinal = narrow_ordinal(tree, key);
        const GPtrArray *measures =
            arena_list_of(tree->arena, expr_template(tree, "count_if(?1)", is_null, NULL),
                          ordinal ? expr_template(tree, "min(?1)", ordinal, NULL) : NULL,
                          ordinal ? expr_template(tree, "max(?1)", ordinal, NULL) : NULL, NULL);
        FOR_EACH (Expr, measure, measures) {
            Expr *filtered = expr_copy(tree, measure);
            filtered->filter = deletes;
            g_ptr_array_add(calls, filtered);
        }
    }
    return calls->len ? rel_group(tree, refresh->delta, NULL, calls) : NULL;
}

void refresh_read_measures(Refresh *refresh, const int64_t *measures)
{
    Tree *tree = refresh->plan->tree;
    if (matches_whole_rows(refresh)) {
        refresh->rows_to_delete = *measures++;
        refresh->most_copies = *measures++;
    }
    if (tail_of(refresh))
        refresh->since = *measures++;
    refresh->key_ranges = arena_list(tree->arena);
    const GPtrArray *keys = measured_keys(refresh);
    FOR_EACH (Column, key, keys) {
        Range *range = ARENA_NEW(tree->arena, Range);
        *range = (Range){INT64_MIN, INT64_MAX, *measures++ > 0};
        if (narrow_ordinal(tree, key)) {
            range->low = *measures++;
            range->high = *measures++;
        }
        g_ptr_array_add(refresh->key_ranges, range);
    }
}

/* Joins `rows` to the delta's rows with the same `keys`, reading only what the keys' ranges allow. */
static Rel *join_delta(const Refresh *refresh, JoinKind kind, Rel *rows, const GPtrArray *keys, Rel *delta)
{
    Tree *tree = refresh->plan->tree;
    if (keys->len == 0)
        return rows;
    GPtrArray *matches = arena_list(tree->arena);
    bool has_nulls = false;
    FOR_EACH (Column, key, keys) {
        const Range *range =
            key_index < list_length(refresh->key_ranges) ? refresh->key_ranges->pdata[key_index] : NULL;
        if (range && narrow_ordinal(tree, key))
            rows = narrow_to_range(tree, rows, key, *range);
        /* Plain equality lets the engine filter the scan by the delta's keys. */
        bool nulls_match = !range || range->with_nulls || key->type->kind >= TYPE_ARRAY;
        has_nulls = has_nulls || nulls_match;
        g_ptr_array_add(matches, expr_same(tree, key, delta->columns->pdata[key_index], nulls_match));
    }
    if (kind != JOIN_ANTI)
        rows = lookup_narrow(tree, rows, expr_columns(tree, keys), refresh->delta,
                             expr_columns(tree, refresh_keys(refresh)), has_nulls);
    return rel_join(tree, kind, rows, delta, expr_all(tree, matches));
}

static Rel *delta_apart(const Refresh *refresh)
{
    Tree *tree = refresh->plan->tree;
    return rel_relabel(tree, refresh->delta, columns_like(tree, refresh->delta->columns));
}

/* The rows of a join with the delta from the position in `since` on. */
static Rel *from_position(const Refresh *refresh, Rel *joined, Column *order, Expr *since)
{
    Tree *tree = refresh->plan->tree;
    return rel_filter(
        tree, joined,
        expr_template(tree, "?1 >= ?2", window_tail_position(tree, tail_of(refresh), order), since, NULL));
}

static Rel *input_from(const Refresh *refresh, int64_t position)
{
    const Stage *stage = refresh->stage;
    return position == INT64_MIN ? stage->input
                                 : narrow_to_range(refresh->plan->tree, stage->input, stage->tail->order,
                                                   window_tail_range(stage->tail, position));
}

Rel *refresh_tail_starts(const Refresh *refresh, int64_t from)
{
    Tree *tree = refresh->plan->tree;
    const WindowTail *tail = tail_of(refresh);
    if (!tail || tail->rows_back <= 0)
        return NULL;
    Rel *delta = delta_apart(refresh);
    Expr *position = window_tail_position(tree, tail, tail->order);
    Expr *start = expr_template(tree, "weir_top(if(?1 < ?2 AND ?1 >= ?4, ?1, NULL), ?3)", position,
                                expr_column(tree, rel_last_column(delta)), expr_bigint(tree, tail->rows_back),
                                expr_bigint(tree, from), NULL);
    Rel *rows = join_delta(refresh, JOIN_INNER, input_from(refresh, from), refresh->stage->keys, delta);
    /* A partition whose rows since then are all gone needs no start. */
    return rel_group(tree, rows, delta->columns, arena_list_of(tree->arena, start, NULL));
}

Rel *refresh_measure_starts(const Refresh *refresh)
{
    Tree *tree = refresh->plan->tree;
    Expr *since = expr_column(tree, refresh->starts->columns->pdata[refresh->stage->keys->len]);
    Expr *start = expr_column(tree, rel_last_column(refresh->starts));
    return rel_group(
        tree, refresh->starts, NULL,
        arena_list_of(tree->arena, expr_template(tree, "count_if(?1 IS NULL)", start, NULL),
                      expr_template(tree, "min(?1)", start, NULL),
                      expr_template(tree, "max(CAST(least(double(?1) - double(?2), 1e18) AS BIGINT))", since,
                                    start, NULL),
                      NULL));
}

/* The touched partitions from as far back as their changed rows look, with each one's first change in
 * `since`. */
static Rel *tail_input(const Refresh *refresh, Expr **since)
{
    Tree *tree = refresh->plan->tree;
    const Stage *stage = refresh->stage;
    Rel *touched = refresh->starts ?: delta_apart(refresh);
    *since = expr_column(tree, touched->columns->pdata[stage->keys->len]);
    if (!refresh->starts)
        return join_delta(refresh, JOIN_INNER, stage->input, stage->keys, touched);
    return from_position(
        refresh,
        join_delta(refresh, JOIN_INNER, input_from(refresh, refresh->first_start), stage->keys, touched),
        stage->tail->order,
        expr_template(tree, "coalesce(?1, ?2)", expr_column(tree, rel_last_column(touched)),
                      expr_bigint(tree, INT64_MIN), NULL));
}

static Rel *new_tails(const Refresh *refresh)
{
    Tree *tree = refresh->plan->tree;
    const WindowTail *tail = refresh->stage->tail;
    Expr *since = NULL;
    Rel *window = rel_with_input(tree, tail->window, tail_input(refresh, &since));
    return rel_replace_base(
        tree, refresh->stage->query, tail->window,
        rel_select(tree, from_position(refresh, window, tail->order, since), tail->window->columns));
}

Rel *refresh_touched_input(const Refresh *refresh)
{
    Expr *since = NULL;
    if (tail_of(refresh))
        return tail_input(refresh, &since);
    return join_delta(refresh, JOIN_SEMI, refresh->stage->input, refresh->stage->keys, delta_apart(refresh));
}

static Rel *scan_placed(const Refresh *refresh)
{
    if (refresh->compared)
        return refresh->compared;
    return rel_scan_placed(refresh->plan->tree, refresh->stage->query->columns, &refresh->stage->output);
}

static Rel *deletes_apart(const Refresh *refresh)
{
    Tree *tree = refresh->plan->tree;
    Rel *delta = delta_apart(refresh);
    return rel_filter(tree, delta,
                      expr_template(tree, "?1 < 0", expr_column(tree, rel_last_column(delta)), NULL));
}

Rel *refresh_limit_copies(const Refresh *refresh, Rel *old)
{
    Tree *tree = refresh->plan->tree;
    Rel *deletes = deletes_apart(refresh);
    Expr *copies = expr_column(tree, rel_last_column(deletes));
    GPtrArray *columns = refresh->stage->query->columns;
    Expr *number = expr_copy(tree, expr_template(tree, "row_number() OVER (ORDER BY ?1)", copies, NULL));
    number->window->partition = expr_columns(tree, columns);
    number->window->order = arena_list(tree->arena);
    Column *copy = column_new(tree, "copy", number->type);
    Rel *numbered =
        rel_window(tree, join_delta(refresh, JOIN_INNER, old, columns, deletes),
                   arena_list_of(tree->arena, copy, NULL), arena_list_of(tree->arena, number, NULL));
    Expr *is_wanted = expr_template(tree, "?1 <= -?2", expr_column(tree, copy), copies, NULL);
    return rel_select(tree, rel_filter(tree, numbered, is_wanted), old->columns);
}

static Rel *stored_groups(const Refresh *refresh, Rel *stored)
{
    GPtrArray *keys = list_slice(refresh->plan->tree, refresh->stage->carried, 0, refresh->stage->keys->len);
    Rel *delta = delta_apart(refresh);
    if (!tail_of(refresh))
        return join_delta(refresh, JOIN_SEMI, stored, keys, delta);
    Tree *tree = refresh->plan->tree;
    Column *order = refresh->stage->carried->pdata[keys->len];
    Rel *recent = narrow_to_range(tree, stored, order, window_tail_range(tail_of(refresh), refresh->since));
    return rel_select(tree,
                      from_position(refresh, join_delta(refresh, JOIN_INNER, recent, keys, delta), order,
                                    expr_column(tree, rel_last_column(delta))),
                      stored->columns);
}

/* A set without states never changes a row that it has. */
static bool only_adds_keys(const Refresh *refresh)
{
    return refresh->strategy == STAGE_MERGE && refresh->stage->states->len == 0;
}

Rel *refresh_old_rows(const Refresh *refresh)
{
    if (matches_whole_rows(refresh))
        return refresh->rows_to_delete ? join_delta(refresh, JOIN_SEMI, scan_placed(refresh),
                                                    refresh->stage->query->columns, deletes_apart(refresh))
                                       : NULL;
    return only_adds_keys(refresh) ? NULL : stored_groups(refresh, scan_placed(refresh));
}

static Rel *new_copies(const Refresh *refresh)
{
    Tree *tree = refresh->plan->tree;
    Expr *copies = expr_column(tree, rel_last_column(refresh->delta));
    Rel *rows = rel_filter(tree, refresh->delta, expr_template(tree, "?1 > 0", copies, NULL));
    if (refresh->most_copies > 1)
        rows = rel_repeat(tree, rows, copies);
    return rel_select(tree, rows, refresh->stage->query->columns);
}

/* The stage's keys and states, from its stored rows. */
static Rel *carried_columns(const Refresh *refresh, Rel *stored)
{
    Tree *tree = refresh->plan->tree;
    const GPtrArray *carried = refresh->stage->carried;
    return rel_project(tree, stored, columns_like(tree, carried), expr_columns(tree, carried));
}

static Rel *new_keys(const Refresh *refresh)
{
    Tree *tree = refresh->plan->tree;
    Stage *stage = refresh->stage;
    Rel *known = carried_columns(
        refresh, stored_groups(refresh, rel_scan(tree, stage->query->columns, &stage->output, SCAN_NOW)));
    return join_delta(refresh, JOIN_ANTI, refresh->delta, refresh->delta->columns, known);
}

Rel *refresh_new_rows(const Refresh *refresh, Rel *old)
{
    Tree *tree = refresh->plan->tree;
    const Stage *stage = refresh->stage;
    if (matches_whole_rows(refresh))
        return new_copies(refresh);
    if (tail_of(refresh))
        return new_tails(refresh);
    if (refresh->strategy == STAGE_KEYS)
        return rel_replace_base(tree, stage->query, stage->input, refresh_touched_input(refresh));
    Rel *groups =
        only_adds_keys(refresh)
            ? new_keys(refresh)
            : merge_combine(tree, stage, rel_union_all(tree, carried_columns(refresh, old), refresh->delta),
                            refresh->retracts);
    return rel_replace_base(tree, stage->query, stage->aggregate, groups);
}
