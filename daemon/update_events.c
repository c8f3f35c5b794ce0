#include "daemon/active_update.h"
#include "daemon/log.h"
#include "daemon/metrics.h"
#include "daemon/step.h"
#include "pipeline/build_report.h"

static void add_event(Update *update, const FlowNode *node, Event event)
{
    event.origin = update->origin;
    event.origin.flow = node ? node->name : NULL;
    event.origin.table = node ? node->table : NULL;
    step_add_event(update->daemon, &event);
}

void event_of_creation(Update *update)
{
    const char *cause = json_string(update->record, "cause");
    cJSON *details = cJSON_CreateObject();
    json_add_string(details, "cause", cause);
    g_autofree char *message = g_strdup_printf("Update %s started by %s.", update->origin.update_uuid, cause);
    add_event(update, NULL, (Event){.type = "create_update", .message = message, .details = details});
}

void event_of_state(Update *update, const GError *error)
{
    metrics_count_update(update->daemon, &update->origin, update->state);
    cJSON *details = cJSON_CreateObject();
    json_add_string(details, "state", update->state);
    if (g_str_equal(update->state, "CANCELED"))
        json_add_string(details, "cancellation_cause", "USER_ACTION");
    g_autofree char *message = g_strdup_printf("Update %s is %s.%s%s", update->origin.update_uuid,
                                               update->state, error ? " " : "", error ? error->message : "");
    add_event(update, NULL,
              (Event){.type = "update_progress",
                      .level = error ? "ERROR" : "INFO",
                      .message = message,
                      .details = details,
                      .error = error});
}

void event_of_build(Update *update, const cJSON *report)
{
    g_auto(GStrv) lines = build_report_lines(report);
    /* Updates may come every few seconds, and a build that was spared is no news. */
    for (char **line = lines; *line && !json_bool(report, "unchanged"); line++)
        log_info("%s: %s", update->origin.pipeline_name, *line);
    g_autofree char *message = g_strjoinv("; ", lines);
    cJSON *details = cJSON_Duplicate(report, true);
    cJSON_DeleteItemFromObjectCaseSensitive(details, "warnings");
    add_event(update, NULL, (Event){.type = "pipeline_build", .message = message, .details = details});

    const cJSON *warning;
    cJSON_ArrayForEach (warning, json_get(report, "warnings")) {
        log_warning("%s: %s", update->origin.pipeline_name, warning->valuestring);
        add_event(update, NULL,
                  (Event){.type = "pipeline_build",
                          .level = "WARN",
                          .message = warning->valuestring,
                          .details = cJSON_CreateObject()});
    }
}

static bool is_view(const FlowNode *node)
{
    return g_strcmp0(json_string(node->json, "type"), "MATERIALIZED_VIEW") == 0;
}

static void event_of_dataset(Update *update, const FlowNode *node)
{
    cJSON *dataset = cJSON_CreateObject();
    json_add_string(dataset, "dataset_type", json_string(node->json, "type"));
    json_add_int(dataset, "num_flows", cJSON_GetArraySize(json_get(node->json, "table_flows")));
    json_add_copy(dataset, "expectations", json_get(node->json, "expectations"));
    g_autofree char *dataset_message = g_strdup_printf("Dataset '%s' is defined.", node->table);
    add_event(update, node,
              (Event){.type = "dataset_definition", .message = dataset_message, .details = dataset});
}

void event_of_definition(Update *update, const FlowNode *node)
{
    const char *first = cJSON_GetStringValue(cJSON_GetArrayItem(json_get(node->json, "table_flows"), 0));
    if (g_strcmp0(first, json_string(node->json, "key")) == 0)
        event_of_dataset(update, node);
    cJSON *flow = cJSON_CreateObject();
    json_add_string(flow, "output_dataset", node->table);
    cJSON *inputs = cJSON_AddArrayToObject(flow, "input_datasets");
    const cJSON *input;
    cJSON_ArrayForEach (input, json_get(node->json, "inputs"))
        json_add_copy(json_append_object(inputs), "name", input);
    json_add_string(flow, "flow_type",
                    is_view(node)                              ? "MATERIALIZED_VIEW"
                    : json_bool(node->json, "applies_changes") ? "CHANGE"
                                                               : "APPEND");
    cJSON_AddBoolToObject(flow, "once", json_bool(node->json, "once"));
    g_autofree char *schema = records_text(json_get(node->json, "schema"));
    json_add_string(flow, "schema_json", schema);
    json_add_string(flow, "comment",
                    json_string(node->json, "flow_comment") ?: json_string(node->json, "comment"));
    json_add_string(flow, "language", "SQL");
    g_autofree char *flow_message = g_strdup_printf("Flow '%s' is defined.", node->name);
    add_event(update, node, (Event){.type = "flow_definition", .message = flow_message, .details = flow});
}

static cJSON *plan_of_no_work(void)
{
    cJSON *planning = cJSON_CreateObject();
    cJSON *technique = json_append_object(cJSON_AddArrayToObject(planning, "technique_information"));
    json_add_string(technique, "maintenance_type", "MAINTENANCE_TYPE_NO_OP");
    cJSON_AddBoolToObject(technique, "is_chosen", true);
    cJSON_AddBoolToObject(technique, "is_applicable", true);
    return planning;
}

static void event_of_plan(const FlowRun *flow, const cJSON *reply)
{
    const char *strategy = json_string(reply, "strategy");
    cJSON *planning = cJSON_Duplicate(json_get(reply, "planning"), true);
    if (!planning && is_view(flow->node) && g_strcmp0(strategy, "skip") == 0)
        planning = plan_of_no_work();
    if (!planning)
        return;
    g_autofree char *message = g_strdup_printf("Flow '%s' is planned as %s: %s", flow->node->name, strategy,
                                               json_string(reply, "reason"));
    add_event(flow->update, flow->node,
              (Event){.type = "planning_information", .message = message, .details = planning});
}

/* Each slice's counts appear in one event, so that they can be summed. */
static void add_metrics(cJSON *details, const FlowRun *flow, const cJSON *reply)
{
    cJSON *metrics = cJSON_AddObjectToObject(details, "metrics");
    json_add_int(metrics, "num_output_rows", json_int(reply, "rows_out"));
    json_add_int(metrics, "num_deleted_rows", json_int(reply, "rows_deleted"));
    json_add_copy(metrics, "num_sequence_ties", json_get(reply, "sequence_ties"));
    json_add_int(metrics, "num_output_bytes", json_int(reply, "bytes_out"));
    cJSON *quality = cJSON_AddObjectToObject(details, "data_quality");
    json_add_int(quality, "dropped_records", json_int(reply, "dropped_records"));
    json_add_int(quality, "quarantined_records", json_int(reply, "quarantined_records"));
    json_add_int(quality, "rescued_records", json_int(reply, "rescued_records"));
    cJSON *expectations = cJSON_AddArrayToObject(quality, "expectations");
    const cJSON *counts;
    cJSON_ArrayForEach (counts, json_get(reply, "expectations")) {
        cJSON *expectation = cJSON_Duplicate(counts, true);
        json_add_string(expectation, "dataset", flow->node->name);
        cJSON_AddItemToArray(expectations, expectation);
    }
}

static char *flow_message(const FlowRun *flow, const JobNews *news)
{
    const char *name = flow->node->name;
    if (flow->state == FLOW_FAILED)
        return g_strdup_printf("Flow '%s' has FAILED. %s", name, flow->error);
    if (flow->state == FLOW_SKIPPED)
        return g_strdup_printf("Flow '%s' is SKIPPED because '%s' failed.", name, flow->blocker);
    if (news && news->kind == JOB_RETRYING)
        return g_strdup_printf("Flow '%s' will be tried again. %s", name, news->error->message);
    if (news && news->kind == JOB_ADVANCED)
        return g_strdup_printf("Flow '%s' is RUNNING, %.0f%% done.", name, flow->progress * 100);
    return g_strdup_printf("Flow '%s' %s %s.", name, flow->state == FLOW_COMPLETED ? "has" : "is",
                           flow_state_name(flow->state));
}

static void event_of_waiting_files(const FlowRun *flow, const cJSON *files)
{
    cJSON *details = cJSON_CreateObject();
    json_add_string(details, "status", flow_state_name(FLOW_RUNNING));
    json_add_copy(details, "waiting_files", files);
    g_autofree char *message =
        g_strdup_printf("Flow '%s' waits for %s%s: %s.", flow->node->name, json_string(files->child, "path"),
                        files->child->next ? ", among others" : "", json_string(files->child, "reason"));
    add_event(flow->update, flow->node,
              (Event){.type = "flow_progress", .level = "WARN", .message = message, .details = details});
}

void event_of_flow(const FlowRun *flow, const JobNews *news)
{
    const GError *error = news ? news->error : NULL;
    cJSON *details = cJSON_CreateObject();
    json_add_string(details, "status", flow_state_name(flow->state));
    if (news && !error) {
        if (news->kind == JOB_DONE && json_get(news->reply, "waiting_files"))
            event_of_waiting_files(flow, json_get(news->reply, "waiting_files"));
        event_of_plan(flow, news->reply);
        add_metrics(details, flow, news->reply);
    }
    const char *warning = news ? json_string(news->reply, "warning") : NULL;
    bool warns = error || warning || flow->state == FLOW_SKIPPED;
    g_autofree char *state = flow_message(flow, news);
    g_autofree char *message = g_strjoin(" ", state, warning, NULL);
    add_event(flow->update, flow->node,
              (Event){.type = "flow_progress",
                      .level = flow->state == FLOW_FAILED ? "ERROR"
                               : warns                    ? "WARN"
                                                          : "INFO",
                      .message = message,
                      .details = details,
                      .error = error});
}
