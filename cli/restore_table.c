#include "cli/call.h"
#include "cli/commands.h"
#include "cli/report.h"
#include "cli/terminal.h"

static const char *outlook_of(const cJSON *reader)
{
    const char *next = json_string(reader, "next_update");
    return g_str_equal(next, "recomputes") ? "is computed again by its next update"
           : g_str_equal(next, "goes_on")
               ? "keeps its rows, and goes on"
               : "streams from it, and fails until it gets a full refresh or is restored too";
}

static void print_result(const cJSON *result, bool is_dry_run)
{
    g_autoptr(GString) rows = g_string_new(NULL);
    append_count(rows, json_int(result, "rows"));
    terminal_print(stdout, "%s %s to version %" G_GINT64_FORMAT " (%s %s), as version %" G_GINT64_FORMAT "\n",
                   is_dry_run ? "Would restore" : "Restored", json_string(result, "table"),
                   json_int(result, "restored_version"), rows->str,
                   json_int(result, "rows") == 1 ? "row" : "rows", json_int(result, "version"));
    if (json_get(result, "quarantine"))
        terminal_print(stdout, "  %s goes back with it\n", json_string(result, "quarantine"));
    const cJSON *reader;
    cJSON_ArrayForEach (reader, json_get(result, "readers"))
        terminal_print(stdout, "  %s %s\n", json_string(reader, "table"), outlook_of(reader));
    terminal_print(stdout, "Its next update takes in again what has arrived since that version.\n");
}

static bool restore(const Call *call, const cJSON *request, GError **error)
{
    g_autofree char *route = call_table_route(call, call->operands[1]);
    g_autoptr(cJSON) result = client_call(call->client, "POST", request, error, "%s/restore", route);
    if (result && call->json)
        print_json(result);
    else if (result)
        print_result(result, json_bool(request, "dry_run"));
    return result != NULL;
}

int command_restore_table(int argc, char **argv)
{
    g_auto(Call) call = {0};
    g_autofree char *version = NULL, *time = NULL;
    gboolean force = false, dry_run = false;
    const GOptionEntry options[] = {
        {"version", 0, 0, G_OPTION_ARG_STRING, &version, "A version that `weir tables PIPELINE TABLE` lists",
         "N"},
        {"time", 0, 0, G_OPTION_ARG_STRING, &time,
         "The version that it had then, such as 2025-01-02T03:04:05Z or 2h", "TIME"},
        {"dry-run", 0, 0, G_OPTION_ARG_NONE, &dry_run, "Only tell what would happen", NULL},
        {"force", 0, 0, G_OPTION_ARG_NONE, &force, "Go ahead although what came later cannot be read again",
         NULL},
        CALL_OPTIONS(call),
        {0},
    };
    const Usage usage = {
        "PIPELINE TABLE",
        "Take a table back to an earlier version, with its checkpoints and quarantine, as a new commit.",
        "weir restore-table shop orders --data data --version 12", options};
    if (!call_parse(&call, &usage, argc, argv, 2, 2))
        return EXIT_MISUSE;
    int64_t number = 0;
    if (!version == !time)
        return report_misuse("give either --version or --time");
    if (version && !g_ascii_string_to_signed(version, 10, 0, G_MAXINT32, &number, NULL))
        return report_misuse("--version takes a number, not '%s'", version);
    g_autoptr(GError) error = NULL;
    if (time && !time_parse("--time", time, &number, &error))
        return report_failure(error);
    g_autoptr(cJSON) request = cJSON_CreateObject();
    json_add_int(request, time ? "time" : "version", number);
    cJSON_AddBoolToObject(request, "force", force);
    cJSON_AddBoolToObject(request, "dry_run", dry_run);
    return call_connect(&call, &error) && restore(&call, request, &error) ? EXIT_SUCCESS
                                                                          : report_failure(error);
}
