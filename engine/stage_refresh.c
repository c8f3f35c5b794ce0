#include "engine/stage_refresh.h"

#include "base/error.h"
#include "engine/expectation_counts.h"
#include "engine/run.h"
#include "plan/expectations.h"
#include "plan/shape.h"

bool stage_refresh_prepare(FlowRun *run, Refresh *refresh, GError **error)
{
    if (!refresh->delta || refresh->appends)
        return true;
    Rel *stored = run_into_scratch(run->job, refresh->delta, error);
    if (!stored)
        return false;
    refresh->delta = input_of(stored)->rows ? stored : NULL;
    const Rel *measure = refresh->delta ? refresh_measure(refresh) : NULL;
    if (!measure)
        return true;
    const int64_t *measures = run_numbers(run->job, measure, error);
    if (measures)
        refresh_read_measures(refresh, measures);
    return measures != NULL;
}

/* Sets `old` to a scan of the deleted rows, if there can be any. */
static bool delete_old_rows(Job *job, Part *part, const Refresh *refresh, Rel **old, GError **error)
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
    return *old && part_delete(part, *old, error);
}

bool stage_refresh_apply(FlowRun *run, const Refresh *refresh, GError **error)
{
    const Stage *stage = refresh->stage;
    if (!refresh->delta || refresh->appends)
        return !refresh->delta || flow_run_insert(run, stage, refresh->delta, error);

    Part *part = target_part(run->target, stage->part);
    Rel *old = NULL;
    if (!delete_old_rows(run->job, part, refresh, &old, error))
        return false;
    Rel *rows = refresh_new_rows(refresh, old);
    /* A recompute's rows were checked before they were compared. */
    bool inserted = refresh->strategy == STAGE_RECOMPUTE ? part_insert(part, rows, error)
                                                         : flow_run_insert(run, stage, rows, error);
    return inserted && part_settle(part, error);
}

bool stage_refresh_recompute(FlowRun *run, Stage *stage, GError **error)
{
    Refresh refresh = refresh_from_rows(
        run->plan, stage, stage->part ? stage->query : expectations_check(run->plan, stage->query));
    if (stage_refresh_prepare(run, &refresh, error))
        return stage_refresh_apply(run, &refresh, error);
    expectation_counts_explain(run->job, run->plan, stage->query, error);
    return false;
}
