#include "api/routes.h"
#include "base/error.h"
#include "daemon/job.h"
#include "daemon/push.h"
#include "daemon/selection.h"
#include "daemon/step.h"
#include "storage/pipelines.h"

static const char *pipeline_id_of(const Request *request)
{
    return json_string(request->parameters, "pipeline_id");
}

static char *target_key(const Request *request)
{
    return g_strjoin(" ", pipeline_id_of(request), json_string(request->parameters, "table"), NULL);
}

static void on_pushed(void *request, cJSON *reply, const GError *error)
{
    request_answer(request, reply, error);
}

static void push(Request *request, const char *table)
{
    push_start(request->daemon, pipeline_id_of(request), table, request->body, request->idempotency_key,
               on_pushed, request);
}

static char *find_target(const cJSON *graph, const char *name, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    const GPtrArray *nodes = flow_graph_new(arena, graph, NULL);
    const char *table = selection_find_table(nodes, name);
    FOR_EACH (FlowNode, node, nodes)
        if (g_strcmp0(node->table, table) == 0 && json_bool(node->json, "takes_pushes"))
            return g_strdup(table);
    if (table)
        fail(error, WEIR_ERROR_INVALID,
             "%s takes no pushed rows. Push to a streaming table that has no query and no flows, or whose "
             "query "
             "streams from a read_files of JSON Lines.",
             table);
    else
        fail(error, WEIR_ERROR_NOT_FOUND, "The pipeline has no table '%s', or has several of that name.",
             name);
    return NULL;
}

/* A slip in the sources must not turn away rows for tables that the last good build knew. */
static char *target_after_build(Request *request, const JobNews *news, GError **error)
{
    const char *name = json_string(request->parameters, "table");
    if (news->kind == JOB_DONE)
        return find_target(json_get(news->reply, "graph"), name, error);
    g_autoptr(cJSON) graph =
        news->kind == JOB_FAILED ? pipelines_graph(request->daemon->db, pipeline_id_of(request)) : NULL;
    char *table = graph ? find_target(graph, name, NULL) : NULL;
    if (!table)
        g_propagate_error(error, g_error_copy(news->error));
    return table;
}

static void on_build_news(void *owner, const JobNews *news)
{
    Request *request = owner;
    if (news->kind < JOB_DONE)
        return;
    g_autoptr(GError) error = NULL;
    char *table = target_after_build(request, news, &error);
    if (!table) {
        request_answer(request, NULL, error);
        return;
    }
    g_hash_table_replace(request->daemon->push_targets, target_key(request), table);
    push(request, table);
}

cJSON *ingest_rows(Request *request, GError **error)
{
    Daemon *daemon = request->daemon;
    g_autoptr(cJSON) pipeline = find_pipeline(request, error);
    if (!pipeline)
        return NULL;
    cJSON_ReplaceItemInObjectCaseSensitive(request->parameters, "pipeline_id",
                                           cJSON_CreateString(json_string(pipeline, "pipeline_id")));
    request_defer(request);
    g_autofree char *key = target_key(request);
    const char *table = g_hash_table_lookup(daemon->push_targets, key);
    if (table) {
        push(request, table);
        return NULL;
    }
    cJSON *spec = cJSON_DetachItemFromObjectCaseSensitive(pipeline, "spec");
    step_begin(daemon);
    job_submit(daemon,
               &(Job){{WORK_BUILD},
                      .request = job_build_request(pipeline_id_of(request), spec, NULL),
                      .listener = on_build_news,
                      .owner = request,
                      .max_retries = JOB_RETRIES_WHILE_WAITED_FOR},
               "build");
    /* If the step fails, the job's listener hears of it. */
    (void)step_end(daemon, NULL);
    return NULL;
}
