#include "plan/capture/last_event.h"

#include "plan/narrow.h"
#include "plan/shape.h"
#include "sql/analyse.h"

static Rel *rows_as_events(const Capture *capture, Rel *placed)
{
    Tree *tree = capture->tree;
    GPtrArray *columns = arena_concat(
        tree->arena, capture->event_columns,
        list_slice(tree, placed->columns, capture->table->query->columns->len, placed->columns->len));
    GPtrArray *values = expr_columns(tree, columns);
    values->pdata[0] = change_capture_kind(tree, EVENT_UPSERT);
    return rel_project(tree, placed, columns, values);
}

Rel *last_event_rivals(const Capture *capture, const CaptureMeasures *measures)
{
    Tree *tree = capture->tree;
    Rel *stored = rows_as_events(capture, capture_placed(capture, capture->table));
    if (capture->kept->output.rows)
        stored = rel_union_all(tree, stored, capture_placed(capture, capture->kept));
    Column *sequence = capture->rules->sequence;
    if (narrow_ordinal(tree, sequence))
        stored = narrow_to_range(tree, stored, sequence, (Range){measures->sequences.low, INT64_MAX});
    return stored;
}

static GPtrArray *keys_and_sequence(const Capture *capture)
{
    Arena *arena = capture->tree->arena;
    return arena_concat(arena, capture->keys, arena_list_of(arena, capture->rules->sequence, NULL));
}

Rel *last_event_peaks(const Capture *capture, Rel *pool)
{
    Tree *tree = capture->tree;
    Expr *highest = expr_template(tree, "max(?1)", expr_column(tree, capture->rules->sequence), NULL);
    return rel_relabel(tree, rel_group(tree, pool, capture->keys, arena_list_of(tree->arena, highest, NULL)),
                       keys_and_sequence(capture));
}

Rel *last_event_at_peaks(const Capture *capture, Rel *pool, Rel *peaks)
{
    return capture_matching(capture, JOIN_SEMI, pool, peaks, keys_and_sequence(capture));
}

Rel *last_event_break_ties(const Capture *capture, Rel *pool)
{
    Tree *tree = capture->tree;
    Rel *numbered = capture_numbered(capture, pool, true);
    Expr *is_last = expr_template(tree, "?1 = 1", expr_column(tree, rel_last_column(numbered)), NULL);
    return rel_select(tree, rel_filter(tree, numbered, is_last), pool->columns);
}
