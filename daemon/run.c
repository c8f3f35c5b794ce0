#include "daemon/run.h"

#include "base/error.h"
#include "daemon/active_update.h"
#include "daemon/duty.h"
#include "daemon/step.h"
#include "daemon/update.h"
#include "storage/pipelines.h"
#include "storage/runs.h"
#include "storage/updates.h"

/* An "item" is a run or a task. */

static void set_state(cJSON *item, const char *life_cycle, const char *message)
{
    cJSON *state = cJSON_CreateObject();
    json_add_string(state, "life_cycle_state", life_cycle);
    json_add_string(state, "state_message", message);
    if (!cJSON_ReplaceItemInObjectCaseSensitive(item, "state", state))
        cJSON_AddItemToObject(item, "state", state);
}

static void conclude(const Daemon *daemon, cJSON *item, const char *result, const char *message)
{
    set_state(item, g_str_equal(result, "UPSTREAM_FAILED") ? "SKIPPED" : "TERMINATED", message);
    json_add_string(json_get(item, "state"), "result_state", result);
    json_add_int(item, "end_time", daemon->now_ms);
}

/* NULL until it has ended. */
static const char *result_of(const cJSON *item)
{
    return json_string(json_get(item, "state"), "result_state");
}

static const char *message_of(const cJSON *item)
{
    return json_string(json_get(item, "state"), "state_message");
}

static int64_t deadline_ms(const cJSON *item)
{
    int64_t seconds = json_int(item, "timeout_seconds");
    return seconds && json_get(item, "start_time") && !result_of(item)
               ? json_int(item, "start_time") + seconds * 1000
               : INT64_MAX;
}

static void collect_result(Daemon *daemon, cJSON *task)
{
    const char *update_id = json_string(task, "update_id");
    if (!update_id || result_of(task))
        return;
    g_autoptr(cJSON) update = updates_find(daemon->db, json_string(task, "pipeline_id"), update_id);
    if (update && !json_get(update, "end_time"))
        return;
    const char *state = json_string(update, "state");
    g_autoptr(GString) message = g_string_new(NULL);
    g_string_printf(message, "Update %s is %s.", update_id, state ?: "gone, with its pipeline");
    const cJSON *first_error = cJSON_GetArrayItem(json_get(update, "errors"), 0);
    if (first_error)
        g_string_append_printf(message, " %s", first_error->valuestring);
    conclude(daemon, task, g_strcmp0(state, "COMPLETED") == 0 ? "SUCCESS" : state ?: "FAILED", message->str);
}

static void stop_task(Daemon *daemon, cJSON *task, const char *result, const char *why)
{
    collect_result(daemon, task);
    if (result_of(task))
        return;
    if (json_get(task, "update_id"))
        update_cancel(daemon, task, why);
    conclude(daemon, task, result, why);
}

static void stop_run(Daemon *daemon, cJSON *run, const char *result, const char *why)
{
    cJSON *task;
    cJSON_ArrayForEach (task, json_get(run, "tasks"))
        stop_task(daemon, task, result, why);
    conclude(daemon, run, result, why);
}

/* Returns false, having set the task's state, if it may not start for the sake of another. */
static bool check_dependencies(const Daemon *daemon, const cJSON *run, cJSON *task)
{
    bool needs_success = g_strcmp0(json_string(task, "run_if"), "ALL_DONE") != 0;
    const cJSON *dependency, *other;
    cJSON_ArrayForEach (dependency, json_get(task, "depends_on")) {
        const char *key = json_string(dependency, "task_key");
        for (other = json_get(run, "tasks")->child; !g_str_equal(json_string(other, "task_key"), key);)
            other = other->next;
        const char *result = result_of(other);
        if (result && (!needs_success || g_str_equal(result, "SUCCESS")))
            continue;
        g_autofree char *why =
            g_strdup_printf(result ? "The task '%s' did not succeed." : "It waits for the task '%s'.", key);
        if (result)
            conclude(daemon, task, "UPSTREAM_FAILED", why);
        else
            set_state(task, "BLOCKED", why);
        return false;
    }
    return true;
}

static void wait_or_fail(const Daemon *daemon, const cJSON *run, cJSON *task, const Update *active)
{
    bool is_endless = json_bool(active->record, "continuous");
    g_autofree char *why = g_strdup_printf("An active update '%s' already exists for pipeline '%s'.%s",
                                           active->origin.update_uuid, active->origin.pipeline_id,
                                           is_endless ? " It is continuous, so it will not end." : "");
    if (json_bool(run, "queues") && !is_endless)
        set_state(task, "QUEUED", why);
    else
        conclude(daemon, task, "FAILED", why);
}

static void start_task(Daemon *daemon, const cJSON *run, cJSON *task)
{
    const char *pipeline_id = json_string(task, "pipeline_id");
    if (!json_get(task, "start_time"))
        json_add_int(task, "start_time", daemon->now_ms);
    const Update *active = g_hash_table_lookup(daemon->updates, pipeline_id);
    if (active) {
        wait_or_fail(daemon, run, task, active);
        return;
    }
    g_autoptr(cJSON) found = pipelines_find(daemon->db, pipeline_id);
    if (!found->child) {
        conclude(daemon, task, "FAILED", "The pipeline has been deleted.");
        return;
    }
    g_autoptr(cJSON) request = cJSON_Duplicate(json_get(task, "request"), true);
    json_add_int(request, "run_id", json_int(run, "run_id"));
    g_autofree char *update_id = update_begin(daemon, json_get(found->child, "spec"), request);
    json_add_string(task, "update_id", update_id);
    set_state(task, "RUNNING", "");
}

/* A failure tells more than a cancellation, which tells more than the skips that follow from either. */
static int gravity(const char *result)
{
    static const char *const results[] = {"SUCCESS", "UPSTREAM_FAILED", "CANCELED", "TIMEDOUT"};
    int place = 0;
    while (place < (int)G_N_ELEMENTS(results) && !g_str_equal(results[place], result))
        place++;
    return place;
}

static void sum_up(const Daemon *daemon, cJSON *run)
{
    const cJSON *task, *worst = NULL, *waiting = NULL;
    bool has_begun = false;
    cJSON_ArrayForEach (task, json_get(run, "tasks")) {
        has_begun = has_begun || json_get(task, "update_id");
        if (!result_of(task))
            waiting = waiting ?: task;
        else if (!worst || gravity(result_of(task)) > gravity(result_of(worst)))
            worst = task;
    }
    if (waiting)
        set_state(run, has_begun ? "RUNNING" : "QUEUED", message_of(waiting));
    else
        conclude(daemon, run, result_of(worst), gravity(result_of(worst)) ? message_of(worst) : "");
}

static void advance(Daemon *daemon, cJSON *run)
{
    bool is_late = deadline_ms(run) <= daemon->now_ms, is_over = true;
    cJSON *task;
    cJSON_ArrayForEach (task, json_get(run, "tasks")) {
        collect_result(daemon, task);
        if (deadline_ms(task) <= daemon->now_ms)
            stop_task(daemon, task, "TIMEDOUT", "The task timed out.");
        if (!is_late && !result_of(task) && !json_get(task, "update_id") &&
            check_dependencies(daemon, run, task))
            start_task(daemon, run, task);
        is_over = is_over && result_of(task);
    }
    if (is_late && !is_over)
        stop_run(daemon, run, "TIMEDOUT", "The run timed out.");
    else
        sum_up(daemon, run);
}

int64_t runs_advance(Daemon *daemon)
{
    int64_t due_ms = INT64_MAX;
    g_autoptr(cJSON) runs = runs_active(daemon->db);
    cJSON *run, *task;
    cJSON_ArrayForEach (run, runs) {
        g_autofree char *before = json_print(run);
        advance(daemon, run);
        g_autofree char *after = json_print(run);
        if (!g_str_equal(before, after))
            runs_save(daemon->db, run);
        due_ms = MIN(due_ms, deadline_ms(run));
        cJSON_ArrayForEach (task, json_get(run, "tasks"))
            due_ms = MIN(due_ms, deadline_ms(task));
    }
    return due_ms == INT64_MAX ? 0 : due_ms;
}

/* Ends the caller's step, so that its answer finds the runs as far along as they can be. */
static bool advance_and_end(Daemon *daemon, GError **error)
{
    if (!daemon->outage)
        (void)runs_advance(daemon);
    duty_wake(daemon->runs);
    return step_end(daemon, error);
}

int64_t run_submit(Daemon *daemon, cJSON *record, const char *token, GError **error)
{
    if (daemon->options.is_private)
        return fail(error, WEIR_ERROR_CONFLICT, "Runs need a daemon that 'weir serve' has started.");
    step_begin(daemon);
    int64_t id = runs_id_of_token(daemon->db, token);
    if (!id &&
        runs_active_tasks(daemon->db) + cJSON_GetArraySize(json_get(record, "tasks")) <= ACTIVE_TASKS_MAX) {
        json_add_int(record, "start_time", daemon->now_ms);
        set_state(record, "PENDING", "");
        cJSON *task;
        cJSON_ArrayForEach (task, json_get(record, "tasks"))
            set_state(task, "PENDING", "");
        id = runs_add(daemon->db, record, token);
    }
    if (!advance_and_end(daemon, error))
        return 0;
    if (!id)
        fail(error, WEIR_ERROR_OUT_OF_MEMORY, "The active runs may have %d tasks. Wait for some to end.",
             ACTIVE_TASKS_MAX);
    return id;
}

cJSON *run_task(const cJSON *record, int64_t id)
{
    cJSON *task;
    cJSON_ArrayForEach (task, json_get(record, "tasks"))
        if (json_int(task, "run_id") == id)
            return task;
    return NULL;
}

bool run_cancel(Daemon *daemon, int64_t id, GError **error)
{
    step_begin(daemon);
    g_autoptr(cJSON) run = runs_find(daemon->db, id);
    if (run && !result_of(run)) {
        cJSON *task = run_task(run, id);
        if (task)
            stop_task(daemon, task, "CANCELED", "The task was canceled.");
        else
            stop_run(daemon, run, "CANCELED", "The run was canceled.");
        runs_save(daemon->db, run);
    }
    return advance_and_end(daemon, error);
}
