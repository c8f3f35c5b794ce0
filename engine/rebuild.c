#include "engine/rebuild.h"

#include "base/error.h"
#include "engine/slicing.h"
#include "plan/cost.h"
#include "plan/distinct_in_memory.h"
#include "plan/shape.h"

/* Slices smaller than this share a job. */
enum { JOB_ROWS = 500000 };

typedef struct {
    guint stage;
    GArray *slices; /* the stage's that were left when the job began; none if it has yet to be cut */
    guint done;     /* of those */
    int64_t done_before;
} Cursor;

static bool same_state(const FlowRun *run, const char *key)
{
    return g_strcmp0(json_string(run->staged->state, key), json_string(run->next->state, key)) == 0;
}

static bool pins_hold(const FlowRun *run)
{
    FOR_EACH (Input, input, run->job->inputs) {
        const Table *table = store_of(input)->table;
        const Pin *pin = table ? checkpoint_pin(run->staged, table->id) : NULL;
        if (table &&
            (!pin || pin->generation != table->live_generation || pin->version < table_oldest_version(table)))
            return false;
    }
    return true;
}

static bool can_resume(const FlowRun *run)
{
    bool must_be_fresh = run->full_refresh || run->plan->is_volatile;
    return run->staged && !json_bool(run->staged->state, "streaming") &&
           g_str_equal(run->staged->fingerprint, run->next->fingerprint) && same_state(run, "layout") &&
           same_state(run, "files") && same_state(run, "engine") && pins_hold(run) &&
           (!must_be_fresh || flow_run_staged_by_this_update(run));
}

/* Sets the inputs to the versions that `checkpoint` pins, or with NULL to their newest. */
static bool move_inputs(Job *job, const Checkpoint *checkpoint, GError **error)
{
    db_begin(job->session->db);
    FOR_EACH (Input, input, job->inputs) {
        const Table *table = store_of(input)->table;
        if (table)
            store_set_version(job, input,
                              checkpoint ? checkpoint_pin(checkpoint, table->id)->version : table->version);
    }
    return db_end(job->session->db, error);
}

static double fraction_done(const FlowRun *run, const Cursor *cursor, guint done)
{
    double slices = (double)cursor->done_before + MAX(cursor->slices->len, 1);
    return (cursor->stage + (double)(cursor->done_before + done) / slices) / run->plan->stages->len;
}

static bool prepare_stage(FlowRun *run, Cursor *cursor, int splits, GError **error)
{
    const Stage *stage = run->plan->stages->pdata[cursor->stage];
    if (cursor->slices->len == 0 && !(cursor->slices = slicing_choose(run, stage, error)))
        return false;
    /* The first time, it may have been a later stage of the same job that ran out. */
    if (!slice_is_possible(run->job->tree, stage))
        return splits < 2 ||
               fail(error, WEIR_ERROR_DATA,
                    "%s needs more memory than the heavy lane has, in a step that cannot be sliced: %s. "
                    "Raise --memory",
                    run->flow->name, stage->reason);
    cursor->slices = slicing_split(run->job->arena, cursor->slices, splits);
    cursor->done_before <<= splits;
    return true;
}

static bool run_slice(FlowRun *run, Cursor *cursor, GError **error)
{
    Job *job = run->job;
    const Stage *stage = run->plan->stages->pdata[cursor->stage];
    job_set_progress(job, fraction_done(run, cursor, cursor->done),
                     fraction_done(run, cursor, cursor->done + 1));
    Slice slice = g_array_index(cursor->slices, Slice, cursor->done);
    Rel *rows = slice_query(job->tree, stage, slice);
    /* Shares of a set are even. Other shares are of whole groups, one of which may outgrow memory. */
    if (!job->spark && slice_is_possible(job->tree, stage) && (slice.share.count <= 1 || stage->is_set))
        rows = distinct_in_memory(job->tree, stage, rows);
    if (!flow_run_insert(run, stage, rows, error))
        return false;
    flow_run_count_input(run, stage, cursor->done_before + cursor->slices->len);
    if (++cursor->done == cursor->slices->len)
        *cursor = (Cursor){cursor->stage + 1, slicing_from_json(job->arena, NULL), 0, 0};
    return true;
}

static bool run_slices(FlowRun *run, Cursor *cursor, GError **error)
{
    /* A job that ran out of memory makes one slice, so that a further split hits the right stage. */
    int splits = (int)json_int(run->job->request, "split");
    do {
        if ((cursor->done == 0 && !prepare_stage(run, cursor, splits, error)) ||
            !run_slice(run, cursor, error))
            return false;
    } while (cursor->stage < run->plan->stages->len && !splits &&
             run->rows_in < flow_run_slice_rows(run, JOB_ROWS) / 2);
    return true;
}

/* Whether the slices are of inputs that were already out of date when this update began. */
static bool is_behind(const FlowRun *run)
{
    FOR_EACH (Input, input, run->job->inputs)
        if (store_of(input)->table && store_of(input)->version != store_of(input)->table->version)
            return !flow_run_staged_by_this_update(run);
    return false;
}

static bool rebuild(FlowRun *run, Cursor cursor, bool restarts, GError **error)
{
    Job *job = run->job;
    if (job_promote(job, cost_rows_read(job->tree, run->flow->query), "a recompute"))
        return true;
    run->rows_in = 0;
    if (!flow_run_begin(run, restarts ? VERSION_NONE : VERSION_STAGED, error) ||
        !run_slices(run, &cursor, error))
        return false;

    bool is_whole = cursor.stage == run->plan->stages->len;
    run->next->loading = !is_whole;
    if (!is_whole) {
        cJSON *progress = cJSON_AddObjectToObject(run->next->state, "rebuild");
        json_add_copy(progress, "strategy", json_get(job->reply, "strategy"));
        json_add_copy(progress, "reason", json_get(job->reply, "reason"));
        json_add_wide_int(progress, "now_us", job->tree->now_us);
        json_add_int(progress, "stage", cursor.stage);
        json_add_int(progress, "done", cursor.done_before + cursor.done);
        cJSON_AddItemToObject(progress, "slices", slicing_to_json(cursor.slices, cursor.done));
    }
    run->next->pins = store_pins(job);
    if (!restarts)
        cJSON_ReplaceItemInObjectCaseSensitive(
            run->next->state, "update_id", cJSON_Duplicate(json_get(run->staged->state, "update_id"), false));
    /* A further job follows what the inputs have gained meanwhile. */
    job_conclude(job, !is_whole || is_behind(run), fraction_done(run, &cursor, cursor.done));
    return flow_run_commit(
        run, (TableChange){.kind = COMMIT_REPLACE, .restarts = restarts, .swaps = is_whole}, error);
}

bool rebuild_start(FlowRun *run, const char *strategy, const char *reason, GError **error)
{
    job_explain(run->job, strategy, reason);
    return rebuild(run, (Cursor){0, slicing_from_json(run->job->arena, NULL), 0, 0}, true, error);
}

static bool continue_staged(FlowRun *run, GError **error)
{
    Job *job = run->job;
    const cJSON *progress = json_get(run->staged->state, "rebuild");
    job_explain(job, json_string(progress, "strategy"), json_string(progress, "reason"));
    job->tree->now_us = json_wide_int(progress, "now_us");
    Cursor cursor = {json_int(progress, "stage"), slicing_from_json(job->arena, json_get(progress, "slices")),
                     0, json_int(progress, "done")};
    return move_inputs(job, run->staged, error) && rebuild(run, cursor, false, error);
}

bool rebuild_resume(FlowRun *run, bool *resumed, GError **error)
{
    /* The engines hash keys differently, so one cannot go on with the other's slices. */
    json_add_string(run->next->state, "engine", run->job->spark ? "spark" : NULL);
    g_autoptr(GError) failure = NULL;
    *resumed = can_resume(run);
    if (!*resumed || continue_staged(run, &failure))
        return true;
    if (error_code(failure) != WEIR_ERROR_DATA || !is_behind(run)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    /* The row at fault may since have been put right, and the pinned inputs would never show it. */
    *resumed = false;
    return move_inputs(run->job, NULL, error);
}
