#include "pipeline/dataset_check.h"

#include "pipeline/column_list.h"
#include "pipeline/definition.h"
#include "pipeline/saved_datasets.h"
#include "pipeline/shared_columns.h"
#include "pipeline/waiting.h"
#include "sql/session.h"

/* Each flow of a table lists all the others. */
enum { MAX_FLOWS_OF_TABLE = 1000 };

bool dataset_check_setting(const SetStatement *setting, GError **error)
{
    static const char *const whole_pipeline[] = {"pipelines.maxFlowRetryAttempts",
                                                 "pipelines.numUpdateRetryAttempts",
                                                 "pipelines.dropInactiveTables",
                                                 "engine",
                                                 "weir.spark.minRows",
                                                 NULL};
    if (g_strv_contains(whole_pipeline, setting->key))
        return fail_at(error, setting->position,
                       "%s holds for the whole pipeline: put it in the configuration", setting->key);
    g_autoptr(GError) fault = NULL;
    return session_check_setting(setting->key, setting->value, &fault) ||
           fail_at(error, setting->position, "%s", fault->message);
}

/* The pipeline's, with what the SET statements before this one say. */
static const cJSON *configuration_at(Arena *arena, const cJSON *pipelines, const Statement *statement)
{
    cJSON *configuration = arena_own(arena, cJSON_Duplicate(pipelines, true), (GDestroyNotify)cJSON_Delete);
    const GPtrArray *settings = statement->settings ?: source_settings(statement->position.source);
    FOR_EACH (SetStatement, setting, settings) {
        bool is_kept = g_str_has_prefix(setting->key, "weir.") ||
                       g_str_has_prefix(setting->key, "pipelines.") ||
                       g_str_equal(setting->key, TIME_ZONE_KEY);
        if (!is_kept || setting->position.offset > statement->position.offset)
            continue;
        cJSON_DeleteItemFromObjectCaseSensitive(configuration, setting->key);
        json_add_string(configuration, setting->key, setting->value);
    }
    return configuration;
}

static void describe(const Flow *flow, cJSON *json)
{
    static const char *const actions[] = {[VIOLATION_COUNT] = "COUNT",
                                          [VIOLATION_DROP_ROW] = "DROP_ROW",
                                          [VIOLATION_FAIL_UPDATE] = "FAIL_UPDATE"};
    json_add_string(json, "name", flow->name);
    json_add_string(json, "table", flow->table);
    json_add_string(json, "type", flow->streaming ? "STREAMING_TABLE" : "MATERIALIZED_VIEW");
    cJSON *inputs = cJSON_AddArrayToObject(json, "inputs");
    FOR_EACH (char, input, flow->inputs)
        cJSON_AddItemToArray(inputs, cJSON_CreateString(input));
    cJSON_AddBoolToObject(json, "always_runs", flow->always_runs);
    json_add_string(json, "fingerprint", flow->fingerprint);
    json_add_string(json, "waits", flow->waits);
    if (flow->schema)
        cJSON_AddItemToObject(json, "schema", type_to_json(flow->schema));
    cJSON *expectations = cJSON_AddArrayToObject(json, "expectations");
    FOR_EACH (Expectation, expectation, flow->expectations) {
        cJSON *member = json_append_object(expectations);
        json_add_string(member, "name", expectation->name);
        json_add_string(member, "condition", expectation->condition_text);
        json_add_string(member, "action", actions[expectation->action]);
    }
    json_add_string(json, "comment", flow->comment);
}

/* What its checkpoint is called. A table that gains a query must not find one that has read nothing. */
static const char *key_of(const FlowDraft *draft)
{
    return draft->feed ? draft->feed->full_name : "";
}

static void describe_origin(const FlowDraft *draft, const GPtrArray *drafts, const Type *shared, cJSON *json)
{
    json_add_string(json, "key", key_of(draft));
    json_add_string(json, "table_name", draft->flow->table_name);
    cJSON *keys = cJSON_AddArrayToObject(json, "table_flows");
    /* A flow that waits must not hold up the others' full refresh. */
    FOR_EACH (FlowDraft, sibling, drafts)
        if (sibling == draft || !sibling->flow->waits)
            cJSON_AddItemToArray(keys, cJSON_CreateString(key_of(sibling)));
    cJSON_AddBoolToObject(json, "takes_pushes", draft->takes_pushes);
    cJSON_AddBoolToObject(json, "once", draft->flow->once);
    cJSON_AddBoolToObject(json, "applies_changes", draft->feed && draft->feed->statement->changes);
    cJSON_AddBoolToObject(json, "keeps_rows", !flow_allows_reset(draft->flow));
    json_add_string(json, "flow_comment", draft->feed ? draft->feed->statement->comment : NULL);
    cJSON *definition = datasets_save(draft->table, draft->feed, draft->lookup->views, draft->lookup->inputs);
    json_add_copy(definition, "configuration", draft->flow->configuration);
    if (shared)
        cJSON_AddItemToObject(definition, "shared_columns", type_to_json(shared));
    cJSON_AddItemToObject(json, "definition", definition);
}

static bool check_can_share(Arena *arena, const FlowDraft *draft, const Flow *first, GError **error)
{
    const Flow *flow = draft->flow;
    if (!flow->capture != !first->capture)
        return fail_at(
            error, flow->position,
            "AUTO CDC and append flows cannot share a table, as `%s` and `%s` would: append to a table "
            "of events, and apply the changes from there",
            first->name, flow->name);
    if (draft->facts.aggregate && !flow->gate)
        return fail_at(
            error, flow->position,
            "a flow that keeps groups or DISTINCT rows needs a table of its own, unless it groups by "
            "window() with a WATERMARK");
    const char *rules = flow->capture ? change_capture_rules(arena, flow->capture) : "";
    const char *first_rules = flow->capture ? change_capture_rules(arena, first->capture) : "";
    return g_str_equal(rules, first_rules) ||
           fail_at(error, flow->position,
                   "the change flows of one table must agree, but `%s` has %s, and `%s` has %s", flow->name,
                   rules, first->name, first_rules);
}

/* A misspelt value must not pass for either one. */
static bool check_reset_property(const Statement *table, GError **error)
{
    FOR_EACH (Property, property, table->properties)
        if (name_equal(property->key, "pipelines.reset.allowed") && !name_equal(property->value, "true") &&
            !name_equal(property->value, "false"))
            return fail_at(error, property->position, "%s must be true or false", property->key);
    return true;
}

static FlowDraft *draft_flow(Tree *tree, const Dataset *table, const Feed *feed, const cJSON *configuration,
                             const Surroundings *surroundings, GError **error)
{
    g_autoptr(GError) failure = NULL;
    bool takes_pushes = false;
    FlowDraft *draft =
        definition_begin(tree, table, feed, configuration, surroundings, &takes_pushes, &failure);
    if (error_is_waiting(failure))
        draft = waiting_draft(tree, table, feed, configuration, failure);
    if (draft)
        draft->takes_pushes = takes_pushes;
    else
        g_propagate_error(error, g_steal_pointer(&failure));
    return draft;
}

static GPtrArray *draft_flows(Tree *tree, const Dataset *table, const cJSON *configuration,
                              const Surroundings *surroundings, GError **error)
{
    GPtrArray *drafts = arena_list(tree->arena);
    const Flow *first = NULL;
    for (guint i = 0; i < MAX(table->feeds->len, 1); i++) {
        const Feed *feed = table->feeds->len ? table->feeds->pdata[i] : NULL;
        const Statement *statement = feed ? feed->statement : table->statement;
        if (i == MAX_FLOWS_OF_TABLE) {
            fail_at(error, statement->name_position, "a table may have at most %d flows", MAX_FLOWS_OF_TABLE);
            return NULL;
        }
        FlowDraft *draft = draft_flow(
            tree, table, feed, configuration_at(tree->arena, configuration, statement), surroundings, error);
        if (!draft)
            return NULL;
        g_ptr_array_add(drafts, draft);
        if (draft->flow->waits)
            continue;
        first = first ?: draft->flow;
        if (table->feeds->len > 1 && !check_can_share(tree->arena, draft, first, error))
            return NULL;
    }
    return drafts;
}

/* Whichever flow ends a full refresh swaps the quarantine too. */
static void share_quarantine(cJSON *flows)
{
    const char *quarantine = NULL;
    cJSON *flow = NULL;
    cJSON_ArrayForEach (flow, flows)
        quarantine = json_string(flow, "quarantine") ?: quarantine;
    cJSON_ArrayForEach (flow, flows)
        if (!json_get(flow, "quarantine"))
            json_add_string(flow, "quarantine", quarantine);
}

static bool check_table(Tree *tree, const Dataset *table, const cJSON *configuration, const BuildHooks *hooks,
                        cJSON *flows, GError **error)
{
    const GPtrArray *drafts = draft_flows(tree, table, configuration, &hooks->surroundings, error);
    if (!drafts || !check_reset_property(table->statement, error))
        return false;
    const Type *shared = NULL;
    FOR_EACH (FlowDraft, draft, drafts)
        if (drafts->len > 1 && !draft->flow->waits && !column_list_has_types(table->statement) &&
            !(shared = shared_columns_add(tree, shared, draft->flow->query, draft->flow->position, error)))
            return false;
    FOR_EACH (FlowDraft, draft, drafts) {
        const Flow *flow = draft->flow->waits ? draft->flow : definition_finish(tree, draft, shared, error);
        if (!flow)
            return false;
        cJSON *json = json_append_object(flows);
        describe(flow, json);
        describe_origin(draft, drafts, shared, json);
        if (hooks->review && !hooks->review(hooks->context, tree, flow, json, error))
            return false;
    }
    share_quarantine(flows);
    return true;
}

static bool check_publishable(const Statement *view, const Lookup *lookup, const QueryFacts *facts,
                              GError **error)
{
    bool has_constraint = view->expectations->len > 0;
    FOR_EACH (ColumnDefinition, column, view->columns)
        has_constraint |= column->not_null;
    const char *fault = has_constraint              ? "have expectations or NOT NULL"
                        : facts->stream             ? "read a stream"
                        : lookup->file_sources->len ? "read files"
                                                    : NULL;
    return !fault || fail_at(error, view->name_position,
                             "a published view cannot %s: make it a TEMPORARY VIEW or a table", fault);
}

static bool check_view(Tree *tree, const Dataset *view, const cJSON *configuration, const BuildHooks *hooks,
                       cJSON *views, GError **error)
{
    session_set_time_zone(
        tree, json_string(configuration_at(tree->arena, configuration, view->statement), TIME_ZONE_KEY));
    Lookup *lookup = lookup_new(tree, view->owner, &hooks->surroundings, true);
    QueryFacts facts = {0};
    g_autoptr(GError) failure = NULL;
    if (!lookup_view(lookup, view, &facts, &failure) && !error_is_waiting(failure)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    if (failure)
        waiting_find_inputs(lookup, view->statement);
    if (view->statement->is_private)
        return true;
    cJSON *json = json_append_object(views);
    json_add_string(json, "name", view->full_name);
    json_add_string(json, "comment", view->statement->comment);
    cJSON_AddItemToObject(json, "definition", datasets_save(view, NULL, lookup->views, lookup->inputs));
    return check_publishable(view->statement, lookup, &facts, error);
}

cJSON *dataset_check(const Dataset *dataset, const cJSON *configuration, const BuildHooks *hooks,
                     GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    Tree *tree = tree_new(arena);
    g_autoptr(cJSON) part = cJSON_CreateObject();
    cJSON *flows = cJSON_AddArrayToObject(part, "flows"), *views = cJSON_AddArrayToObject(part, "views");
    bool is_sound = dataset_is_view(dataset) ? check_view(tree, dataset, configuration, hooks, views, error)
                                             : check_table(tree, dataset, configuration, hooks, flows, error);
    return is_sound ? g_steal_pointer(&part) : NULL;
}

bool dataset_take_part(Arena *arena, Dataset *dataset, const cJSON *part, GError **error)
{
    const cJSON *flow = json_get(part, "flows")->child;
    while (flow && json_get(flow, "waits"))
        flow = flow->next;
    if (!flow)
        return true;
    dataset->streams = g_str_equal(json_string(flow, "type"), "STREAMING_TABLE");
    dataset->schema = type_from_json(arena, json_get(flow, "schema"), error);
    return dataset->schema != NULL;
}
