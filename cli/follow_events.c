#include "cli/follow_events.h"

#include "cli/interrupt.h"
#include "cli/terminal.h"

enum { POLL_US = 250 * 1000 };

bool follow_events_each(Client *client, const char *pipeline_id, const char *filter,
                        void (*visit)(void *context, const cJSON *event), void *context, GError **error)
{
    g_autofree char *argument = g_uri_escape_string(filter, NULL, false);
    for (const char *key = "order_by=timestamp%20asc&filter"; argument; key = "page_token") {
        g_autoptr(cJSON) page =
            client_call(client, "GET", NULL, error, PIPELINES_ROUTE "/%s/events?max_results=250&%s=%s",
                        pipeline_id, key, argument);
        if (!page)
            return false;
        const cJSON *event = NULL;
        cJSON_ArrayForEach (event, json_get(page, "events"))
            visit(context, event);
        const char *token = json_string(page, "next_page_token");
        g_free(argument);
        argument = token ? g_uri_escape_string(token, NULL, false) : NULL;
    }
    return true;
}

static const cJSON *progress_in(const cJSON *event)
{
    return json_get(json_get(event, "details"), "flow_progress");
}

void follow_events_print_waiting(const cJSON *event)
{
    const cJSON *file = NULL;
    cJSON_ArrayForEach (file, json_get(progress_in(event), "waiting_files"))
        terminal_print(stdout, "  waiting for %s: %s\n", json_string(file, "path"),
                       json_string(file, "reason"));
}

typedef struct {
    char *last_time;
    bool has_ended;
} Tail;

static void print_event(void *context, const cJSON *event)
{
    Tail *tail = context;
    g_free(tail->last_time);
    tail->last_time = g_strdup(json_string(event, "timestamp"));
    tail->has_ended |= json_get(json_get(event, "details"), "update_progress") != NULL;
    const cJSON *progress = progress_in(event), *metrics = json_get(progress, "metrics");
    int64_t count = json_int(metrics, "num_output_rows");
    g_autoptr(GString) rows = g_string_new(NULL);
    append_count(rows, count);
    follow_events_print_waiting(event);
    if (count || json_int(metrics, "num_deleted_rows"))
        terminal_print(stdout, "%s  %s  %s %s\n", tail->last_time,
                       json_string(json_get(event, "origin"), "flow_name"), rows->str,
                       count == 1 ? "row" : "rows");
    if (g_strcmp0(json_string(event, "level"), "INFO") != 0 && !json_get(progress, "waiting_files"))
        terminal_print(stderr, "%s  %s\n", tail->last_time, json_string(event, "message"));
}

bool follow_events_live(Client *client, const char *pipeline_id, const char *update_id, int64_t since_ms,
                        GError **error)
{
    g_autoptr(GDateTime) second = g_date_time_new_from_unix_utc(since_ms / 1000);
    g_autoptr(GDateTime) since = g_date_time_add(second, since_ms % 1000 * G_TIME_SPAN_MILLISECOND);
    Tail tail = {g_date_time_format_iso8601(since)};
    bool is_answered = true;
    while (is_answered && !tail.has_ended && !interrupt_requested()) {
        (void)fflush(stdout);
        g_usleep(POLL_US);
        g_autofree char *filter =
            g_strdup_printf("update_id='%s' AND timestamp > '%s'", update_id, tail.last_time);
        is_answered = follow_events_each(client, pipeline_id, filter, print_event, &tail, error);
    }
    g_free(tail.last_time);
    return is_answered;
}
