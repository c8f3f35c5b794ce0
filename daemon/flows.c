#include "base/error.h"
#include "daemon/continuous.h"
#include "daemon/step.h"
#include "daemon/webhooks.h"
#include "storage/attempts.h"
#include "storage/catalog.h"
#include "storage/updates.h"

static const char *const state_names[] = {
    [FLOW_QUEUED] = "QUEUED",     [FLOW_RUNNING] = "RUNNING", [FLOW_COMPLETED] = "COMPLETED",
    [FLOW_FAILED] = "FAILED",     [FLOW_SKIPPED] = "SKIPPED", [FLOW_STOPPED] = "STOPPED",
    [FLOW_EXCLUDED] = "EXCLUDED", [FLOW_IDLE] = "IDLE",
};

const char *flow_state_name(FlowState state)
{
    return state_names[state];
}

static FlowState state_named(const char *name)
{
    FlowState state = FLOW_QUEUED;
    while (state < FLOW_EXCLUDED && g_strcmp0(name, state_names[state]) != 0)
        state++;
    return state;
}

static bool has_ended(const FlowRun *flow)
{
    return flow->state >= FLOW_COMPLETED;
}

void flows_record(const FlowRun *flow, const JobNews *news)
{
    const FlowNode *node = flow->node;
    updates_save_flow(flow->update->daemon->db, flow->update->id,
                      &(FlowRecord){node->position, node->name, node->table, state_names[flow->state],
                                    flow->full_refresh, flow->progress, flow->rows_out, flow->error,
                                    flow->lane, flow->continuation});
    event_of_flow(flow, news);
}

static void expect_write(const FlowRun *flow, bool expected)
{
    if (flow->update->continuous)
        return;
    flow->update->unfinished_flows += expected ? 1 : -1;
    step_tell_scheduler(flow->update->daemon, &(SchedulerEvent){expected ? WRITE_EXPECTED : WRITE_SETTLED,
                                                                .work.table = flow->node->table});
}

/* Lets the update and the flow's dependants know of its end. */
static void pass_on_end(FlowRun *flow)
{
    Update *update = flow->update;
    if (flow->state == FLOW_FAILED) {
        flow->blocker = flow->node->name;
        g_autofree char *message = g_strdup_printf("%s: %s", flow->node->name, flow->error);
        cJSON_AddItemToArray(update->errors, cJSON_CreateString(message));
    }
    FOR_EACH (FlowNode, node, flow->node->dependants) {
        FlowRun *dependant = update->flows->pdata[node->position];
        if (has_ended(dependant) || dependant->blocker)
            continue;
        dependant->blocker = flow->blocker;
        if (--dependant->unfinished_inputs == 0 || dependant->blocker)
            g_queue_push_tail(&update->ready, dependant);
    }
}

void flows_confirm_tables(const FlowRun *flow)
{
    catalog_confirm(flow->update->daemon->db, flow->node->table);
    catalog_confirm(flow->update->daemon->db, json_string(flow->node->json, "quarantine"));
}

static void end_flow(FlowRun *flow, FlowState state, const JobNews *news)
{
    if (flow->update->continuous && news) {
        continuous_end_run(flow, news);
        return;
    }
    flow->state = state;
    flow->job = NULL;
    flow->progress = state == FLOW_COMPLETED ? 1 : flow->progress;
    if (state == FLOW_FAILED) {
        flow->error = arena_strdup(flow->update->arena, news->error->message);
        flow->update->failure_code = error_code(news->error);
        webhooks_note_flow_failure(flow->update, flow->node->name, flow->error);
    }
    if (state == FLOW_COMPLETED)
        flows_confirm_tables(flow);
    g_clear_pointer(&flow->continuation, cJSON_Delete);
    flows_record(flow, news);
    expect_write(flow, false);
    pass_on_end(flow);
}

static FlowRun *add_flow(Update *update, const FlowNode *node)
{
    FlowRun *flow = ARENA_NEW(update->arena, FlowRun);
    *flow = (FlowRun){.update = update, .node = node, .unfinished_inputs = node->inputs->len};
    g_ptr_array_add(update->flows, flow);
    return flow;
}

static void line_up(Update *update)
{
    if (json_bool(update->record, "continuous")) {
        update->continuous = continuous_new(update);
        return;
    }
    FOR_EACH (FlowRun, flow, update->flows) {
        if (has_ended(flow)) {
            pass_on_end(flow);
            continue;
        }
        expect_write(flow, true);
        if (flow->node->inputs->len == 0)
            g_queue_push_tail(&update->ready, flow);
    }
}

void flows_create(Update *update, const Choice *choices)
{
    update->flows = arena_list(update->arena);
    FOR_EACH (FlowNode, node, update->nodes) {
        FlowRun *flow = add_flow(update, node);
        flow->state = choices[node->position] == CHOICE_EXCLUDED ? FLOW_EXCLUDED : FLOW_QUEUED;
        flow->full_refresh = choices[node->position] == CHOICE_FULL_REFRESH;
        flows_record(flow, NULL);
    }
    line_up(update);
}

/* A failure skips all that depends on it in the same step, so no restored flow has a blocker yet to hear of.
 */
void flows_restore(Update *update, const cJSON *records)
{
    update->flows = arena_list(update->arena);
    const cJSON *saved = records->child;
    FOR_EACH (FlowNode, node, update->nodes) {
        FlowRun *flow = add_flow(update, node);
        const cJSON *continuation = json_get(saved, "continuation");
        flow->state = state_named(json_string(saved, "state"));
        flow->full_refresh = json_bool(saved, "full_refresh");
        flow->progress = saved ? cJSON_GetNumberValue(json_get(saved, "progress")) : 0;
        flow->rows_out = json_int(saved, "rows_out");
        flow->error = arena_strdup(update->arena, json_string(saved, "error"));
        flow->lane = arena_strdup(update->arena, json_string(saved, "lane"));
        flow->continuation = cJSON_IsNull(continuation) ? NULL : cJSON_Duplicate(continuation, true);
        saved = saved ? saved->next : NULL;
    }
    line_up(update);
}

static void note_start(FlowRun *flow)
{
    Update *update = flow->update;
    if (flow->job->work.lane == LANE_HEAVY && !update->uses_heavy_lane) {
        update->uses_heavy_lane = true;
        update->daemon->heavy_users++;
    }
    /* The wait for its first turn in a lane says nothing of its pace. */
    if (!flow->timed_since_ms || !flow->job->work.continues) {
        flow->timed_since_ms = timer_now_ms();
        flow->timed_since_progress = flow->progress;
    }
    if (flow->state == FLOW_QUEUED) {
        flow->state = FLOW_RUNNING;
        flows_record(flow, NULL);
    }
}

static void note_slice(FlowRun *flow, const JobNews *news)
{
    const cJSON *fraction = json_get(news->reply, "fraction_done");
    if (cJSON_IsNumber(fraction))
        flow->progress = CLAMP(fraction->valuedouble, 0, 1);
    flow->lane = lane_name(flow->job->work.lane);
    cJSON_Delete(flow->continuation);
    flow->continuation = cJSON_Duplicate(json_get(news->reply, "continuation"), true);
    flows_record(flow, news);
}

static void note_duration(const FlowRun *flow)
{
    enum { LONGEST_MS = 60 * 1000 };
    const Daemon *daemon = flow->update->daemon;
    g_hash_table_insert(daemon->light_job_ms, g_strdup(flow->node->table),
                        GINT_TO_POINTER(CLAMP(daemon->now_ms - flow->job->started_ms, 0, LONGEST_MS)));
}

static void on_news(void *owner, const JobNews *news)
{
    FlowRun *flow = owner;
    if (news->kind == JOB_ADVANCED || news->kind == JOB_DONE)
        flow->rows_out += json_int(news->reply, "rows_out");
    if (news->kind == JOB_DONE && flow->job->work.lane == LANE_LIGHT)
        note_duration(flow);
    switch (news->kind) {
    case JOB_STARTED:
        note_start(flow);
        break;
    case JOB_ADVANCED:
        note_slice(flow, news);
        break;
    case JOB_RETRYING:
        event_of_flow(flow, news);
        break;
    case JOB_DONE:
    case JOB_FAILED:
        end_flow(flow, news->kind == JOB_DONE ? FLOW_COMPLETED : FLOW_FAILED, news);
        flows_advance(flow->update);
        break;
    case JOB_ABANDONED:
        break;
    }
}

static void submit(FlowRun *flow, Lane lane, const char *reason)
{
    const Update *update = flow->update;
    const FlowNode *node = flow->node;
    cJSON *request = cJSON_CreateObject();
    json_add_string(request, "kind", "flow");
    json_add_string(request, "update_id", update->origin.update_uuid);
    json_add_copy(request, "flow", node->json);
    cJSON_AddBoolToObject(request, "full_refresh", flow->full_refresh);
    cJSON_AddBoolToObject(request, "force", json_bool(update->record, "force"));
    cJSON_AddBoolToObject(request, "continuous", update->continuous != NULL);
    cJSON_AddBoolToObject(request, "reset_checkpoint", selection_resets_checkpoint(update->record, node));
    json_add_copy(request, "continuation", flow->continuation);
    const Job job = {.work = {WORK_FLOW, lane, update->origin.pipeline_id, node->table, node->chain_ms,
                              node->branch_order, .continues = flow->lane != NULL},
                     .request = request,
                     .listener = on_news,
                     .owner = flow,
                     .max_retries = update->max_retries,
                     .update_id = update->id,
                     .flow = node->name,
                     .record = update->record};
    flow->job = job_submit(update->daemon, &job, reason);
}

static void complete_without_worker(FlowRun *flow, const char *reason)
{
    Daemon *daemon = flow->update->daemon;
    const AttemptStart start = {
        "", flow->update->id, flow->node->name, flow->node->table, lane_name(LANE_LIGHT), reason};
    if (!flow->update->continuous)
        attempts_end(daemon->db, attempts_start(daemon->db, &start, daemon->now_ms),
                     &(AttemptEnd){.state = "COMPLETED", .strategy = "skip"}, daemon->now_ms);
    g_autoptr(cJSON) reply = cJSON_CreateObject();
    json_add_string(reply, "strategy", "skip");
    json_add_string(reply, "reason", reason);
    end_flow(flow, FLOW_COMPLETED, &(JobNews){JOB_DONE, reply});
}

static bool is_in_lull(const FlowRun *flow)
{
    const cJSON *key;
    cJSON_ArrayForEach (key, json_get(flow->update->lulls, flow->node->table))
        if (g_str_equal(key->valuestring, json_string(flow->node->json, "key")))
            return true;
    return false;
}

void flows_start(FlowRun *flow)
{
    FlowNeed need = FLOW_NEEDS_SNAPSHOT;
    const char *reason = "a full refresh was asked for";
    g_autoptr(GError) error = NULL;
    if (flow->blocker)
        end_flow(flow, FLOW_SKIPPED, NULL);
    else if (flow->lane)
        submit(flow, g_str_equal(flow->lane, lane_name(LANE_LIGHT)) ? LANE_LIGHT : LANE_HEAVY,
               "resumed from its last slice");
    else if (!flow->full_refresh && !catalog_flow_need(flow->update->daemon->db, flow->node->json,
                                                       is_in_lull(flow), &need, &reason, &error))
        end_flow(flow, FLOW_FAILED, &(JobNews){JOB_FAILED, .error = error});
    else if (need == FLOW_IS_CURRENT && selection_resets_checkpoint(flow->update->record, flow->node))
        submit(flow, LANE_LIGHT, "a reset of its checkpoint was asked for");
    else if (need == FLOW_IS_CURRENT)
        complete_without_worker(flow, reason);
    else
        submit(flow, need == FLOW_NEEDS_SNAPSHOT ? LANE_HEAVY : LANE_LIGHT, reason);
}

void flows_advance(Update *update)
{
    if (update->continuous) {
        continuous_advance(update->continuous);
        return;
    }
    for (FlowRun *flow; (flow = g_queue_pop_head(&update->ready));)
        flows_start(flow);
    if (update->unfinished_flows == 0)
        update_conclude(update);
}

void flows_stop(Update *update, const char *why)
{
    FOR_EACH (FlowRun, flow, update->flows) {
        if (has_ended(flow))
            continue;
        job_cancel(flow->job, why);
        end_flow(flow, FLOW_STOPPED, NULL);
    }
}

void flows_add_live_progress(const Update *update, cJSON *flows)
{
    static const double enough_to_judge = 0.02;
    cJSON *json = flows->child;
    for (guint i = 0; i < list_length(update->flows) && json; i++, json = json->next) {
        const FlowRun *flow = update->flows->pdata[i];
        if (update->continuous && flow->state == FLOW_RUNNING)
            cJSON_ReplaceItemInObjectCaseSensitive(json, "state",
                                                   cJSON_CreateString(state_names[FLOW_RUNNING]));
        if (!flow->job || !flow->timed_since_ms)
            continue;
        double progress = MAX(flow->progress, flow->job->progress);
        cJSON_SetNumberHelper(json_get(json, "progress"), progress);
        double gained = progress - flow->timed_since_progress;
        if (gained >= enough_to_judge)
            json_add_int(json, "eta_ms",
                         (int64_t)((timer_now_ms() - flow->timed_since_ms) * (1 - progress) / gained));
    }
}
