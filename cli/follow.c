#include "cli/follow.h"

#include "base/error.h"
#include "cli/interrupt.h"
#include "cli/progress.h"
#include "cli/terminal.h"

static bool has_ended(const cJSON *update)
{
    static const char *const ends[] = {"COMPLETED", "FAILED", "CANCELED", NULL};
    return g_strv_contains(ends, json_string(update, "state"));
}

static cJSON *await_end(Client *client, const char *pipeline_id, const char *update_id, bool ours,
                        GError **error)
{
    g_autoptr(Progress) progress = progress_new();
    g_autofree char *stop_route = g_strdup_printf(PIPELINES_ROUTE "/%s/stop", pipeline_id);
    for (bool stopping = false;;) {
        g_autoptr(cJSON) reply = client_call(
            client, "GET", NULL, error, PIPELINES_ROUTE "/%s/updates/%s?wait=200ms", pipeline_id, update_id);
        if (!reply)
            return NULL;
        progress_show(progress, json_get(reply, "update"));
        if (has_ended(json_get(reply, "update")))
            return cJSON_DetachItemFromObjectCaseSensitive(reply, "update");
        if (stopping || !interrupt_requested())
            continue;
        stopping =
            ours ? client_send(client, "POST", NULL, error, stop_route)
                 : fail(error, WEIR_ERROR_PASSING, "interrupted while waiting for update %s", update_id);
        if (!stopping)
            return NULL;
    }
}

typedef struct {
    int64_t passed, failed;
} Tally;

/* Each slice of a flow reports its own counts. */
static void tally_event(GTree *tallies, const cJSON *event)
{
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
    g_autofree char *argument = g_uri_escape_string(filter, NULL, false);
    for (const char *key = "filter"; argument; key = "page_token") {
        g_autoptr(cJSON) page =
            client_call(client, "GET", NULL, error, PIPELINES_ROUTE "/%s/events?max_results=250&%s=%s",
                        pipeline_id, key, argument);
        if (!page)
            return false;
        const cJSON *event = NULL;
        cJSON_ArrayForEach (event, json_get(page, "events"))
            tally_event(tallies, event);
        const char *token = json_string(page, "next_page_token");
        g_free(argument);
        argument = token ? g_uri_escape_string(token, NULL, false) : NULL;
    }
    g_tree_foreach(tallies, print_tally, NULL);
    return true;
}

static void print_outcome(const cJSON *update)
{
    const cJSON *message = NULL;
    cJSON_ArrayForEach (message, json_get(update, "errors"))
        terminal_print(stderr, "%s\n", cJSON_GetStringValue(message));
    g_autoptr(GString) time = g_string_new(NULL);
    append_duration(time, MAX(json_int(update, "end_time") - json_int(update, "creation_time"), 0));
    terminal_print(stdout, "Update %s after %s\n", json_string(update, "state"), time->str);
}

bool follow_update(Client *client, const char *pipeline_id, const char *update_id, bool ours, bool *completed,
                   GError **error)
{
    g_autoptr(cJSON) update = await_end(client, pipeline_id, update_id, ours, error);
    if (!update || !print_expectations(client, pipeline_id, update_id, error))
        return false;
    print_outcome(update);
    *completed = g_str_equal(json_string(update, "state"), "COMPLETED");
    return true;
}
