#include "cli/follow.h"

#include "base/clock.h"
#include "base/error.h"
#include "cli/follow_events.h"
#include "cli/interrupt.h"
#include "cli/progress.h"
#include "cli/terminal.h"

static bool has_ended(const cJSON *update)
{
    static const char *const ends[] = {"COMPLETED", "FAILED", "CANCELED", NULL};
    return g_strv_contains(ends, json_string(update, "state"));
}

static bool has_caught_up(const cJSON *update)
{
    const cJSON *flow = NULL;
    bool has_failure = false, is_queued = false;
    cJSON_ArrayForEach (flow, json_get(update, "flows")) {
        const char *state = json_string(flow, "state");
        if (g_str_equal(state, "RUNNING") && cJSON_GetNumberValue(json_get(flow, "progress")) < 1)
            return false;
        has_failure = has_failure || g_str_equal(state, "FAILED");
        is_queued = is_queued || g_str_equal(state, "QUEUED");
    }
    return json_bool(update, "continuous") && g_str_equal(json_string(update, "state"), "RUNNING") &&
           (has_failure || !is_queued);
}

static void print_errors(const cJSON *update)
{
    const cJSON *message = NULL;
    cJSON_ArrayForEach (message, json_get(update, "errors"))
        terminal_print(stderr, "%s\n", cJSON_GetStringValue(message));
}

static cJSON *await_end(const Following *following, const char *update_id, GError **error)
{
    Client *client = following->client;
    const char *pipeline_id = following->pipeline_id;
    g_autoptr(Progress) progress = progress_new();
    g_autofree char *stop_route = g_strdup_printf(PIPELINES_ROUTE "/%s/stop", pipeline_id);
    for (bool stopping = false;;) {
        int64_t asked_ms = clock_now_ms();
        g_autoptr(cJSON) reply = client_call(
            client, "GET", NULL, error, PIPELINES_ROUTE "/%s/updates/%s?wait=200ms", pipeline_id, update_id);
        if (!reply)
            return NULL;
        if (!following->is_silent)
            progress_show(progress, json_get(reply, "update"));
        if (has_ended(json_get(reply, "update")))
            return cJSON_DetachItemFromObjectCaseSensitive(reply, "update");
        if (!stopping && !following->is_silent && has_caught_up(json_get(reply, "update"))) {
            print_errors(json_get(reply, "update"));
            terminal_print(stdout, "Waiting for new data; Ctrl-C stops\n");
            if (!follow_events_live(client, pipeline_id, update_id, asked_ms, error))
                return NULL;
        }
        if (stopping || !interrupt_requested())
            continue;
        stopping = following->is_ours ? client_send(client, "POST", NULL, error, stop_route)
                                      : fail(error, WEIR_ERROR_PASSING,
                                             "interrupted while waiting for update %s", update_id);
        if (!stopping)
            return NULL;
    }
}

typedef struct {
    int64_t passed, failed;
} Tally;

/* Each slice of a flow reports its own counts. */
static void tally_event(void *tallies, const cJSON *event)
{
    follow_events_print_waiting(event);
    const cJSON *quality = json_get(json_get(json_get(event, "details"), "flow_progress"), "data_quality");
    const cJSON *expectation = NULL;
    cJSON_ArrayForEach (expectation, json_get(quality, "expectations")) {
        g_autofree char *label = g_strdup_printf("%s on %s", json_string(expectation, "name"),
                                                 json_string(expectation, "dataset"));
        Tally *tally = g_tree_lookup(tallies, label);
        if (!tally)
            g_tree_insert(tallies, g_steal_pointer(&label), tally = g_new0(Tally, 1));
        tally->passed += json_int(expectation, "passed_records");
        tally->failed += json_int(expectation, "failed_records");
    }
}

static int compare_labels(const void *one, const void *other, G_GNUC_UNUSED void *unused)
{
    return strcmp(one, other);
}

static gboolean print_tally(void *label, void *value, G_GNUC_UNUSED void *unused)
{
    const Tally *tally = value;
    if (tally->passed + tally->failed == 0)
        return false;
    g_autoptr(GString) passed = g_string_new(NULL), failed = g_string_new(NULL);
    append_count(passed, tally->passed);
    append_count(failed, tally->failed);
    terminal_print(stdout, "  expectation %s: %s passed, %s failed\n", (char *)label, passed->str,
                   failed->str);
    return false;
}

static bool print_expectations(Client *client, const char *pipeline_id, const char *update_id, GError **error)
{
    g_autoptr(GTree) tallies = g_tree_new_full(compare_labels, NULL, g_free, g_free);
    g_autofree char *filter = g_strdup_printf("update_id='%s' AND event_type='flow_progress'", update_id);
    if (!follow_events_each(client, pipeline_id, filter, tally_event, tallies, error))
        return false;
    g_tree_foreach(tallies, print_tally, NULL);
    return true;
}

static void print_warning(G_GNUC_UNUSED void *unused, const cJSON *event)
{
    terminal_print(stderr, "warning: %s\n", json_string(event, "message"));
}

static bool print_warnings(Client *client, const char *pipeline_id, const char *update_id, GError **error)
{
    g_autofree char *filter =
        g_strdup_printf("update_id='%s' AND event_type='pipeline_build' AND level='WARN'", update_id);
    return follow_events_each(client, pipeline_id, filter, print_warning, NULL, error);
}

static void print_outcome(const cJSON *update)
{
    print_errors(update);
    g_autoptr(GString) time = g_string_new(NULL);
    append_duration(time, MAX(json_int(update, "end_time") - json_int(update, "creation_time"), 0));
    terminal_print(stdout, "Update %s after %s\n", json_string(update, "state"), time->str);
}

static bool print_summary(const Following *following, const cJSON *update, GError **error)
{
    const char *update_id = json_string(update, "update_id");
    if (!print_warnings(following->client, following->pipeline_id, update_id, error) ||
        (!json_bool(update, "continuous") &&
         !print_expectations(following->client, following->pipeline_id, update_id, error)))
        return false;
    print_outcome(update);
    return true;
}

bool follow_update(const Following *following, const char *update_id, bool *completed, GError **error)
{
    g_autoptr(cJSON) update = await_end(following, update_id, error);
    if (!update || (!following->is_silent && !print_summary(following, update, error)))
        return false;
    *completed =
        g_str_equal(json_string(update, "state"), json_bool(update, "continuous") ? "CANCELED" : "COMPLETED");
    return true;
}
