#include "api/arguments.h"
#include "api/routes.h"
#include "api/run_request.h"
#include "base/error.h"
#include "daemon/run.h"
#include "storage/runs.h"
#include "storage/updates.h"

#include <microhttpd.h>

static bool check_version(const Request *request, GError **error)
{
    const char *version = json_string(request->parameters, "version");
    return g_strv_contains(CHOICES("2.0", "2.1", "2.2"), version) ||
           fail(error, WEIR_ERROR_NOT_FOUND, "This API has the versions 2.0, 2.1 and 2.2, not '%s'.",
                version);
}

cJSON *submit_run(Request *request, GError **error)
{
    g_autoptr(cJSON) record = check_version(request, error) ? run_request_read(request, error) : NULL;
    const char *token = json_string(request->arguments, "idempotency_token");
    token = token && *token ? token : request->idempotency_key;
    int64_t id = record ? run_submit(request->daemon, record, token, error) : 0;
    if (!id)
        return NULL;
    cJSON *reply = cJSON_CreateObject();
    json_add_int(reply, "run_id", id);
    return reply;
}

static int64_t id_asked_for(const Request *request)
{
    return json_int(request->arguments, "run_id");
}

static cJSON *find_run(Request *request, GError **error)
{
    static const Field fields[] = {{"run_id", FIELD_INTEGER}, {0}};
    if (!check_version(request, error) || !arguments_check(request->arguments, fields, false, error))
        return NULL;
    if (!json_get(request->arguments, "run_id")) {
        fail(error, WEIR_ERROR_INVALID, "'run_id' is required.");
        return NULL;
    }
    db_begin(request->daemon->db);
    g_autoptr(cJSON) run = runs_find(request->daemon->db, id_asked_for(request));
    if (!db_end(request->daemon->db, error))
        return NULL;
    if (!run)
        fail(error, WEIR_ERROR_INVALID, "Run %" G_GINT64_FORMAT " does not exist.", id_asked_for(request));
    return g_steal_pointer(&run);
}

/* The daemon's address as the client knows it, which behind a proxy is not the one that it listens on. */
static char *origin_of(const Request *request)
{
    const char *host = request_header(request, MHD_HTTP_HEADER_HOST);
    bool is_secure = g_ascii_strcasecmp(request_header(request, "X-Forwarded-Proto"), "https") == 0 ||
                     MHD_get_connection_info(request_connection(request), MHD_CONNECTION_INFO_GNUTLS_SESSION);
    bool is_host = *host && !host[strspn(host, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-._:[]")];
    return g_strconcat(is_secure ? "https://" : "http://", is_host ? host : "localhost", NULL);
}

/* What a run and a task have in common. The page is that of the task `shown`. */
static cJSON *describe(const Request *request, const cJSON *item, const cJSON *shown)
{
    cJSON *reply = cJSON_CreateObject();
    json_add_copy(reply, "state", json_get(item, "state"));
    /* As on Databricks, a time that has not come is 0. */
    for (const char *const *name = CHOICES("run_id", "start_time", "end_time"); *name; name++)
        json_add_int(reply, *name, json_int(item, *name));
    json_add_copy(reply, "timeout_seconds", json_get(item, "timeout_seconds"));
    g_autofree char *origin = origin_of(request);
    const char *update_id = json_string(shown, "update_id");
    g_autofree char *url = g_strconcat(origin, "/#/pipelines/", json_string(shown, "pipeline_id"),
                                       update_id ? "/updates/" : NULL, update_id, NULL);
    json_add_string(reply, "run_page_url", url);
    return reply;
}

static cJSON *describe_task(const Request *request, const cJSON *task)
{
    cJSON *reply = describe(request, task, task);
    for (const char *const *name = CHOICES("task_key", "depends_on", "run_if", "update_id"); *name; name++)
        json_add_copy(reply, *name, json_get(task, *name));
    cJSON *pipeline_task = cJSON_AddObjectToObject(reply, "pipeline_task");
    json_add_copy(pipeline_task, "pipeline_id", json_get(task, "pipeline_id"));
    json_add_copy(pipeline_task, "full_refresh", json_get(json_get(task, "request"), "full_refresh"));
    return reply;
}

/* The first task that has not succeeded, or else the last. */
static const cJSON *task_of_interest(const cJSON *run)
{
    const cJSON *task = json_get(run, "tasks")->child;
    while (task->next && g_strcmp0(json_string(json_get(task, "state"), "result_state"), "SUCCESS") == 0)
        task = task->next;
    return task;
}

/* A task is a run too, whose only task is itself. */
static cJSON *describe_run(const Request *request, const cJSON *run)
{
    const cJSON *only = run_task(run, id_asked_for(request)), *task;
    cJSON *reply = describe(request, only ?: run, only ?: task_of_interest(run));
    json_add_int(reply, "job_id", json_int(run, "run_id"));
    json_add_string(reply, "run_name", json_string(only, "task_key") ?: json_string(run, "run_name"));
    json_add_string(reply, "run_type", "SUBMIT_RUN");
    cJSON *tasks = cJSON_AddArrayToObject(reply, "tasks");
    cJSON_ArrayForEach (task, json_get(run, "tasks"))
        if (!only || task == only)
            cJSON_AddItemToArray(tasks, describe_task(request, task));
    return reply;
}

cJSON *get_run(Request *request, GError **error)
{
    g_autoptr(cJSON) run = find_run(request, error);
    return run ? describe_run(request, run) : NULL;
}

/* The state's message has the update's first error, and the update itself all of them. */
static void add_error(Db *db, const cJSON *task, cJSON *reply)
{
    const cJSON *state = json_get(task, "state");
    if (g_str_equal(json_string(state, "result_state") ?: "SUCCESS", "SUCCESS"))
        return;
    g_autoptr(GString) text = g_string_new(json_string(state, "state_message"));
    g_autoptr(cJSON) update =
        updates_find(db, json_string(task, "pipeline_id"), json_string(task, "update_id"));
    for (const cJSON *more = cJSON_GetArrayItem(json_get(update, "errors"), 1); more; more = more->next)
        g_string_append_printf(text, "\n%s", more->valuestring);
    json_add_string(reply, "error", text->str);
}

cJSON *get_run_output(Request *request, GError **error)
{
    g_autoptr(cJSON) run = find_run(request, error);
    if (!run)
        return NULL;
    const cJSON *first = json_get(run, "tasks")->child, *task = run_task(run, id_asked_for(request));
    if (!task && first->next) {
        fail(error, WEIR_ERROR_INVALID,
             "The run has several tasks. Ask for the output of each by its run_id.");
        return NULL;
    }
    g_autoptr(cJSON) reply = cJSON_CreateObject();
    cJSON_AddItemToObject(reply, "metadata", describe_run(request, run));
    db_begin(request->daemon->db);
    add_error(request->daemon->db, task ?: first, reply);
    return db_end(request->daemon->db, error) ? g_steal_pointer(&reply) : NULL;
}

cJSON *cancel_run(Request *request, GError **error)
{
    g_autoptr(cJSON) run = find_run(request, error);
    return run && run_cancel(request->daemon, id_asked_for(request), error) ? cJSON_CreateObject() : NULL;
}

cJSON *refuse_run_now(G_GNUC_UNUSED Request *request, GError **error)
{
    fail(error, WEIR_ERROR_INVALID,
         "run-now is not supported, because Weir has no saved jobs. Use runs/submit with a pipeline_task.");
    return NULL;
}

/* Airflow tests a connection with this. */
cJSON *list_spark_versions(Request *request, GError **error)
{
    if (!check_version(request, error))
        return NULL;
    cJSON *reply = cJSON_CreateObject();
    cJSON_AddArrayToObject(reply, "versions");
    return reply;
}
