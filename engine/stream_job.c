#include "engine/jobs.h"

#include "engine/capture_batch.h"
#include "engine/evolution.h"
#include "engine/stage_refresh.h"
#include "engine/stream_batch.h"
#include "engine/table_flows.h"
#include "engine/watermark.h"
#include "plan/cost.h"
#include "plan/shape.h"

static void note_sources(FlowRun *run)
{
    const Stage *first = run->plan->stages->pdata[0];
    cJSON_AddBoolToObject(run->next->state, "keeps_state",
                          run->plan->stages->len > 1 || first->kind != STAGE_ROWS);
    cJSON *names = cJSON_AddArrayToObject(run->next->state, "streams");
    const GPtrArray *streams = stream_batch_inputs(run->job);
    FOR_EACH (Input, input, streams)
        cJSON_AddItemToArray(names, cJSON_CreateString(input->name));
}

/* An edit that only changes what becomes of new rows needs no full refresh. */
static bool check_edit(const FlowRun *run, const Checkpoint *from, GError **error)
{
    const cJSON *old = from->state, *new = run->next->state;
    if (!cJSON_Compare(json_get(old, "streams"), json_get(new, "streams"), true) &&
        (from->pins->len || json_bool(old, "has_read"))) {
        g_autofree char *before = json_print(json_get(old, "streams"));
        g_autofree char *now = json_print(json_get(new, "streams"));
        return flow_run_needs_full_refresh(
            run, arena_printf(run->job->arena, "the query streamed from %s, and now from %s", before, now),
            error);
    }
    if (run->flow->capture) {
        const char *before = json_string(old, "manner"), *now = json_string(new, "manner");
        return g_strcmp0(before, now) == 0 ||
               flow_run_needs_full_refresh(run,
                                           arena_printf(run->job->arena,
                                                        "the table was built by %s, and the flow now says %s",
                                                        before ?: "an aggregate", now),
                                           error);
    }
    bool is_same =
        g_str_equal(from->fingerprint, run->next->fingerprint) &&
        (run->flow->gate || cJSON_Compare(json_get(old, "layout"), json_get(new, "layout"), true) ||
         evolution_can_convert(run, from));
    return is_same || !(json_bool(old, "keeps_state") || json_bool(new, "keeps_state")) ||
           flow_run_needs_full_refresh(run,
                                       "the definition or the type of a column has changed, and the "
                                       "aggregates hold the rows of the old one",
                                       error);
}

static bool run_stage(FlowRun *run, Stage *stage, bool is_first, GError **error)
{
    /* The first batch is all there is, and even an empty one gives an aggregate without keys its row. */
    if (is_first)
        return flow_run_insert(run, stage, stage->query, error);
    if (stage->kind == STAGE_RECOMPUTE)
        return !cost_rows_changed(run->job->tree, stage->query) || stage_refresh_recompute(run, stage, error);
    Refresh refresh = refresh_from_changes(run->plan, stage, NULL);
    return stage_refresh_prepare(run, &refresh, error) && stage_refresh_apply(run, &refresh, error);
}

static bool run_stages(FlowRun *run, bool is_first, GError **error)
{
    if (!store_list_batch_files(run->job, error))
        return false;
    FOR_EACH (Stage, stage, run->plan->stages)
        if (!run_stage(run, stage, is_first, error))
            return false;
    return stream_batch_verify(run->job, error);
}

static bool run_slice(FlowRun *run, const Checkpoint *from, const Batch *batch, GError **error)
{
    if (run->flow->gate)
        return store_list_batch_files(run->job, error) &&
               watermark_run(run, from, batch->taken, !batch->has_more, error) &&
               stream_batch_verify(run->job, error);
    if (!batch->taken && from)
        return true;
    if (run->flow->capture)
        return store_list_batch_files(run->job, error) && capture_batch_apply(run, error) &&
               stream_batch_verify(run->job, error);
    return run_stages(run, !from, error);
}

static const char *absent_path(const Job *job)
{
    FOR_EACH (Input, input, job->inputs)
        if (store_of(input)->source && !g_str_equal(input->name, PUSHED_PATH) &&
            !strpbrk(input->name, "*?[{") && !g_file_test(input->name, G_FILE_TEST_EXISTS))
            return input->name;
    return NULL;
}

static void explain_batch(const FlowRun *run, const char *load_reason, bool has_rows)
{
    const Stage *dearest = run->plan->stages->pdata[0];
    FOR_EACH (Stage, stage, run->plan->stages)
        if (stage->kind > dearest->kind)
            dearest = stage;
    const char *absent = has_rows ? NULL : absent_path(run->job);
    if (absent)
        job_explain(run->job, load_reason ? "snapshot" : "skip",
                    arena_printf(run->job->arena, "%s does not exist yet", absent));
    else if (load_reason)
        job_explain(run->job, "snapshot", load_reason);
    else if (!has_rows)
        job_explain(run->job, "skip",
                    json_get(run->job->reply, "waiting_files") ? "what is new is not ready to be read"
                                                               : "nothing new has arrived");
    else if (run->flow->gate)
        job_explain(run->job, "append", "closed windows are appended, and the rows of open ones wait");
    else if (dearest->kind == STAGE_ROWS)
        job_explain(run->job, "append", "new rows are appended");
    else
        job_explain(run->job, stage_strategy(dearest->kind), dearest->reason);
}

static const char *load_reason(const FlowRun *run)
{
    if (run->next->starts_over)
        return "a reset of its checkpoint was asked for";
    if (run->replaces && run->all_live->len)
        return "a full refresh was asked for";
    return run->all_live->len > (run->live != NULL) ? "the flow has never run"
                                                    : "the table has never been built";
}

static void note_progress(FlowRun *run, const Checkpoint *from, const Batch *batch)
{
    Job *job = run->job;
    cJSON *state = run->next->state;
    bool is_loading = !from || from->loading;
    cJSON_AddBoolToObject(state, "has_read",
                          batch->taken || run->flow->once || (from && json_bool(from->state, "has_read")));
    json_add_int(state, "rows_numbered", table_flows_rows_numbered(run));
    run->next->loading = is_loading && batch->has_more;
    const GPtrArray *streams = stream_batch_inputs(job), *counted = streams->len ? streams : job->inputs;
    FOR_EACH (Input, input, counted)
        run->rows_in += store_rows_read(input);
    if (run->flow->once)
        table_flows_note_backfill(run);
    explain_batch(run, is_loading ? load_reason(run) : NULL, batch->taken);
    if (batch->skipped_commits)
        json_add_string(job->reply, "warning",
                        arena_printf(job->arena,
                                     "skipChangeCommits passed over %d commits that updated or deleted rows, "
                                     "and over all that they inserted",
                                     batch->skipped_commits));
}

/* `from` is NULL for a flow that has not run in this generation. A first load goes live with its first slice,
 * a refresh with the last slice of its last flow. */
static bool run_batch(FlowRun *run, const Checkpoint *from, GError **error)
{
    Job *job = run->job;
    const cJSON *earlier = json_get(job->request, "continuation");
    Batch batch;
    if (!stream_batch_choose(run, from, json_wide_int(earlier, "horizon_ns"), &batch, error))
        return false;
    if (job_promote(job, batch.taken + batch.left, "a backlog"))
        return true;

    int64_t done = json_int(earlier, "rows_done");
    double all = (double)MAX(done + batch.taken + batch.left, 1);
    job_set_progress(job, (double)done / all, (double)(done + batch.taken) / all);
    int64_t version = !run->newest ? VERSION_NONE : run->replaces ? VERSION_STAGED : run->table->version;
    if (!flow_run_begin(run, version, error) || !evolution_convert(run, error))
        return false;
    if (job_is_promoted(job))
        return true;
    if (!run_slice(run, from, &batch, error))
        return false;
    if (job_is_promoted(job))
        return true;

    note_progress(run, from, &batch);
    job_conclude(job, batch.has_more, (double)(done + batch.taken) / all);
    cJSON *continuation = cJSON_AddObjectToObject(job->reply, "continuation");
    json_add_wide_int(continuation, "horizon_ns", batch.horizon_ns);
    json_add_int(continuation, "rows_done", done + batch.taken);
    bool is_whole = !batch.has_more && table_flows_others_are_done(run);
    TableChange change = {.kind = run->replaces ? COMMIT_REPLACE : COMMIT_APPEND,
                          .restarts = !run->newest,
                          .swaps = run->replaces && (is_whole || !run->all_live->len)};
    return flow_run_commit(run, change, error);
}

/* Only the table's columns, comment and properties may be news. */
static bool pass_over_backfill(FlowRun *run, const Checkpoint *from, GError **error)
{
    Job *job = run->job;
    int64_t version = run->replaces ? VERSION_STAGED : run->table->version;
    if (!flow_run_begin(run, version, error) || !evolution_convert(run, error))
        return false;
    if (job_is_promoted(job))
        return true;
    run->next->fingerprint = from->fingerprint;
    cJSON_AddTrueToObject(run->next->state, "has_read");
    json_add_int(run->next->state, "rows_numbered", table_flows_rows_numbered(run));
    job_explain(job, "skip", "it runs once, and has run");
    job_conclude(job, false, 1);
    return flow_run_commit(run, (TableChange){.kind = run->replaces ? COMMIT_REPLACE : COMMIT_APPEND}, error);
}

bool stream_job(FlowRun *run, GError **error)
{
    const Checkpoint *from = table_flows_choose_generation(run);
    if (!from && job_promote_always(run->job, "the flow starts from nothing"))
        return true;
    if (!evolution_fit_columns(run, from, error))
        return false;
    flow_run_plan(run);
    note_sources(run);
    if (!table_flows_check_joining(run, from, error))
        return false;
    if (from && run->flow->once && !from->loading)
        return pass_over_backfill(run, from, error);
    if (from ? !check_edit(run, from, error) : run->replaces && !table_flows_guard_refresh(run, error))
        return false;
    return run_batch(run, from, error);
}
