#include "api/run_request.h"

#include "api/arguments.h"
#include "api/routes.h"
#include "base/error.h"

enum { TASKS_MAX = 100, NAME_LENGTH_MAX = 4096, KEY_LENGTH_MAX = 100, TOKEN_LENGTH_MAX = 64 };

/* Which of Databricks' machines should do the work means nothing here. */
#define MACHINE_FIELDS                                                                                       \
    {"new_cluster", FIELD_OBJECT},                                                                           \
    {                                                                                                        \
        "existing_cluster_id", FIELD_STRING                                                                  \
    }

static bool check_length(const cJSON *object, const char *name, long most, GError **error)
{
    return g_utf8_strlen(json_string(object, name) ?: "", -1) <= most ||
           fail(error, WEIR_ERROR_INVALID, "'%s' may have %ld characters at most.", name, most);
}

static bool copy_timeout(const cJSON *given, cJSON *item, GError **error)
{
    const cJSON *seconds = json_get(given, "timeout_seconds");
    json_add_copy(item, "timeout_seconds", seconds);
    return !seconds || (seconds->valuedouble >= 0 && seconds->valuedouble <= G_MAXINT32) ||
           fail(error, WEIR_ERROR_INVALID, "'timeout_seconds' must be from 0, for none, to %d.", G_MAXINT32);
}

static bool read_pipeline_task(Daemon *daemon, const cJSON *given, cJSON *task, GError **error)
{
    const char *wanted = json_string(given, "pipeline_id");
    if (!wanted)
        return fail(error, WEIR_ERROR_INVALID, "Each task needs a 'pipeline_task' with a 'pipeline_id'.");
    g_autoptr(cJSON) pipeline = find_pipeline_named(daemon->db, wanted, error);
    if (!pipeline)
        return false;
    if (json_bool(json_get(pipeline, "spec"), "continuous"))
        return fail(error, WEIR_ERROR_INVALID,
                    "The pipeline '%s' is continuous, so a task that ran it would never end.", wanted);
    json_add_copy(task, "pipeline_id", json_get(pipeline, "pipeline_id"));
    json_add_copy(task, "request", given);
    cJSON *request = json_get(task, "request");
    cJSON_DeleteItemFromObjectCaseSensitive(request, "pipeline_id");
    for (const char *const *name = CHOICES("cause", "continuous"); *name; name++)
        if (json_get(request, *name))
            return fail(error, WEIR_ERROR_INVALID, "'%s' is not supported in a 'pipeline_task'.", *name);
    json_add_string(request, "cause", "JOB_TASK");
    cJSON_AddFalseToObject(request, "continuous");
    return settle_update_request(request, error);
}

static bool has_task(const cJSON *tasks, const char *key)
{
    const cJSON *task;
    cJSON_ArrayForEach (task, tasks)
        if (g_strcmp0(json_string(task, "task_key"), key) == 0)
            return true;
    return false;
}

static bool check_dependencies(const cJSON *depends_on, GError **error)
{
    if (cJSON_GetArraySize(depends_on) > TASKS_MAX)
        return fail(error, WEIR_ERROR_INVALID, "'depends_on' may name %d tasks at most.", TASKS_MAX);
    const cJSON *dependency;
    cJSON_ArrayForEach (dependency, depends_on)
        if (!json_string(dependency, "task_key") || dependency->child->next)
            return fail(error, WEIR_ERROR_INVALID, "Each of 'depends_on' must be {\"task_key\": ...}.");
    return true;
}

static bool read_task(Daemon *daemon, cJSON *given, cJSON *tasks, GError **error)
{
    const Field fields[] = {
        {"task_key", FIELD_STRING},
        {"description", FIELD_STRING},
        {"pipeline_task", FIELD_OBJECT},
        {"depends_on", FIELD_LIST},
        {"run_if", FIELD_STRING, CHOICES("ALL_SUCCESS", "ALL_DONE")},
        {"timeout_seconds", FIELD_INTEGER},
        {"environment_key", FIELD_STRING},
        MACHINE_FIELDS,
        {0},
    };
    if (!cJSON_IsObject(given))
        return fail(error, WEIR_ERROR_INVALID, "Each of 'tasks' must be an object.");
    if (!arguments_check(given, fields, true, error) ||
        !check_length(given, "task_key", KEY_LENGTH_MAX, error) ||
        !check_dependencies(json_get(given, "depends_on"), error))
        return false;
    g_autofree char *numbered = g_strdup_printf("task_%d", cJSON_GetArraySize(tasks) + 1);
    const char *key = json_string(given, "task_key") ?: numbered;
    if (has_task(tasks, key))
        return fail(error, WEIR_ERROR_INVALID, "Two tasks have the task_key '%s'.", key);
    cJSON *task = json_append_object(tasks);
    json_add_string(task, "task_key", key);
    json_add_copy(task, "depends_on", json_get(given, "depends_on"));
    json_add_copy(task, "run_if", json_get(given, "run_if"));
    return copy_timeout(given, task, error) &&
           read_pipeline_task(daemon, json_get(given, "pipeline_task"), task, error);
}

/* The key of a task that `task` depends on and `ordered` lacks, or NULL. */
static const char *missing_dependency(const cJSON *task, const cJSON *ordered)
{
    const cJSON *dependency;
    cJSON_ArrayForEach (dependency, json_get(task, "depends_on"))
        if (!has_task(ordered, json_string(dependency, "task_key")))
            return json_string(dependency, "task_key");
    return NULL;
}

static bool move_in_order(cJSON *tasks, cJSON *ordered, GError **error)
{
    while (tasks->child) {
        cJSON *ready = tasks->child;
        while (ready && missing_dependency(ready, ordered))
            ready = ready->next;
        if (!ready)
            return fail(error, WEIR_ERROR_INVALID,
                        "The task '%s' depends on '%s', which does not exist or can never start.",
                        json_string(tasks->child, "task_key"), missing_dependency(tasks->child, ordered));
        cJSON_AddItemToArray(ordered, cJSON_DetachItemViaPointer(tasks, ready));
    }
    return true;
}

/* Airflow gives its one task at the top, as the API's first version had it. */
static bool read_tasks(Daemon *daemon, cJSON *arguments, cJSON *ordered, GError **error)
{
    cJSON *given = json_get(arguments, "tasks"), *item;
    int count = cJSON_GetArraySize(given);
    if (json_get(arguments, "pipeline_task") ? count != 0 : count < 1 || count > TASKS_MAX)
        return fail(error, WEIR_ERROR_INVALID, "Give either a 'pipeline_task', or from 1 to %d 'tasks'.",
                    TASKS_MAX);
    g_autoptr(cJSON) tasks = cJSON_CreateArray(), only = cJSON_CreateObject();
    json_add_copy(only, "pipeline_task", json_get(arguments, "pipeline_task"));
    if (!count && !read_task(daemon, only, tasks, error))
        return false;
    cJSON_ArrayForEach (item, given)
        if (!read_task(daemon, item, tasks, error))
            return false;
    return move_in_order(tasks, ordered, error);
}

static bool check_run(cJSON *arguments, GError **error)
{
    enum { RECORD_BYTES_MAX = 256 << 10 };
    static const Field fields[] = {
        {"run_name", FIELD_STRING},
        {"idempotency_token", FIELD_STRING},
        {"timeout_seconds", FIELD_INTEGER},
        {"tasks", FIELD_LIST},
        {"pipeline_task", FIELD_OBJECT},
        {"queue", FIELD_OBJECT},
        {"environments", FIELD_LIST},
        MACHINE_FIELDS,
        {0},
    };
    static const Field queue_fields[] = {{"enabled", FIELD_BOOLEAN}, {0}};
    cJSON *queue = json_get(arguments, "queue");
    g_autofree char *text = json_print(arguments);
    if (strlen(text) > RECORD_BYTES_MAX)
        return fail(error, WEIR_ERROR_INVALID, "A run may take %d bytes to describe.", RECORD_BYTES_MAX);
    return arguments_check(arguments, fields, true, error) &&
           (!queue || arguments_check(queue, queue_fields, true, error)) &&
           check_length(arguments, "run_name", NAME_LENGTH_MAX, error) &&
           check_length(arguments, "idempotency_token", TOKEN_LENGTH_MAX, error);
}

cJSON *run_request_read(Request *request, GError **error)
{
    cJSON *arguments = request->arguments;
    g_autoptr(cJSON) record = cJSON_CreateObject();
    if (!check_run(arguments, error) || !copy_timeout(arguments, record, error) ||
        !read_tasks(request->daemon, arguments, cJSON_AddArrayToObject(record, "tasks"), error))
        return NULL;
    json_add_string(record, "run_name", json_string(arguments, "run_name") ?: "Untitled");
    cJSON_AddBoolToObject(record, "queues",
                          !cJSON_IsFalse(json_get(json_get(arguments, "queue"), "enabled")));
    return g_steal_pointer(&record);
}
