#include "plan/capture/capture.h"

#include "plan/lookup.h"
#include "plan/narrow.h"
#include "plan/shape.h"
#include "sql/analyse.h"
#include "sql/coerce.h"

static Stage *add_stage(Plan *plan, int part, GPtrArray *columns, guint visible)
{
    Stage *stage = ARENA_NEW(plan->tree->arena, Stage);
    *stage = (Stage){.kind = STAGE_KEYS,
                     .part = part,
                     .query = rel_values(plan->tree, columns, arena_list(plan->tree->arena)),
                     .visible = visible,
                     .output.name = part ? "a private table" : plan->flow->name,
                     .reason = "change events are applied to their keys"};
    g_ptr_array_add(plan->stages, stage);
    return stage;
}

void capture_plan(Plan *plan)
{
    Arena *arena = plan->tree->arena;
    const ChangeCapture *rules = plan->flow->capture;
    GPtrArray *columns = plan->flow->query->columns, *sequence = arena_list_of(arena, rules->sequence, NULL);
    Capture *capture = ARENA_NEW(arena, Capture);
    *capture = (Capture){
        .tree = plan->tree,
        .rules = rules,
        .table_columns = columns,
        .keys = arena_list(arena),
        .event_columns = arena_concat(
            arena, arena_list_of(arena, rules->kind, rules->sequence, rules->listed, NULL), columns),
        .last_event_decides = !rules->spec->keeps_history && !rules->spec->ignores_nulls && !rules->listed,
    };
    FOR_EACH (Column, column, columns)
        if (change_capture_is_key(rules, column->name))
            g_ptr_array_add(capture->keys, column);
    capture->kept = add_stage(plan, CAPTURE_KEPT_PART, capture->event_columns, capture->event_columns->len);
    capture->truncations = add_stage(plan, CAPTURE_TRUNCATIONS_PART, sequence, 1);
    capture->table = add_stage(
        plan, 0, arena_concat(arena, columns, capture->last_event_decides ? sequence : NULL), columns->len);
    plan->capture = capture;
}

static Rel *carry(Tree *tree, Rel *rel, GPtrArray *columns)
{
    if (column_position(rel->columns, columns->pdata[0]) >= 0)
        return rel;
    return rel_project(tree, carry(tree, rel->input, columns),
                       arena_concat(tree->arena, rel->columns, columns),
                       arena_concat(tree->arena, rel->exprs, expr_columns(tree, columns)));
}

Rel *capture_arrivals(const Capture *capture, Rel *rows)
{
    const ChangeCapture *rules = capture->rules;
    return carry(capture->tree, rows,
                 arena_list_of(capture->tree->arena, rules->kind, rules->sequence, rules->given_sequence,
                               rules->fault, rules->listed, NULL));
}

Expr *capture_is_kind(const Capture *capture, EventKind kind)
{
    Tree *tree = capture->tree;
    return expr_template(tree, "?1 = ?2", expr_column(tree, capture->rules->kind),
                         change_capture_kind(tree, kind), NULL);
}

static Expr *is_faulty(const Capture *capture)
{
    return expr_template(capture->tree, "?1 IS NOT NULL", expr_column(capture->tree, capture->rules->fault),
                         NULL);
}

static Expr *is_sound(const Capture *capture, EventKind kind)
{
    return expr_template(capture->tree, "?1 AND NOT ?2", capture_is_kind(capture, kind), is_faulty(capture),
                         NULL);
}

/* The sequence, and as many keys as are worth their planning time. */
static GPtrArray *ranged_columns(const Capture *capture)
{
    enum { MOST_RANGED_KEYS = 4 };
    Tree *tree = capture->tree;
    return arena_concat(tree->arena, arena_list_of(tree->arena, capture->rules->sequence, NULL),
                        list_slice(tree, capture->keys, 0, MIN(capture->keys->len, MOST_RANGED_KEYS)));
}

Rel *capture_measure(const Capture *capture, Rel *arrivals)
{
    Tree *tree = capture->tree;
    GPtrArray *calls =
        arena_list_of(tree->arena, expr_template(tree, "count_if(?1)", is_faulty(capture), NULL), NULL);
    for (EventKind kind = EVENT_UPSERT; kind <= EVENT_TRUNCATE; kind++)
        g_ptr_array_add(calls, expr_template(tree, "count_if(?1)", is_sound(capture, kind), NULL));
    const GPtrArray *ranged = ranged_columns(capture);
    FOR_EACH (Column, column, ranged) {
        Expr *ordinal = narrow_ordinal(tree, column);
        if (!ordinal)
            continue;
        g_ptr_array_add(calls, expr_template(tree, "min(?1)", ordinal, NULL));
        g_ptr_array_add(calls, expr_template(tree, "max(?1)", ordinal, NULL));
    }
    return rel_group(tree, arrivals, NULL, calls);
}

CaptureMeasures capture_read_measures(const Capture *capture, const int64_t *numbers)
{
    Tree *tree = capture->tree;
    const int64_t *kinds = numbers + 1, *bounds = kinds + EVENT_TRUNCATE + 1;
    GPtrArray *ranges = arena_list(tree->arena);
    const GPtrArray *ranged = ranged_columns(capture);
    FOR_EACH (Column, column, ranged) {
        Range *range = ARENA_NEW(tree->arena, Range);
        *range = (Range){INT64_MIN, INT64_MAX};
        if (narrow_ordinal(tree, column)) {
            range->low = *bounds++;
            range->high = *bounds++;
        }
        g_ptr_array_add(ranges, range);
    }
    return (CaptureMeasures){.faults = numbers[0],
                             .truncations = kinds[EVENT_TRUNCATE],
                             .deletes = kinds[EVENT_DELETE],
                             .upserts = kinds[EVENT_UPSERT],
                             .sequences = *(Range *)ranges->pdata[0],
                             .key_ranges = list_slice(tree, ranges, 1, ranges->len)};
}

Rel *capture_of_kind(const Capture *capture, Rel *arrivals, EventKind kind)
{
    return rel_filter(capture->tree, arrivals, is_sound(capture, kind));
}

/* Whatever else a delete carries means nothing, and must not make two deletes differ. */
static Rel *bare_deletes(const Capture *capture, Rel *arrivals)
{
    Tree *tree = capture->tree;
    const ChangeCapture *rules = capture->rules;
    GPtrArray *values = arena_list(tree->arena);
    FOR_EACH (Column, column, capture->event_columns) {
        bool counts = column == rules->kind || column == rules->sequence ||
                      column_position(capture->keys, column) >= 0 ||
                      (rules->spec->keeps_history && name_equal(column->name, CAPTURE_START));
        g_ptr_array_add(values, counts ? expr_column(tree, column) : expr_literal(tree, column->type, NULL));
    }
    return rel_project(tree, capture_of_kind(capture, arrivals, EVENT_DELETE),
                       columns_like(tree, capture->event_columns), values);
}

Rel *capture_events(const Capture *capture, Rel *upserts, Rel *arrivals)
{
    Tree *tree = capture->tree;
    Rel *events = rel_select(tree, upserts, capture->event_columns);
    if (capture->rules->spec->delete_when)
        events = rel_union_all(tree, events, bare_deletes(capture, arrivals));
    return capture_truncated(capture, JOIN_ANTI, events);
}

Rel *capture_placed(const Capture *capture, Stage *stage)
{
    return rel_scan_placed(capture->tree, stage->query->columns, &stage->output);
}

Rel *capture_places(const Capture *capture, Stage *stage)
{
    Rel *placed = capture_placed(capture, stage);
    Scan *scan = placed->binding;
    scan->unused = arena_list(capture->tree->arena);
    FOR_EACH (Column, column, stage->query->columns)
        if (column_position(capture->keys, column) < 0)
            g_ptr_array_add(scan->unused, column);
    return placed;
}

Rel *capture_truncated(const Capture *capture, JoinKind kind, Rel *rows)
{
    Tree *tree = capture->tree;
    Stage *stage = capture->truncations;
    if (kind == JOIN_ANTI && stage->output.rows == 0)
        return rows;
    Rel *all = rel_scan(tree, columns_like(tree, stage->query->columns), &stage->output, SCAN_NOW);
    Expr *highest = expr_template(tree, "max(?1)", expr_column(tree, rel_last_column(all)), NULL);
    Rel *last = rel_group(tree, all, NULL, arena_list_of(tree->arena, highest, NULL));
    return rel_join(tree, kind, rows, last,
                    expr_template(tree, "?1 <= ?2", expr_column(tree, capture->rules->sequence),
                                  expr_column(tree, rel_last_column(last)), NULL));
}

Rel *capture_matching(const Capture *capture, JoinKind kind, Rel *rows, Rel *others, GPtrArray *columns)
{
    Tree *tree = capture->tree;
    Rel *apart = rel_relabel(tree, rel_select(tree, others, columns), columns_like(tree, columns));
    GPtrArray *matches = arena_list(tree->arena);
    FOR_EACH (Column, column, columns) {
        /* Plain equality lets the engine filter the scan by the other side's values. */
        bool is_plain = !type_is_nested(column->type) &&
                        (column == capture->rules->sequence || column_position(capture->keys, column) >= 0);
        g_ptr_array_add(matches, expr_same(tree, column, apart->columns->pdata[column_index], !is_plain));
    }
    return rel_join(tree, kind, rows, apart, expr_all(tree, matches));
}

Rel *capture_of_keys(const Capture *capture, Rel *stored, Rel *events, const GPtrArray *key_ranges)
{
    FOR_EACH (Range, range, key_ranges) {
        Column *key = capture->keys->pdata[range_index];
        if (narrow_ordinal(capture->tree, key))
            stored = narrow_to_range(capture->tree, stored, key, *range);
    }
    GPtrArray *keys = expr_columns(capture->tree, capture->keys);
    stored = lookup_narrow(capture->tree, stored, keys, events, keys, false);
    return capture_matching(capture, JOIN_SEMI, stored, events, capture->keys);
}

Rel *capture_pool(const Capture *capture, Rel *events, Rel *stored)
{
    Tree *tree = capture->tree;
    Expr *nowhere = expr_literal(tree, type_simple(TYPE_BIGINT), NULL);
    return rel_append(tree, rel_extend(tree, rel_extend(tree, events, "file", nowhere), "row", nowhere),
                      stored);
}

Expr *capture_is_new(const Capture *capture, const Rel *pool)
{
    return expr_template(capture->tree, "?1 IS NULL",
                         expr_column(capture->tree, pool->columns->pdata[capture->event_columns->len]), NULL);
}

Rel *capture_distinct(const Capture *capture, Rel *pool)
{
    Tree *tree = capture->tree;
    GPtrArray *calls = arena_list(tree->arena);
    /* At most one of equal events is stored. */
    for (guint i = capture->event_columns->len; i < pool->columns->len; i++)
        g_ptr_array_add(calls,
                        expr_template(tree, "max(?1)", expr_column(tree, pool->columns->pdata[i]), NULL));
    return rel_relabel(tree, rel_group(tree, pool, capture->event_columns, calls), pool->columns);
}

Rel *capture_ties(const Capture *capture, Rel *pool)
{
    Tree *tree = capture->tree;
    GPtrArray *moment =
        arena_concat(tree->arena, capture->keys, arena_list_of(tree->arena, capture->rules->sequence, NULL));
    Rel *moments = rel_group(
        tree, pool, moment,
        arena_list_of(tree->arena, expr_template(tree, "count(*)", NULL),
                      expr_template(tree, "count_if(?1)", capture_is_new(capture, pool), NULL), NULL));
    Expr *ties =
        expr_template(tree, "sum(least(?1 - 1, ?2))", expr_column(tree, moments->columns->pdata[moment->len]),
                      expr_column(tree, rel_last_column(moments)), NULL);
    return rel_group(tree, moments, NULL, arena_list_of(tree->arena, ties, NULL));
}

Rel *capture_window(const Capture *capture, Rel *rows, const GPtrArray *calls)
{
    Tree *tree = capture->tree;
    GPtrArray *added = arena_list(tree->arena), *partitioned = arena_list(tree->arena);
    FOR_EACH (Expr, call, calls) {
        Expr *copy = expr_copy(tree, call);
        copy->window = ARENA_NEW(tree->arena, Window);
        *copy->window = *call->window;
        copy->window->partition = expr_columns(tree, capture->keys);
        g_ptr_array_add(partitioned, copy);
        g_ptr_array_add(added, column_new(tree, "value", call->type));
    }
    return calls->len ? rel_window(tree, rows, added, partitioned) : rows;
}

Rel *capture_numbered(const Capture *capture, Rel *pool, bool from_last)
{
    Tree *tree = capture->tree;
    const ChangeCapture *rules = capture->rules;
    GPtrArray *deciding = arena_concat(
        tree->arena, arena_list_of(tree->arena, rules->sequence, rules->kind, NULL), capture->table_columns);
    if (rules->listed)
        g_ptr_array_add(deciding, rules->listed);
    Expr *number =
        expr_template(tree, "row_number() OVER (ORDER BY ?1)", expr_column(tree, rules->kind), NULL);
    number->window->order = arena_list(tree->arena);
    FOR_EACH (Column, column, deciding) {
        if (column_position(capture->keys, column) >= 0)
            continue;
        Expr *value = expr_column(tree, column);
        SortKey *key = ARENA_NEW(tree->arena, SortKey);
        *key =
            (SortKey){type_is_ordered(column->type) ? value : expr_template(tree, "to_json(?1)", value, NULL),
                      from_last, !from_last};
        g_ptr_array_add(number->window->order, key);
    }
    return capture_window(capture, pool, arena_list_of(tree->arena, number, NULL));
}
