#include "engine/jobs.h"

#include "engine/evolution.h"
#include "engine/refresh_guard.h"
#include "engine/stage_refresh.h"
#include "engine/stream_batch.h"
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
    bool is_same = g_str_equal(from->fingerprint, run->next->fingerprint) &&
                   (cJSON_Compare(json_get(old, "layout"), json_get(new, "layout"), true) ||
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
    Refresh refresh = refresh_from_changes(run->plan, stage);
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

static const char *absent_path(const Job *job)
{
    FOR_EACH (Input, input, job->inputs)
        if (store_of(input)->source && !strpbrk(input->name, "*?[{") &&
            !g_file_test(input->name, G_FILE_TEST_EXISTS))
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
        job_explain(run->job, "skip", "nothing new has arrived");
    else if (dearest->kind == STAGE_ROWS)
        job_explain(run->job, "append", "new rows are appended");
    else
        job_explain(run->job, stage_strategy(dearest->kind), dearest->reason);
}

/* `from` is NULL at the start of a generation. A first load goes live with its first slice, a refresh with
 * its last. */
static bool run_batch(FlowRun *run, const Checkpoint *from, bool replaces, GError **error)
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
    int64_t version = !from ? VERSION_NONE : replaces ? VERSION_STAGED : run->table->version;
    if (!flow_run_begin(run, version, error) || !evolution_convert(run, from, error))
        return false;
    if (job_is_promoted(job))
        return true;
    if ((batch.taken || !from) && !run_stages(run, !from, error))
        return false;

    bool is_loading = !from || from->loading;
    cJSON_AddBoolToObject(run->next->state, "has_read",
                          batch.taken || (from && json_bool(from->state, "has_read")));
    run->next->loading = is_loading && batch.has_more;
    const GPtrArray *streams = stream_batch_inputs(job);
    FOR_EACH (Input, input, streams)
        run->rows_in += store_rows_read(input);
    explain_batch(run,
                  !is_loading             ? NULL
                  : replaces && run->live ? "a full refresh was asked for"
                                          : "the table has never been built",
                  batch.taken);
    job_conclude(job, batch.has_more, (double)(done + batch.taken) / all);
    cJSON *continuation = cJSON_AddObjectToObject(job->reply, "continuation");
    json_add_wide_int(continuation, "horizon_ns", batch.horizon_ns);
    json_add_int(continuation, "rows_done", done + batch.taken);
    TableChange change = {.kind = replaces ? COMMIT_REPLACE : COMMIT_APPEND,
                          .restarts = !from,
                          .swaps = replaces && (!batch.has_more || !run->live)};
    return flow_run_commit(run, change, error);
}

bool stream_job(FlowRun *run, GError **error)
{
    const Checkpoint *live = run->live;
    bool is_stream = live && json_bool(live->state, "streaming");
    /* A full refresh of a table that was never built goes on in the generation that its first slice made
     * live. */
    bool is_fresh =
        is_stream && json_get(run->job->request, "continuation") && !flow_run_staged_by_this_update(run);
    bool replaces = !is_stream || (run->full_refresh && flow_run_allows_reset(run) && !is_fresh);
    const Checkpoint *from = !replaces ? live : flow_run_staged_by_this_update(run) ? run->staged : NULL;
    if (!from && job_promote_always(run->job, "the table is built from nothing"))
        return true;
    if (!evolution_fit_columns(run, from, error))
        return false;
    flow_run_plan(run);
    note_sources(run);
    if (!(from ? check_edit(run, from, error) : refresh_guard_check(run, error)))
        return false;
    return run_batch(run, from, replaces, error);
}
