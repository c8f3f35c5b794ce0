#include "engine/stage_refresh.h"

#include "base/error.h"
#include "engine/expectation_counts.h"
#include "engine/quarantine.h"
#include "engine/run.h"
#include "plan/cost.h"
#include "plan/distinct_in_memory.h"
#include "plan/expectations.h"
#include "plan/shape.h"

/* Deleted rows that an expectation had dropped are in the quarantine, not in the table. */
static bool withdraw_dropped_rows(FlowRun *run, Refresh *refresh, GError **error)
{
    const Rel *dropped = refresh_split_dropped(refresh);
    if (!dropped)
        return true;
    Rel *stored = run_into_scratch(run->job, dropped, error);
    if (stored && input_of(stored)->rows)
        quarantine_withdraw(run->job, stored);
    return stored != NULL;
}

static const int64_t *find_starts_from(Job *job, Refresh *refresh, int64_t from, GError **error)
{
    refresh->starts = run_into_scratch(job, refresh_tail_starts(refresh, from), error);
    return refresh->starts ? run_numbers(job, refresh_measure_starts(refresh), error) : NULL;
}

/* Looks back twice as far as was needed last time, and through everything only if that falls short. */
static bool find_starts(FlowRun *run, Refresh *refresh, GError **error)
{
    enum { LACKING, LEAST, FARTHEST };
    if (!refresh_tail_starts(refresh, INT64_MIN))
        return true;
    const char *key = arena_printf(run->job->arena, "looked_back_%d", refresh->stage->part);
    int64_t last_time = run->live ? json_wide_int(run->live->state, key) : 0, from = 0;
    if (!last_time || __builtin_sub_overflow(refresh->since, 2 * last_time, &from))
        from = INT64_MIN;
    const int64_t *found = find_starts_from(run->job, refresh, from, error);
    if (found && found[LACKING] && from != INT64_MIN)
        found = find_starts_from(run->job, refresh, INT64_MIN, error);
    if (!found)
        return false;
    refresh->first_start = found[LACKING] ? INT64_MIN : found[LEAST];
    if (!found[LACKING])
        json_add_wide_int(run->next->state, key, found[FARTHEST]);
    return true;
}

bool stage_refresh_prepare(FlowRun *run, Refresh *refresh, GError **error)
{
    if (!refresh->delta || refresh->appends)
        return true;
    Rel *stored = run_into_scratch(run->job, refresh->delta, error);
    if (!stored)
        return false;
    refresh->delta = input_of(stored)->rows ? stored : NULL;
    if (refresh->delta && !withdraw_dropped_rows(run, refresh, error))
        return false;
    const Rel *measure = refresh->delta ? refresh_measure(refresh) : NULL;
    if (!measure)
        return true;
    const int64_t *measures = run_numbers(run->job, measure, error);
    if (!measures)
        return false;
    refresh_read_measures(refresh, measures);
    return find_starts(run, refresh, error);
}

/* Sets `old` to a scan of the rows to delete, if there can be any. */
static bool find_old_rows(Job *job, const Refresh *refresh, Rel **old, GError **error)
{
    const Rel *found = refresh_old_rows(refresh);
    if (!found)
        return true;
    int64_t expected = refresh->rows_to_delete;
    *old = run_into_scratch(job, found, error);
    if (*old && expected && input_of(*old)->rows > expected)
        *old = run_into_scratch(job, refresh_limit_copies(refresh, *old), error);
    if (*old && expected && input_of(*old)->rows != expected)
        return fail(error, WEIR_ERROR_DATA, "a row to be deleted is not among the stored ones");
    return *old != NULL;
}

static bool replace_rows(FlowRun *run, const Refresh *refresh, Rel *old, GError **error)
{
    Part *part = target_part(run->target, refresh->stage->part);
    Rel *rows = refresh_new_rows(refresh, old);
    /* Groups too large for a light slot have been sent to the heavy lane. */
    if (refresh->strategy == STAGE_KEYS && !run->job->session->options->heavy && !run->job->spark)
        rows = distinct_in_memory(run->job->tree, refresh->stage, rows);
    /* Rows that were compared have been checked already. */
    return (!old || part_delete(part, old, error)) &&
           (refresh->strategy == STAGE_RECOMPUTE ? part_insert(part, rows, error)
                                                 : flow_run_insert(run, refresh->stage, rows, error)) &&
           part_settle(part, error);
}

static bool store_difference(FlowRun *run, Stage *stage, Rel *old, Rel *rows, GError **error)
{
    Refresh refresh =
        refresh_from_rows(run->plan, stage, old, stage->part ? rows : expectations_check(run->plan, rows));
    if (!stage_refresh_prepare(run, &refresh, error)) {
        expectation_counts_explain(run->job, run->plan, rows, error);
        return false;
    }
    Rel *differing = NULL;
    return !refresh.delta || (find_old_rows(run->job, &refresh, &differing, error) &&
                              replace_rows(run, &refresh, differing, error));
}

bool stage_refresh_apply(FlowRun *run, const Refresh *refresh, GError **error)
{
    Stage *stage = refresh->stage;
    if (!refresh->delta || refresh->appends)
        return !refresh->delta || flow_run_insert(run, stage, refresh->delta, error);
    Rel *old = NULL;
    if (!find_old_rows(run->job, refresh, &old, error))
        return false;
    /* One change has a window's whole partition computed again, mostly to the rows that it had. */
    bool is_window = refresh->strategy == STAGE_KEYS && !stage->aggregate;
    if (is_window && input_of(old)->rows > 2 * cost_rows_changed(run->job->tree, stage->query))
        return store_difference(run, stage, old, refresh_new_rows(refresh, old), error);
    return replace_rows(run, refresh, old, error);
}

bool stage_refresh_recompute(FlowRun *run, Stage *stage, GError **error)
{
    if (stage->part == 0)
        quarantine_withdraw_all(run->job);
    return store_difference(run, stage, NULL, stage->query, error);
}
