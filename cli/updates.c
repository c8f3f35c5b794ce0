/* `start`, `follow` and `stop`. */
#include "base/error.h"
#include "cli/call.h"
#include "cli/commands.h"
#include "cli/report.h"
#include "cli/starting.h"
#include "cli/terminal.h"

static bool show_to_end(const Call *call, const Following *following, const char *update_id, bool *completed,
                        GError **error)
{
    if (!call->json)
        terminal_print(stdout, "Pipeline %s, update %s\n", call->operands[0], update_id);
    g_autoptr(cJSON) update = NULL;
    if (!follow_update(following, update_id, completed, error) ||
        (call->json && !call_find_update(call, update_id, &update, error)))
        return false;
    if (update)
        print_json(update);
    return true;
}

static bool start_and_follow(const Call *call, const cJSON *request, bool *completed, GError **error)
{
    g_autoptr(cJSON) pipeline = client_call(call->client, "GET", NULL, error, "%s", call->route);
    Following following = {call->client, json_string(pipeline, "pipeline_id"), .is_silent = call->json};
    g_autofree char *id = pipeline ? starting_in_turn(call->connection, request, &following, error) : NULL;
    return id && show_to_end(call, &following, id, completed, error);
}

static bool start_only(const Call *call, const cJSON *request, GError **error)
{
    g_autoptr(cJSON) started = client_call(call->client, "POST", request, error, "%s/updates", call->route);
    if (started && call->json)
        print_json(started);
    else if (started)
        terminal_print(stdout, "Started update %s\n", json_string(started, "update_id"));
    return started != NULL;
}

int command_start(int argc, char **argv)
{
    g_auto(Call) call = {0};
    g_auto(GStrv) only = NULL, rebuilt = NULL, reset = NULL;
    gboolean follows = false, full_refresh = false, force = false, continuous = false;
    const GOptionEntry options[] = {
        {"follow", 'f', 0, G_OPTION_ARG_NONE, &follows,
         "Wait for any active update, then show this one, and fail if it does", NULL},
        {"only", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &only, "Update this table and no others; may be repeated",
         "TABLE"},
        {"full-refresh", 0, 0, G_OPTION_ARG_NONE, &full_refresh,
         "Rebuild every table, or those of --only, from its sources", NULL},
        {"rebuild", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &rebuilt,
         "As --only, with a full refresh of just this table; may be repeated", "TABLE"},
        {"reset-checkpoint", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &reset,
         "Have this flow read its sources again, keeping the table's rows; may be repeated", "FLOW"},
        {"force", 0, 0, G_OPTION_ARG_NONE, &force, "Go ahead although rows would be lost, or stay cut short",
         NULL},
        {"continuous", 0, 0, G_OPTION_ARG_NONE, &continuous,
         "Keep updating as data arrives, until it is stopped", NULL},
        CALL_OPTIONS(call),
        {0},
    };
    const Usage usage = {"PIPELINE", "Start an update of a pipeline.", "weir start shop --data data --follow",
                         options};
    if (!call_parse(&call, &usage, argc, argv, 1, 1))
        return EXIT_MISUSE;
    if (full_refresh && rebuilt)
        return report_misuse("give either --full-refresh or --rebuild, not both");
    g_autoptr(cJSON) request = starting_request(full_refresh && !only, force, continuous);
    starting_select(request, full_refresh ? "full_refresh_selection" : "refresh_selection", only);
    starting_select(request, "full_refresh_selection", rebuilt);
    starting_select(request, "reset_checkpoint_selection", reset);

    g_autoptr(GError) error = NULL;
    bool completed = true;
    /* A private daemon leaves with its command. */
    if (!call_connect(&call, &error) ||
        !(follows || call.connection->private_daemon ? start_and_follow(&call, request, &completed, &error)
                                                     : start_only(&call, request, &error)))
        return report_failure(error);
    return completed ? EXIT_SUCCESS : EXIT_FAILURE;
}

static bool follow(const Call *call, bool *completed, GError **error)
{
    g_autoptr(cJSON) update = NULL;
    if (!call_find_update(call, call->operands[1], &update, error))
        return false;
    if (!update)
        return fail(error, WEIR_ERROR_NOT_FOUND, "the pipeline '%s' has had no update", call->operands[0]);
    const char *id = json_string(update, "update_id");
    if (call->connection->private_daemon && !json_get(update, "end_time"))
        return fail(
            error, WEIR_ERROR_CONFLICT,
            "update %s was interrupted, and no daemon runs it. `weir start` or `weir serve` resumes it", id);
    const Following following = {call->client, json_string(update, "pipeline_id"), .is_silent = call->json};
    return show_to_end(call, &following, id, completed, error);
}

int command_follow(int argc, char **argv)
{
    g_auto(Call) call = {0};
    const GOptionEntry options[] = {CALL_OPTIONS(call), {0}};
    const Usage usage = {"PIPELINE [UPDATE]",
                         "Show an update, by default the latest, until it ends, and fail if it does. Ctrl-C "
                         "leaves it running.",
                         "weir follow shop --data data", options};
    if (!call_parse(&call, &usage, argc, argv, 1, 2))
        return EXIT_MISUSE;
    g_autoptr(GError) error = NULL;
    bool completed = false;
    if (!call_connect(&call, &error) || !follow(&call, &completed, &error))
        return report_failure(error);
    return completed ? EXIT_SUCCESS : EXIT_FAILURE;
}

static bool stop(const Call *call, GError **error)
{
    g_autoptr(cJSON) update = NULL;
    g_autoptr(cJSON) result = call_find_update(call, NULL, &update, error)
                                  ? client_call(call->client, "POST", NULL, error, "%s/stop", call->route)
                                  : NULL;
    if (!result)
        return false;
    const char *id = json_get(update, "end_time") ? NULL : json_string(update, "update_id");
    cJSON_AddBoolToObject(result, "stopped", id != NULL);
    json_add_string(result, "update_id", id);
    if (call->json)
        print_json(result);
    else if (id)
        terminal_print(stdout, "Stopped update %s\n", id);
    else
        terminal_print(stdout, "No update was active\n");
    return true;
}

int command_stop(int argc, char **argv)
{
    g_auto(Call) call = {0};
    const GOptionEntry options[] = {CALL_OPTIONS(call), {0}};
    const Usage usage = {"PIPELINE", "Stop a pipeline's active update. What it has committed stays.",
                         "weir stop shop --data data", options};
    return call_parse(&call, &usage, argc, argv, 1, 1) ? call_run(&call, stop) : EXIT_MISUSE;
}
