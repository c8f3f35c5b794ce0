/* `list` and `status`. */
#include "cli/call.h"
#include "cli/commands.h"
#include "cli/report.h"
#include "cli/spec.h"
#include "cli/terminal.h"

static cJSON *all_pipelines(Client *client, GError **error)
{
    g_autoptr(cJSON) pipelines = cJSON_CreateArray();
    g_autofree char *argument = g_strdup("name%20asc");
    for (const char *key = "order_by"; argument; key = "page_token") {
        g_autoptr(cJSON) page =
            client_call(client, "GET", NULL, error, PIPELINES_ROUTE "?max_results=100&%s=%s", key, argument);
        if (!page)
            return NULL;
        const cJSON *pipeline;
        cJSON_ArrayForEach (pipeline, json_get(page, "statuses"))
            cJSON_AddItemToArray(pipelines, cJSON_Duplicate(pipeline, true));
        const char *token = json_string(page, "next_page_token");
        g_free(argument);
        argument = token ? g_uri_escape_string(token, NULL, false) : NULL;
    }
    return g_steal_pointer(&pipelines);
}

static void print_pipelines(const cJSON *pipelines)
{
    g_autoptr(Grid) grid = GRID("NAME", "STATE", "HEALTH", "LAST UPDATE", "STARTED", "ID");
    const cJSON *pipeline;
    cJSON_ArrayForEach (pipeline, pipelines) {
        const cJSON *latest = cJSON_GetArrayItem(json_get(pipeline, "latest_updates"), 0);
        grid_text(grid, json_string(pipeline, "name"));
        grid_text(grid, json_string(pipeline, "state"));
        grid_text(grid, json_string(pipeline, "health"));
        grid_text(grid, json_string(latest, "state"));
        grid_text(grid, json_string(latest, "creation_time"));
        grid_text(grid, json_string(pipeline, "pipeline_id"));
    }
    grid_print(grid);
}

static bool list(const Call *call, GError **error)
{
    g_autoptr(cJSON) pipelines = all_pipelines(call->client, error);
    if (pipelines)
        (call->json ? print_json : print_pipelines)(pipelines);
    return pipelines != NULL;
}

int command_list(int argc, char **argv)
{
    g_auto(Call) call = {0};
    const GOptionEntry options[] = {CALL_OPTIONS(call), {0}};
    const Usage usage = {NULL, "List the pipelines, with their health and latest update.",
                         "weir list --data data", options};
    return call_parse(&call, &usage, argc, argv, 0, 0) ? call_run(&call, list) : EXIT_MISUSE;
}

static void grid_progress(Grid *grid, const cJSON *flow)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (g_strcmp0(json_string(flow, "state"), "RUNNING") == 0)
        g_string_printf(text, "%d%%", (int)(cJSON_GetNumberValue(json_get(flow, "progress")) * 100));
    if (text->len && json_get(flow, "eta_ms")) {
        g_string_append(text, ", ");
        append_duration(text, json_int(flow, "eta_ms"));
        g_string_append(text, " left");
    }
    grid_text(grid, text->len ? text->str : NULL);
}

static void print_update(const cJSON *update)
{
    int64_t start_ms = json_int(update, "creation_time");
    g_autofree char *start = time_text(start_ms);
    g_autoptr(GString) length = g_string_new(NULL);
    if (json_get(update, "end_time"))
        append_duration(g_string_append(length, ", took "), MAX(json_int(update, "end_time") - start_ms, 0));
    terminal_print(stdout, "Update    %s, %s, started %s%s\n", json_string(update, "update_id"),
                   json_string(update, "state"), start, length->str);
    g_autoptr(Grid) grid = GRID("FLOW", "STATE", ">ROWS", "PROGRESS");
    const cJSON *item;
    cJSON_ArrayForEach (item, json_get(update, "flows")) {
        grid_text(grid, json_string(item, "name"));
        grid_text(grid, json_string(item, "state"));
        grid_count(grid, item, "rows_out");
        grid_progress(grid, item);
    }
    if (cJSON_GetArraySize(json_get(update, "flows"))) {
        terminal_print(stdout, "\n");
        grid_print(grid);
    }
    cJSON_ArrayForEach (item, json_get(update, "errors"))
        terminal_print(stdout, "\n%s\n", cJSON_GetStringValue(item));
}

static void print_schedule(const cJSON *pipeline)
{
    const cJSON *spec = json_get(pipeline, "spec");
    const char *interval = json_string(json_get(spec, "trigger"), "interval");
    int64_t next_ms = json_int(pipeline, "next_update_time");
    g_autofree char *next = time_text(next_ms);
    if (interval)
        terminal_print(stdout, "Runs      every %s%s%s\n", interval, next_ms ? ", next at " : "",
                       next_ms ? next : "");
    else
        terminal_print(stdout, "Runs      %s\n",
                       json_bool(spec, "continuous") ? "continuously" : "when asked");
}

static void print_status(const cJSON *pipeline)
{
    const cJSON *spec = json_get(pipeline, "spec"), *update = json_get(pipeline, "update");
    terminal_print(stdout, "Pipeline  %s (%s)\n", json_string(pipeline, "name"),
                   json_string(pipeline, "pipeline_id"));
    terminal_print(stdout, "Source    %s\n", spec_source(spec) ?: "-");
    print_schedule(pipeline);
    terminal_print(stdout, "State     %s, %s\n", json_string(pipeline, "state"),
                   json_string(pipeline, "health"));
    if (update)
        print_update(update);
    if (json_get(pipeline, "cause") && !json_get(update, "errors"))
        terminal_print(stdout, "\nThe update before it failed: %s\n", json_string(pipeline, "cause"));
}

static bool status(const Call *call, GError **error)
{
    g_autoptr(cJSON) pipeline = client_call(call->client, "GET", NULL, error, "%s", call->route);
    g_autoptr(cJSON) update = NULL;
    if (!pipeline || !call_find_update(call, NULL, &update, error))
        return false;
    json_add_copy(pipeline, "update", update);
    (call->json ? print_json : print_status)(pipeline);
    return true;
}

int command_status(int argc, char **argv)
{
    g_auto(Call) call = {0};
    const GOptionEntry options[] = {CALL_OPTIONS(call), {0}};
    const Usage usage = {"PIPELINE", "Show a pipeline's health, and each flow of its latest update.",
                         "weir status shop --data data", options};
    return call_parse(&call, &usage, argc, argv, 1, 1) ? call_run(&call, status) : EXIT_MISUSE;
}
