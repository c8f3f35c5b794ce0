#include "api/routes.h"

#include "api/arguments.h"

static cJSON *get_health(Request *request, G_GNUC_UNUSED GError **error)
{
    const GError *outage = request->daemon->outage;
    cJSON *reply = cJSON_CreateObject();
    json_add_string(reply, "status", outage ? "degraded" : "ok");
    json_add_string(reply, "version", WEIR_VERSION);
    /* Anyone may ask, so the cause is left to the log. */
    json_add_string(reply, "message",
                    outage ? "state.db cannot be written; the daemon's log says why" : NULL);
    return reply;
}

static cJSON *get_client_config(G_GNUC_UNUSED Request *request, G_GNUC_UNUSED GError **error)
{
    return cJSON_CreateObject();
}

#define PIPELINES "/api/2.0/pipelines"
#define PIPELINE PIPELINES "/{pipeline_id}"
#define STATEMENT STATEMENTS_PATH "/{statement_id}"
#define JOBS "/api/{version}/jobs"
#define PAGING "max_results", "page_token"
#define NOTHING ((const char *const[]){NULL})

const Route routes[] = {
    {"GET", "/", get_dashboard, .needs_no_token = true},
    {"GET", "/dashboard/{file}", get_dashboard_file, .needs_no_token = true},
    {"GET", "/healthz", get_health, .needs_no_token = true},
    {"GET", "/readyz", get_readiness, .needs_no_token = true},
    {"GET", "/openapi.yaml", get_openapi, .needs_no_token = true},
    {"GET", "/metrics", get_metrics, NOTHING, .for_readers = true},
    {"GET", "/.well-known/databricks-config", get_client_config, .needs_no_token = true},
    {"POST", PIPELINES, create_pipeline},
    {"GET", PIPELINES, list_pipelines, CHOICES(PAGING, "filter", "order_by"), .for_readers = true},
    {"POST", PIPELINES "/validate", validate_pipeline},
    {"GET", PIPELINE, get_pipeline, NOTHING, .for_readers = true},
    {"PUT", PIPELINE, edit_pipeline},
    {"DELETE", PIPELINE, delete_pipeline, CHOICES("drop_tables", "force")},
    {"POST", PIPELINE "/updates", start_update},
    {"GET", PIPELINE "/updates", list_updates, CHOICES(PAGING, "until_update_id"), .for_readers = true},
    {"GET", PIPELINE "/updates/{update_id}", get_update, CHOICES("wait"), .for_readers = true},
    {"POST", PIPELINE "/stop", stop_pipeline, NOTHING},
    {"POST", PIPELINE "/ingest/{table}", ingest_rows, NOTHING, .is_large = true, .takes_lines = true},
    {"GET", PIPELINE "/events", list_events, CHOICES(PAGING, "filter", "order_by"), .for_readers = true},
    {"GET", PIPELINE "/events/stream", stream_events, CHOICES("filter", "after"), .for_readers = true},
    {"GET", PIPELINE "/graph", get_graph, NOTHING, .for_readers = true},
    {"GET", PIPELINE "/tables", list_tables, NOTHING, .for_readers = true},
    {"GET", PIPELINE "/tables/{table}", get_table, NOTHING, .for_readers = true},
    {"POST", PIPELINE "/tables/{table}/restore", restore_table},
    {"GET", "/api/2.0/lanes", get_lanes, CHOICES("last"), .for_readers = true},
    {"POST", JOBS "/runs/submit", submit_run},
    {"GET", JOBS "/runs/get", get_run, CHOICES("run_id", "include_history", "include_resolved_values"),
     .for_readers = true},
    {"GET", JOBS "/runs/get-output", get_run_output, CHOICES("run_id"), .for_readers = true},
    {"POST", JOBS "/runs/cancel", cancel_run, CHOICES("run_id")},
    {"POST", JOBS "/run-now", refuse_run_now},
    {"GET", "/api/{version}/clusters/spark-versions", list_spark_versions, NOTHING, .for_readers = true},
    {"POST", STATEMENTS_PATH, execute_statement, .for_readers = true, .is_large = true},
    {"GET", STATEMENT, get_statement, CHOICES("wait"), .for_readers = true},
    {"DELETE", STATEMENT, delete_statement, NOTHING, .for_readers = true},
    {"POST", STATEMENT "/cancel", cancel_statement, NOTHING, .for_readers = true},
    {"GET", STATEMENT "/result/chunks/{chunk_index}", get_result_chunk, NOTHING, .for_readers = true},
    {"POST", "/api/2.0/tokens/rotate", rotate_token, CHOICES("read_only")},
    {0},
};

/* `parameters` may be NULL. A final slash makes no difference. */
static bool matches(const char *pattern, const char *path, cJSON *parameters)
{
    while (*pattern) {
        if (*pattern != '{') {
            if (*pattern++ != *path++)
                return false;
            continue;
        }
        const char *name_end = strchr(pattern, '}'), *value_end = strchrnul(path, '/');
        g_autofree char *name = g_strndup(pattern + 1, name_end - pattern - 1);
        g_autofree char *value = g_uri_unescape_segment(path, value_end, NULL);
        if (!value || !*value || !g_utf8_validate(value, -1, NULL))
            return false;
        if (parameters)
            json_add_string(parameters, name, value);
        pattern = name_end + 1;
        path = value_end;
    }
    return !*path || g_str_equal(path, "/");
}

const Route *route_find(const char *method, const char *path, cJSON *parameters, GString *allowed)
{
    for (const Route *route = routes; route->method; route++) {
        if (!matches(route->path, path, NULL))
            continue;
        if (g_str_equal(route->method, method) && matches(route->path, path, parameters))
            return route;
        g_string_append_printf(allowed, "%s%s", allowed->len ? ", " : "", route->method);
    }
    return NULL;
}
