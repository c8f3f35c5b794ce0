#include "engine/jobs.h"

#include <mimalloc.h>

#include "base/error.h"
#include "engine/lull.h"
#include "engine/quarantine_names.h"
#include "pipeline/builder.h"
#include "pipeline/trigger.h"
#include "storage/metadata.h"

static bool check_count(const Flow *flow, const char *key, GError **error)
{
    const char *text = json_string(flow->configuration, key);
    return !text || g_ascii_string_to_signed(text, 10, 1, INT64_MAX, NULL, NULL) ||
           fail(error, WEIR_ERROR_INVALID, "%s must be a whole number above 0, not '%s'", key, text);
}

static bool check_properties(const Flow *flow, GError **error)
{
    FOR_EACH (Property, property, flow->properties) {
        g_autoptr(GError) problem = NULL;
        if (!metadata_check_property(property->key, property->value, &problem))
            return fail_at(error, property->position, "%s", problem->message);
    }
    return check_count(flow, "weir.sliceRows", error) && check_count(flow, "weir.indexAtRows", error);
}

static bool describe_interval(const Flow *flow, cJSON *json, GError **error)
{
    const char *text = json_string(flow->configuration, TRIGGER_INTERVAL_KEY);
    FOR_EACH (Property, property, flow->properties)
        if (g_ascii_strcasecmp(property->key, TRIGGER_INTERVAL_KEY) == 0)
            text = property->value;
    int64_t interval_ms = 0;
    g_autoptr(GError) problem = NULL;
    if (text && !trigger_interval_parse(text, &interval_ms, &problem))
        return fail_at(error, flow->position, "%s", problem->message);
    if (text)
        json_add_int(json, "trigger_interval_ms", interval_ms);
    return true;
}

static void add_step(cJSON *steps, const char *strategy, const char *reason)
{
    cJSON *step = json_append_object(steps);
    json_add_string(step, "strategy", strategy);
    json_add_string(step, "reason", reason);
}

static void describe_maintenance(const Plan *plan, cJSON *steps)
{
    if (plan->stateless_reason) {
        add_step(steps, stage_strategy(STAGE_RECOMPUTE), plan->stateless_reason);
        return;
    }
    FOR_EACH (Stage, stage, plan->stages) {
        bool appends = plan->flow->streaming && stage->kind == STAGE_ROWS && stage->output.append_only;
        const char *reason = appends ? "new rows are appended" : stage->reason;
        add_step(steps, appends ? "append" : stage_strategy(stage->kind),
                 stage->part ? arena_printf(plan->tree->arena, "in a private table, %s", reason) : reason);
    }
}

static bool review_flow(void *context, Tree *tree, const Flow *flow, cJSON *json, GError **error)
{
    const Job *job = context;
    bool explains = json_bool(job->request, "explain");
    bool must_be_incremental =
        flow->refresh_policy == REFRESH_INCREMENTAL || flow->refresh_policy == REFRESH_INCREMENTAL_STRICT;
    if (!check_properties(flow, error) || !describe_interval(flow, json, error))
        return false;
    quarantine_describe(tree, flow, json);
    if (json_bool(job->request, "only_shown"))
        cJSON_DeleteItemFromObjectCaseSensitive(json, "definition");
    if (flow->waits || (!explains && !must_be_incremental))
        return true;
    const Plan *plan = plan_flow(tree, flow);
    if (must_be_incremental && plan_obstacle(plan))
        return fail_at(error, flow->position,
                       "%s cannot be refreshed incrementally, as its REFRESH POLICY asks: %s", flow->name,
                       plan_obstacle(plan));
    if (explains)
        describe_maintenance(plan, cJSON_AddArrayToObject(json, "maintenance"));
    return true;
}

static bool has_waiting_flow(const cJSON *graph)
{
    const cJSON *flow;
    cJSON_ArrayForEach (flow, json_get(graph, "flows"))
        if (json_get(flow, "waits"))
            return true;
    return false;
}

static bool check_mandatory_property(const char *key, const char *value, bool *has_effect, GError **error)
{
    *has_effect = metadata_claims_property(key, value);
    return metadata_check_property(key, value, error);
}

bool build_job(Job *job, GError **error)
{
    const BuildHooks hooks = {.surroundings = store_surroundings(job),
                              .review = review_flow,
                              .context = job,
                              .pipeline_id = json_string(job->request, "pipeline_id"),
                              .check_property = check_mandatory_property,
                              .last_stamp = json_string(job->request, "stamp"),
                              .print_specs = json_bool(job->request, "print_specs")};
    job_conclude(job, false, 1);
    g_autoptr(cJSON) errors = cJSON_CreateArray();
    g_autoptr(cJSON) graph = builder_build(json_get(job->request, "spec"), &hooks, job->reply, errors);
    /* This worker stays for other jobs, whose slot must not start out filled by a large build. */
    if (!json_bool(job->reply, "unchanged"))
        mi_collect(true);
    quarantine_check_graph(graph, errors);
    if (errors->child) {
        json_add_copy(job->reply, "errors", errors);
        return fail(error, WEIR_ERROR_INVALID, "%s", cJSON_GetStringValue(errors->child));
    }
    if (json_bool(job->reply, "unchanged"))
        cJSON_AddItemToObject(job->reply, "lulls", lull_check(job, hooks.pipeline_id));
    if (has_waiting_flow(graph))
        cJSON_DeleteItemFromObjectCaseSensitive(job->reply, "stamp");
    if (graph && json_bool(job->request, "only_shown")) {
        /* As text, thousands of flows pass through the daemon's event loop unparsed. */
        g_autofree char *flows = json_print(json_get(graph, "flows"));
        json_add_string(job->reply, "flows_text", flows);
    } else if (graph) {
        cJSON_AddItemToObject(job->reply, "graph", g_steal_pointer(&graph));
    }
    return true;
}
