#include "engine/jobs.h"

#include "base/error.h"
#include "engine/expectation_counts.h"
#include "engine/planning_report.h"
#include "engine/rebuild.h"
#include "engine/run.h"
#include "engine/scan.h"
#include "engine/stage_refresh.h"
#include "engine/table_flows.h"
#include "engine/view_changes.h"
#include "plan/cost.h"
#include "plan/shape.h"
#include "sql/analyse.h"

/* A recomputed result is compared with the stored one up to this size: always, since that costs next to
 * nothing; and where changes are few but cannot be followed, if it spares readers or private stages a
 * recompute. */
enum { ALWAYS_COMPARED_ROWS = 10000, MOST_COMPARED_ROWS = 1000000 };

#define REJECTED_BY_COST "INCREMENTAL_PLAN_REJECTED_BY_COST_MODEL"

typedef struct {
    FlowRun *run;
    /* Why changes are not followed, and the API's name for that; NULL while they are. */
    const char *setback, *issue;
    bool is_following; /* the step under way works from changes */
    bool recomputes_all;
    bool rebuilds;
    /* The dearest strategy that a stage has used. */
    int strategy;
    const char *reason;
} ViewRefresh;

static void note_strategy(ViewRefresh *view, StageKind strategy, const char *reason)
{
    if ((int)strategy < view->strategy)
        return;
    view->strategy = strategy;
    view->reason = reason;
}

static bool set_back(ViewRefresh *view, const char *issue, const char *reason, GError **error)
{
    const Flow *flow = view->run->flow;
    view->is_following = false;
    view->issue = issue;
    view->setback = reason;
    return flow->refresh_policy != REFRESH_INCREMENTAL_STRICT ||
           fail(error, WEIR_ERROR_DATA,
                "%s must be computed again, which its REFRESH POLICY INCREMENTAL STRICT forbids: %s. Run a "
                "full "
                "refresh of it",
                flow->name, reason);
}

static bool recompute_stage(ViewRefresh *view, Stage *stage, GError **error)
{
    FlowRun *run = view->run;
    Job *job = run->job;
    bool is_forced = g_strcmp0(view->issue, REJECTED_BY_COST) != 0;
    bool spares_work = run->has_readers || run->plan->stages->len > 1;
    int64_t rows = cost_rows_read(job->tree, stage->query);
    view->rebuilds =
        stage->output.rows > (is_forced && spares_work ? MOST_COMPARED_ROWS : ALWAYS_COMPARED_ROWS) ||
        (rows > job_light_rows(job) && stage->kind != STAGE_RECOMPUTE);
    if (view->rebuilds || job_promote(job, rows, "a recompute"))
        return true;
    note_strategy(view, STAGE_RECOMPUTE, view->setback);
    if (!stage_refresh_recompute(run, stage, error))
        return false;
    flow_run_count_input(run, stage, 1);
    return true;
}

static bool recompute_by_cost(ViewRefresh *view, Stage *stage, const char *what, double share, GError **error)
{
    const char *reason =
        arena_printf(view->run->job->arena,
                     "%s %.0f%% of the input, and computing it again is cheaper than following them", what,
                     MIN(share, 1) * 100);
    return set_back(view, REJECTED_BY_COST, reason, error) && recompute_stage(view, stage, error);
}

/* Counting costs a scan, so it is done only where the groups might be too large for a light slot. */
static bool count_touched_rows(Job *job, const Refresh *refresh, int64_t *rows, GError **error)
{
    Rel *touched = refresh->delta && refresh->strategy == STAGE_KEYS ? refresh_touched_input(refresh) : NULL;
    if (!touched || scan_rows_after_pruning(job, touched) <= 2 * job_light_rows(job))
        return true;
    GPtrArray *count = arena_list_of(job->arena, expr_template(job->tree, "count(*)", NULL), NULL);
    const int64_t *numbers = run_numbers(job, rel_group(job->tree, touched, NULL, count), error);
    if (numbers)
        *rows = numbers[0];
    return numbers != NULL;
}

static bool follow_changes(ViewRefresh *view, Stage *stage, GError **error)
{
    FlowRun *run = view->run;
    Job *job = run->job;
    bool may_choose = run->flow->refresh_policy == REFRESH_AUTO;
    if (!view_changes_drop_idle(job, stage, error))
        return false;
    Estimate estimate = cost_estimate(stage->query);
    double changed = estimate.inserted_rows + estimate.deleted_rows;
    if (may_choose && cost_favours_recompute(cost_of_changes(estimate), estimate.rows))
        return recompute_by_cost(view, stage, "the changes touch about", cost_changed_share(estimate), error);
    if (job_promote(job, (int64_t)changed, "a change"))
        return true;

    view->is_following = true;
    Refresh refresh;
    int64_t touched = 0;
    if (!view_changes_plan_refresh(run, stage, &refresh, error) ||
        !stage_refresh_prepare(run, &refresh, error) || !count_touched_rows(job, &refresh, &touched, error))
        return false;
    if (may_choose && cost_favours_recompute((double)touched, estimate.rows))
        return recompute_by_cost(view, stage, "the touched groups hold",
                                 (double)touched / MAX(estimate.rows, 1), error);
    if (job_promote(job, touched, "a recompute of the touched groups"))
        return true;
    run->rows_in += cost_rows_changed(job->tree, stage->query);
    note_strategy(view, refresh.strategy, refresh.reason);
    return stage_refresh_apply(run, &refresh, error);
}

static bool refresh_stage(ViewRefresh *view, Stage *stage, GError **error)
{
    if (view->recomputes_all)
        return recompute_stage(view, stage, error);
    if (cost_rows_changed(view->run->job->tree, stage->query) == 0)
        return true;
    if (stage->kind != STAGE_RECOMPUTE)
        return follow_changes(view, stage, error);
    return set_back(view, "PLAN_NOT_INCREMENTALIZABLE", stage->reason, error) &&
           recompute_stage(view, stage, error);
}

/* Changes pass through pairings of rows that the result never held, and an expression may fail on those
 * alone. So a failure on a value is not the last word: the recompute's is. */
static bool refresh_stages(ViewRefresh *view, GError **error)
{
    FlowRun *run = view->run;
    g_autoptr(GError) failure = NULL;
    FOR_EACH (Stage, stage, run->plan->stages) {
        job_set_progress(run->job, (double)stage_index / run->plan->stages->len,
                         (double)stage_index / run->plan->stages->len);
        if (!refresh_stage(view, stage, &failure) || view->rebuilds || job_is_promoted(run->job))
            break;
    }
    if (!failure)
        return true;
    if (!view->is_following || error_code(failure) != WEIR_ERROR_DATA ||
        expectation_counts_failed(run->job)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    view->rebuilds = true;
    return set_back(view, "CHANGE_SET_MISSING",
                    arena_printf(run->job->arena, "following the changes failed (%s)", failure->message),
                    error);
}

static bool find_setback(ViewRefresh *view, GError **error)
{
    FlowRun *run = view->run;
    const Plan *plan = run->plan;
    const char *gap = NULL;
    if (!view_changes_load(run, &gap, error))
        return false;
    bool has_changed = gap || plan->is_volatile || view_changes_files_differ(run) ||
                       cost_rows_changed(run->job->tree, run->flow->query);
    view->recomputes_all = gap || (has_changed && plan->stateless_reason);
    view->rebuilds = has_changed && json_int(run->job->request, "split");
    if (view->recomputes_all && plan->stateless_reason)
        return set_back(view, plan->is_volatile ? "PLAN_NOT_DETERMINISTIC" : "PLAN_NOT_INCREMENTALIZABLE",
                        plan->stateless_reason, error);
    if (gap)
        return set_back(view, "CHANGE_SET_MISSING", gap, error);
    return !view->rebuilds ||
           set_back(view, REJECTED_BY_COST, "following the changes ran out of memory", error);
}

static bool refresh(ViewRefresh *view, GError **error)
{
    FlowRun *run = view->run;
    Job *job = run->job;
    if (!flow_run_begin(run, run->table->version, error) || !find_setback(view, error) ||
        (!view->rebuilds && !refresh_stages(view, error)))
        return false;
    if (job_is_promoted(job))
        return true;
    if (view->rebuilds)
        return rebuild_start(run, stage_strategy(STAGE_RECOMPUTE), view->setback, error);
    job_explain(job, view->reason ? stage_strategy(view->strategy) : "skip",
                view->reason ? view->reason : "no input has changed");
    job_conclude(job, false, 1);
    run->next->pins = store_pins(job);
    return flow_run_commit(run, (TableChange){0}, error);
}

/* Why the stored view is of no use, or NULL. */
static const char *snapshot_reason(const FlowRun *run, const char **issue)
{
    *issue = "CHANGE_SET_MISSING";
    if (!run->live || run->full_refresh)
        return run->live ? "a full refresh was asked for" : "the table has never been built";
    *issue = "QUERY_FINGERPRINT_CHANGED";
    if (!g_str_equal(run->live->fingerprint, run->next->fingerprint))
        return "its definition has changed";
    *issue = "DATA_SCHEMA_CHANGED";
    if (g_strcmp0(json_string(run->live->state, "layout"), run->plan->layout) != 0)
        return "its columns, or the state that its inputs and its REFRESH POLICY call for, have changed";
    *issue = NULL;
    return NULL;
}

bool view_job(FlowRun *run, GError **error)
{
    if (run->live && json_bool(run->live->state, "streaming") && !run->full_refresh)
        return flow_run_needs_full_refresh(
            run, "this was a streaming table, and may hold rows that its sources no longer have", error);
    if (!table_flows_guard_refresh(run, error))
        return false;
    flow_run_plan(run);
    bool resumed = false;
    if (!view_changes_list_files(run, error) || !rebuild_resume(run, &resumed, error))
        return false;
    if (resumed)
        return true;

    ViewRefresh view = {.run = run};
    const char *reason = snapshot_reason(run, &view.issue);
    if (reason && job_promote_always(run->job, reason))
        return true;
    if (!(reason ? rebuild_start(run, "snapshot", reason, error) : refresh(&view, error)))
        return false;
    if (!job_is_promoted(run->job))
        planning_report(run, view.issue);
    return true;
}
