#include "engine/capture_batch.h"

#include "engine/expectation_counts.h"
#include "engine/quarantine.h"
#include "engine/run.h"
#include "engine/scan.h"
#include "plan/capture/history.h"
#include "plan/capture/last_event.h"
#include "plan/expectations.h"
#include "plan/shape.h"
#include "sql/analyse.h"

typedef struct {
    FlowRun *run;
    Job *job;
    Tree *tree;
    const Capture *capture;
    Rel *source; /* the batch as it is read, which alone can tell the file of a rejected event */
    CaptureMeasures measures;
    GError **error;
} Applier;

static int64_t rows_of(const Rel *scratch)
{
    return input_of(scratch)->rows;
}

static Rel *keep(const Applier *applier, const Rel *rel)
{
    return run_into_scratch(applier->job, rel, applier->error);
}

static Part *part_of(const Applier *applier, const Stage *stage)
{
    return target_part(applier->run->target, stage->part);
}

static bool insert(const Applier *applier, const Stage *stage, Rel *rows)
{
    return part_insert(part_of(applier, stage), rel_select(applier->tree, rows, stage->query->columns),
                       applier->error);
}

/* Only the table's readers need more of deleted rows than their places. */
static bool records_deletes(const Applier *applier, const Stage *stage)
{
    return !stage->part && applier->run->target->records_changes;
}

/* `placed` are some of capture_placed's rows. */
static bool remove_rows(const Applier *applier, const Stage *stage, Rel *placed)
{
    Part *part = part_of(applier, stage);
    if (stage->output.rows == 0)
        return true;
    if (!records_deletes(applier, stage))
        return part_delete_unrecorded(part, placed, applier->error);
    Rel *old = keep(applier, placed);
    return old && part_delete(part, old, applier->error);
}

static bool count_ties(const Applier *applier, Rel *pool)
{
    const int64_t *ties = run_numbers(applier->job, capture_ties(applier->capture, pool), applier->error);
    if (ties)
        json_add_int(applier->job->reply, "sequence_ties", *ties);
    return ties != NULL;
}

/* The new events that are the last of their keys. */
static Rel *find_winners(const Applier *applier, Rel *events)
{
    const Capture *capture = applier->capture;
    Rel *stored = last_event_rivals(capture, &applier->measures), *rivals = NULL;
    if (scan_rows_after_pruning(applier->job, stored) &&
        !(rivals = keep(applier, capture_of_keys(capture, stored, events, applier->measures.key_ranges))))
        return NULL;
    bool has_rivals = rivals && rows_of(rivals);
    Rel *pool = capture_pool(capture, events, has_rivals ? rivals : NULL);
    Rel *peaks = keep(applier, last_event_peaks(capture, pool));
    if (!peaks)
        return NULL;
    if (!has_rivals && rows_of(peaks) == applier->measures.upserts + applier->measures.deletes)
        return events;
    Rel *last = keep(applier, last_event_at_peaks(capture, pool, peaks));
    if (last && rows_of(last) > rows_of(peaks)) {
        Rel *tied = keep(applier, capture_distinct(capture, last));
        last = tied && count_ties(applier, tied) ? keep(applier, last_event_break_ties(capture, tied)) : NULL;
    }
    return last ? rel_filter(applier->tree, last, capture_is_new(capture, last)) : NULL;
}

static bool replace_keys(const Applier *applier, Stage *stage, Rel *winners, EventKind kind, int64_t at_most)
{
    const Capture *capture = applier->capture;
    Rel *stored = (records_deletes(applier, stage) ? capture_placed : capture_places)(capture, stage);
    Rel *old = capture_of_keys(capture, stored, winners, applier->measures.key_ranges);
    return remove_rows(applier, stage, old) &&
           (!at_most ||
            insert(applier, stage, rel_filter(applier->tree, winners, capture_is_kind(capture, kind))));
}

static bool remove_truncated(const Applier *applier, Stage *stage)
{
    const Capture *capture = applier->capture;
    return remove_rows(applier, stage, capture_truncated(capture, JOIN_SEMI, capture_placed(capture, stage)));
}

static bool apply_last_events(const Applier *applier, Rel *events)
{
    const Capture *capture = applier->capture;
    const CaptureMeasures *measures = &applier->measures;
    if (measures->truncations &&
        !(remove_truncated(applier, capture->table) && remove_truncated(applier, capture->kept)))
        return false;
    Rel *winners = find_winners(applier, events);
    return winners && replace_keys(applier, capture->table, winners, EVENT_UPSERT, measures->upserts) &&
           replace_keys(applier, capture->kept, winners, EVENT_DELETE, measures->deletes);
}

/* Writes only the rows that differ, so that the table's readers see no more than that. */
static bool replace_versions(const Applier *applier, Rel *history, Rel *touched, const GPtrArray *key_ranges)
{
    const Capture *capture = applier->capture;
    Stage *table = capture->table;
    Rel *rows = history_rows(capture, history);
    if (table->output.rows == 0)
        return insert(applier, table, rows);
    Rel *old = keep(applier, capture_of_keys(capture, capture_placed(capture, table), touched, key_ranges));
    Rel *new = old ? keep(applier, rows) : NULL;
    return new &&remove_rows(applier, table,
                             capture_matching(capture, JOIN_ANTI, old, new, capture->table_columns)) &&
           insert(applier, table, capture_matching(capture, JOIN_ANTI, new, old, capture->table_columns));
}

static bool keep_what_matters(const Applier *applier, Rel *history)
{
    Tree *tree = applier->tree;
    const Capture *capture = applier->capture;
    Expr *is_new = capture_is_new(capture, history);
    if (capture->rules->spec->keeps_history)
        return insert(applier, capture->kept, rel_filter(tree, history, is_new));
    Rel *judged = keep(applier, history_judged(capture, history));
    if (!judged)
        return false;
    Expr *matters = expr_column(tree, rel_last_column(judged));
    Rel *spent = rel_filter(tree, judged, expr_template(tree, "NOT ?1 AND NOT ?2", is_new, matters, NULL));
    GPtrArray *placed = list_slice(tree, history->columns, 0, history->columns->len - 1);
    return remove_rows(applier, capture->kept, rel_select(tree, spent, placed)) &&
           insert(applier, capture->kept,
                  rel_filter(tree, judged, expr_template(tree, "?1 AND ?2", is_new, matters, NULL)));
}

static bool apply_to_histories(const Applier *applier, Rel *events)
{
    Tree *tree = applier->tree;
    const Capture *capture = applier->capture;
    Rel *touched = events;
    const GPtrArray *key_ranges = applier->measures.key_ranges;
    if (applier->measures.truncations) {
        Rel *covered = capture_truncated(capture, JOIN_SEMI, capture_placed(capture, capture->kept));
        touched = keep(applier, rel_union_all(tree, rel_select(tree, events, capture->keys),
                                              rel_select(tree, covered, capture->keys)));
        key_ranges = NULL;
        if (!touched || !remove_truncated(applier, capture->kept))
            return false;
    }
    Rel *stored = capture_of_keys(capture, capture_placed(capture, capture->kept), touched, key_ranges);
    Rel *pool = capture_distinct(capture, capture_pool(capture, events, stored));
    Rel *history = keep(applier, capture_numbered(capture, pool, false));
    return history && count_ties(applier, history) &&
           replace_versions(applier, history, touched, key_ranges) && keep_what_matters(applier, history);
}

/* Expectations are about the values of rows, which a delete does not have. */
static Rel *checked_upserts(Applier *applier, Rel *arrivals)
{
    const Plan *plan = applier->run->plan;
    if (!list_length(plan->flow->expectations))
        return capture_of_kind(applier->capture, arrivals, EVENT_UPSERT);
    Rel *upserts = capture_of_kind(applier->capture, applier->source, EVENT_UPSERT);
    Rel *checked = keep(applier, expectations_check(plan, upserts));
    if (checked)
        applier->measures.upserts = rows_of(checked);
    else
        expectation_counts_explain(applier->job, plan, upserts, applier->error);
    return checked;
}

static bool quarantine_faults(const Applier *applier)
{
    Tree *tree = applier->tree;
    const ChangeCapture *rules = applier->capture->rules;
    Rel *rows = rel_extend(tree, applier->source, "__CHANGE",
                           expr_template(tree, "array('upsert', 'delete', 'truncate')[?1]",
                                         expr_column(tree, rules->kind), NULL));
    const GPtrArray *shown =
        arena_concat(tree->arena, applier->capture->table_columns,
                     arena_list_of(tree->arena, rel_last_column(rows), rules->given_sequence, NULL));
    return quarantine_add_rows(applier->job, rows, shown, expr_column(tree, rules->fault), applier->error);
}

static bool apply_arrivals(Applier *applier, Rel *arrivals)
{
    const Capture *capture = applier->capture;
    const CaptureMeasures *measures = &applier->measures;
    if (measures->faults && !quarantine_faults(applier))
        return false;
    if (measures->truncations &&
        !insert(applier, capture->truncations, capture_of_kind(capture, arrivals, EVENT_TRUNCATE)))
        return false;
    Rel *upserts = checked_upserts(applier, arrivals);
    if (!upserts)
        return false;
    Rel *events = capture_events(capture, upserts, arrivals);
    if (!(capture->last_event_decides ? apply_last_events : apply_to_histories)(applier, events))
        return false;
    return part_settle(part_of(applier, capture->table), applier->error) &&
           part_settle(part_of(applier, capture->kept), applier->error);
}

bool capture_batch_apply(FlowRun *run, GError **error)
{
    const Capture *capture = run->plan->capture;
    Applier applier = {
        run, run->job, run->job->tree, capture, capture_arrivals(capture, run->flow->query), .error = error};
    Rel *arrivals = keep(&applier, applier.source);
    const int64_t *numbers =
        arrivals ? run_numbers(run->job, capture_measure(capture, arrivals), error) : NULL;
    if (!numbers)
        return false;
    applier.measures = capture_read_measures(capture, numbers);
    if (applier.measures.truncations && job_promote(run->job, capture->table->output.rows, "a truncation"))
        return true;
    return rows_of(arrivals) == 0 || apply_arrivals(&applier, arrivals);
}
