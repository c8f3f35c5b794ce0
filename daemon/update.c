#include "daemon/update.h"

#include "base/error.h"
#include "daemon/continuous.h"
#include "daemon/duty.h"
#include "daemon/log.h"
#include "daemon/pace.h"
#include "daemon/pipeline.h"
#include "daemon/step.h"
#include "daemon/tables.h"
#include "daemon/webhooks.h"
#include "storage/attempts.h"
#include "storage/catalog.h"
#include "storage/continuity.h"
#include "storage/idempotency.h"
#include "storage/pipelines.h"
#include "storage/updates.h"
#include "storage/views.h"

enum {
    DEFAULT_RETRIES = 2,
    DEFAULT_UPDATE_RETRIES = 5,
    FIRST_RETRY_MS = 2000,
    LONGEST_RETRY_MS = 10 * 60 * 1000
};

static cJSON *own_json(Update *update, cJSON *json)
{
    return arena_own(update->arena, json, (GDestroyNotify)cJSON_Delete);
}

static const char *setting_of(const cJSON *record, const char *key)
{
    return json_string(json_get(record, "parameters"), key)
               ?: json_string(json_get(json_get(record, "config"), "configuration"), key);
}

static int retries_allowed(const cJSON *record, const char *key, int usual)
{
    const char *text = setting_of(record, key);
    return text                                                   ? (int)g_ascii_strtoll(text, NULL, 10)
           : json_bool(json_get(record, "config"), "development") ? 0
                                                                  : usual;
}

/* Takes `record`. */
static Update *update_new(Daemon *daemon, cJSON *record)
{
    Arena *arena = arena_new();
    Update *update = ARENA_NEW(arena, Update);
    *update = (Update){
        .daemon = daemon,
        .arena = arena,
        .id = json_int(json_get(record, "key"), "id"),
        .state = json_string(record, "state"),
        .origin = {json_string(record, "pipeline_id"), json_string(json_get(record, "config"), "name"),
                   json_string(record, "update_id")},
        .max_retries = retries_allowed(record, RETRIES_KEY, DEFAULT_RETRIES),
    };
    update->record = own_json(update, record);
    update->errors = own_json(update, cJSON_CreateArray());
    g_hash_table_insert(daemon->updates, (char *)update->origin.pipeline_id, update);
    return update;
}

void update_free(void *data)
{
    Update *update = data;
    continuous_free(update->continuous);
    update->daemon->heavy_users -= update->uses_heavy_lane;
    FOR_EACH (FlowRun, flow, update->flows)
        cJSON_Delete(flow->continuation);
    g_queue_clear(&update->ready);
    arena_free(update->arena);
}

static void set_state(Update *update, const char *state)
{
    update->state = state;
    updates_set_state(update->daemon->db, update->id, state);
    event_of_state(update, NULL);
}

static void log_afterwards(G_GNUC_UNUSED Daemon *daemon, void *line)
{
    log_info("%s", (char *)line);
}

static void warn_afterwards(G_GNUC_UNUSED Daemon *daemon, void *line)
{
    log_warning("%s", (char *)line);
}

static GError *join_errors(const Update *update)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const cJSON *message;
    cJSON_ArrayForEach (message, update->errors)
        g_string_append_printf(text, "%s%s", text->len ? "\n" : "", message->valuestring);
    return g_error_new_literal(WEIR_ERROR, update->failure_code, text->str);
}

/* A triggered update is tried again only for trouble that may pass. A second reset of a checkpoint would add
 * its rows a second time. Whoever submits a run decides on its retries. */
static bool deserves_retry(const Update *update)
{
    const cJSON *record = update->record;
    bool is_continuous = json_bool(record, "continuous");
    if (update->daemon->options.is_private || json_bool(record, "validate_only") ||
        json_get(record, "run_id") || cJSON_GetArraySize(json_get(record, "reset_checkpoint_selection")) ||
        !(is_continuous ? json_bool(json_get(record, "config"), "continuous")
                        : update->failure_code == WEIR_ERROR_PASSING))
        return false;
    return continuity_retries(update->daemon->db, update->origin.pipeline_id) <
           retries_allowed(record, UPDATE_RETRIES_KEY, is_continuous ? G_MAXINT : DEFAULT_UPDATE_RETRIES);
}

static void plan_retry(const Update *update)
{
    Daemon *daemon = update->daemon;
    int earlier = MAX(continuity_failures(daemon->db, update->origin.pipeline_id) - 1, 0);
    continuity_plan_retry(daemon->db, update->id,
                          daemon->now_ms + pace_back_off(FIRST_RETRY_MS, earlier, LONGEST_RETRY_MS));
    timer_set(daemon->next_retry, 0);
}

static void end(Update *update, const char *state)
{
    Daemon *daemon = update->daemon;
    bool failed = g_str_equal(state, "FAILED");
    g_autoptr(GError) error = failed ? join_errors(update) : NULL;
    update->state = state;
    updates_end(daemon->db, update->id, state, failed ? update->errors : NULL, daemon->now_ms);
    event_of_state(update, error);
    bool will_retry = failed && deserves_retry(update);
    if (will_retry)
        plan_retry(update);
    webhooks_note_end(update, will_retry);
    duty_wake(daemon->runs);
    step_then(daemon, failed ? warn_afterwards : log_afterwards,
              g_strdup_printf("%s: update %s is %s after %" G_GINT64_FORMAT " ms%s%s",
                              update->origin.pipeline_name, update->origin.update_uuid, state,
                              daemon->now_ms - json_int(update->record, "creation_time"), failed ? ": " : "",
                              failed ? update->errors->child->valuestring : ""),
              g_free);
    FOR_EACH (FlowRun, flow, update->flows) {
        tables_hasten_publishing(daemon, flow->node->table);
        tables_hasten_publishing(daemon, json_string(flow->node->json, "quarantine"));
    }
    daemon_announce_end(daemon, update->origin.update_uuid);
    g_hash_table_remove(daemon->updates, update->origin.pipeline_id);
}

static void end_by_errors(Update *update)
{
    end(update, update->errors->child ? "FAILED" : "COMPLETED");
}

static void publish_and_end(Daemon *daemon, void *data)
{
    Update *update = data;
    FOR_EACH (FlowRun, flow, update->flows) {
        g_autoptr(GError) error = NULL;
        if (flow->state == FLOW_COMPLETED && !tables_publish(daemon, flow->node->table, &error))
            cJSON_AddItemToArray(update->errors, cJSON_CreateString(error->message));
    }
    step_begin(daemon);
    end_by_errors(update);
    (void)step_end(daemon, NULL);
}

void update_conclude(Update *update)
{
    FOR_EACH (FlowRun, flow, update->flows) {
        if (g_hash_table_contains(update->daemon->unpublished, flow->node->table)) {
            step_then(update->daemon, publish_and_end, update, NULL);
            return;
        }
    }
    end_by_errors(update);
}

static void load_graph(Update *update)
{
    const cJSON *graph = own_json(update, pipelines_graph(update->daemon->db, update->origin.pipeline_id));
    update->views = json_get(graph, "views");
    update->nodes = flow_graph_new(update->arena, graph, update->daemon->light_job_ms);
}

static void take_graph(Update *update, const cJSON *reply)
{
    const cJSON *graph = json_get(reply, "graph");
    if (graph) {
        pipelines_save_graph(update->daemon->db, update->origin.pipeline_id, json_string(reply, "stamp"),
                             graph);
        g_hash_table_remove_all(update->daemon->push_targets);
    }
    load_graph(update);
    if (!json_bool(update->record, "continuous"))
        update->lulls = own_json(update, cJSON_Duplicate(json_get(reply, "lulls"), true));
    if (graph)
        FOR_EACH (FlowNode, node, update->nodes)
            event_of_definition(update, node);
}

/* All or none. */
static void claim_tables(Update *update)
{
    Db *db = update->daemon->db;
    db_begin(db);
    catalog_loosen(db, update->origin.pipeline_id);
    FOR_EACH (FlowNode, node, update->nodes) {
        if (node_index && g_str_equal(node->table, ((FlowNode *)update->nodes->pdata[node_index - 1])->table))
            continue;
        g_autoptr(GError) error = NULL;
        const char *quarantine = json_string(node->json, "quarantine");
        if (!catalog_claim(db, node->table, update->origin.pipeline_id, &error) ||
            (quarantine && !catalog_claim(db, quarantine, update->origin.pipeline_id, &error)))
            cJSON_AddItemToArray(update->errors, cJSON_CreateString(error->message));
    }
    g_autoptr(GError) error = NULL;
    if (!update->errors->child && !views_publish(db, update->origin.pipeline_id, update->views, &error))
        cJSON_AddItemToArray(update->errors, cJSON_CreateString(error->message));
    if (update->errors->child)
        db_rollback(db);
    else
        (void)db_end(db, NULL);
}

static void add_inputs(cJSON *names, const cJSON *reader)
{
    const cJSON *input;
    cJSON_ArrayForEach (input, json_get(reader, "inputs"))
        cJSON_AddItemToArray(names, cJSON_Duplicate(input, false));
}

/* One that the pipeline still reads stays. */
static void drop_inactive_tables(const Update *update)
{
    g_autoptr(cJSON) in_use = cJSON_CreateArray();
    FOR_EACH (FlowNode, node, update->nodes) {
        cJSON_AddItemToArray(in_use, cJSON_CreateString(node->table));
        add_inputs(in_use, node->json);
    }
    const cJSON *item;
    cJSON_ArrayForEach (item, update->views)
        add_inputs(in_use, json_get(item, "definition"));
    g_autoptr(cJSON) dropped = catalog_drop_inactive(update->daemon->db, update->origin.pipeline_id, in_use);
    tables_note_dropped(update->daemon, dropped);
    cJSON_ArrayForEach (item, dropped)
        step_then(update->daemon, log_afterwards,
                  g_strdup_printf("%s: the inactive table %s is dropped", update->origin.pipeline_name,
                                  item->valuestring),
                  g_free);
}

static void set_up(Update *update)
{
    const cJSON *record = update->record;
    g_autofree Choice *choices = selection_resolve(record, update->nodes, update->errors);
    if (update->errors->child || json_bool(record, "validate_only")) {
        end_by_errors(update);
        return;
    }
    if (json_bool(record, "full_refresh") ||
        cJSON_GetArraySize(json_get(record, "full_refresh_selection")) > 0)
        set_state(update, "RESETTING");
    set_state(update, "SETTING_UP_TABLES");
    claim_tables(update);
    if (update->errors->child) {
        end_by_errors(update);
        return;
    }
    if (g_ascii_strcasecmp(setting_of(record, DROP_INACTIVE_KEY) ?: "", "true") == 0)
        drop_inactive_tables(update);
    /* A pipeline that goes on for good must not leave out all that it was not asked to build again. */
    if (json_bool(record, "continuous") && !cJSON_GetArraySize(json_get(record, "refresh_selection")))
        FOR_EACH (FlowNode, node, update->nodes)
            choices[node->position] = MAX(choices[node->position], CHOICE_REFRESH);
    flows_create(update, choices);
    set_state(update, "RUNNING");
    flows_advance(update);
}

static void on_build_news(void *owner, const JobNews *news)
{
    Update *update = owner;
    if (news->kind == JOB_STARTED && !g_str_equal(update->state, "INITIALIZING"))
        set_state(update, "INITIALIZING");
    if (news->kind >= JOB_DONE)
        update->build = NULL;
    if (json_get(news->reply, "build"))
        event_of_build(update, json_get(news->reply, "build"));
    if (news->kind == JOB_FAILED) {
        update->errors = own_json(update, job_build_errors(news));
        update->failure_code = error_code(news->error);
        end_by_errors(update);
    } else if (news->kind == JOB_DONE) {
        take_graph(update, news->reply);
        set_up(update);
    }
}

static cJSON *spec_with_parameters(const cJSON *record)
{
    cJSON *spec = cJSON_Duplicate(json_get(record, "config"), true);
    const cJSON *parameters = json_get(record, "parameters");
    if (!parameters)
        return spec;
    g_autoptr(cJSON) configuration = cJSON_DetachItemFromObjectCaseSensitive(spec, "configuration");
    cJSON *merged = cJSON_Duplicate(parameters, true);
    const cJSON *setting;
    cJSON_ArrayForEach (setting, configuration)
        if (!json_get(parameters, setting->string))
            json_add_copy(merged, setting->string, setting);
    cJSON_AddItemToObject(spec, "configuration", merged);
    return spec;
}

static void build(Update *update)
{
    const char *pipeline_id = update->origin.pipeline_id;
    g_autofree char *stamp = pipelines_stamp(update->daemon->db, pipeline_id);
    const Job job = {.work = {WORK_BUILD, .pipeline = pipeline_id},
                     .request = job_build_request(pipeline_id, spec_with_parameters(update->record), stamp),
                     .listener = on_build_news,
                     .owner = update,
                     .max_retries = update->max_retries};
    update->build = job_submit(update->daemon, &job, "build");
}

/* Takes `record`. Nothing is started. */
static Update *restore(Daemon *daemon, cJSON *record)
{
    Update *update = update_new(daemon, record);
    g_autoptr(cJSON) flows = updates_flows_to_resume(daemon->db, update->id);
    if (flows->child) {
        load_graph(update);
        flows_restore(update, flows);
    }
    return update;
}

static void resume(Daemon *daemon, const cJSON *record)
{
    if (g_hash_table_contains(daemon->updates, json_string(record, "pipeline_id")))
        return;
    Update *update = restore(daemon, cJSON_Duplicate(record, true));
    log_info("%s: resuming update %s", update->origin.pipeline_name, update->origin.update_uuid);
    if (update->flows)
        flows_advance(update);
    else
        build(update);
}

void updates_resume(Daemon *daemon)
{
    g_autoptr(cJSON) records = updates_active(daemon->db);
    const cJSON *record;
    cJSON_ArrayForEach (record, records)
        if (!daemon->options.is_private ||
            g_hash_table_contains(daemon->asked_for, json_string(record, "pipeline_id")))
            resume(daemon, record);
    if (!daemon->options.is_private)
        timer_set(daemon->next_retry, 0);
}

char *update_begin(Daemon *daemon, const cJSON *spec, const cJSON *request)
{
    g_autoptr(cJSON) settled = cJSON_Duplicate(request, true);
    bool is_continuous = json_bool(json_get(request, "continuous") ? request : spec, "continuous");
    cJSON_DeleteItemFromObjectCaseSensitive(settled, "continuous");
    if (is_continuous && !json_bool(request, "validate_only"))
        cJSON_AddTrueToObject(settled, "continuous");
    continuity_cancel_retry(daemon->db, json_string(spec, "id"));
    cJSON *record = updates_add(daemon->db, spec, settled, "WAITING_FOR_RESOURCES", daemon->now_ms);
    if (!record)
        return NULL;
    Update *update = update_new(daemon, record);
    pipeline_note_action(daemon, &update->origin, "START");
    event_of_creation(update);
    event_of_state(update, NULL);
    build(update);
    return g_strdup(update->origin.update_uuid);
}

void update_begin_plain(Daemon *daemon, const cJSON *spec, const char *cause)
{
    g_autoptr(cJSON) request = cJSON_CreateObject();
    json_add_string(request, "cause", cause);
    cJSON_AddFalseToObject(request, "full_refresh");
    cJSON_AddFalseToObject(request, "validate_only");
    g_free(update_begin(daemon, spec, request));
}

/* Sets `id` unless it fails, or the step has. */
static bool begin_unless_active(Daemon *daemon, const cJSON *pipeline, const cJSON *request, char **id,
                                GError **error)
{
    const char *pipeline_id = json_string(pipeline, "pipeline_id");
    g_autoptr(cJSON) active = updates_active_of(daemon->db, pipeline_id);
    if (!active) {
        *id = update_begin(daemon, json_get(pipeline, "spec"), request);
        return true;
    }
    resume(daemon, active);
    return fail(error, WEIR_ERROR_CONFLICT, "An active update '%s' already exists for pipeline '%s'.",
                json_string(active, "update_id"), pipeline_id);
}

char *update_start(Daemon *daemon, const cJSON *pipeline, const cJSON *request, const char *idempotency_key,
                   GError **error)
{
    IdempotencyKey key = {json_string(pipeline, "pipeline_id"), "update", idempotency_key};
    g_autofree char *asked = json_print(request), *id = NULL;
    idempotency_digest(&key, asked, strlen(asked));
    if (daemon->options.is_private)
        g_hash_table_add(daemon->asked_for, g_strdup(key.pipeline_id));
    g_autoptr(GError) refusal = NULL;
    g_autoptr(cJSON) reply = NULL;
    step_begin(daemon);
    if (idempotency_find(daemon->db, &key, &reply, &refusal) && !reply &&
        begin_unless_active(daemon, pipeline, request, &id, &refusal) && id) {
        reply = cJSON_CreateString(id);
        idempotency_save(daemon->db, &key, reply);
    }
    if (!step_end(daemon, error))
        return NULL;
    if (refusal)
        g_propagate_error(error, g_steal_pointer(&refusal));
    return g_strdup(cJSON_GetStringValue(reply));
}

void updates_retry(void *context)
{
    Daemon *daemon = context;
    step_begin(daemon);
    g_autoptr(cJSON) retry = continuity_next_retry(daemon->db);
    int64_t delay_ms = json_int(retry, "time_ms") - daemon->now_ms;
    /* A longer delay than any that is given means that the clock was set back. */
    if (delay_ms > LONGEST_RETRY_MS)
        delay_ms = 0;
    if (retry && delay_ms <= 0)
        g_free(update_begin(daemon, json_get(retry, "spec"), json_get(retry, "request")));
    if (step_end(daemon, NULL) && retry)
        timer_set(daemon->next_retry, delay_ms);
}

void update_cancel(Daemon *daemon, const cJSON *pipeline, const char *why)
{
    const char *pipeline_id = json_string(pipeline, "pipeline_id");
    Update *update = g_hash_table_lookup(daemon->updates, pipeline_id);
    continuity_cancel_retry(daemon->db, pipeline_id);
    cJSON *dormant = update ? NULL : updates_active_of(daemon->db, pipeline_id);
    if (dormant)
        update = restore(daemon, dormant);
    if (!update)
        return;
    pipeline_note_action(daemon, &update->origin, "STOP");
    set_state(update, "STOPPING");
    job_cancel(update->build, why);
    flows_stop(update, why);
    end(update, "CANCELED");
}

void update_describe(Daemon *daemon, cJSON *record)
{
    int64_t id = json_int(json_get(record, "key"), "id");
    cJSON *flows = updates_flows(daemon->db, id);
    const Update *update = g_hash_table_lookup(daemon->updates, json_string(record, "pipeline_id"));
    if (update && update->id == id)
        flows_add_live_progress(update, flows);
    cJSON_AddItemToObject(record, "flows", flows);
    cJSON_AddItemToObject(record, "jobs", attempts_of_update(daemon->db, id));
}
