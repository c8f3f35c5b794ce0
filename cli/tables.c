/* `tables` and `checkpoints`. */
#include "cli/call.h"
#include "cli/commands.h"
#include "cli/report.h"
#include "cli/terminal.h"

static cJSON *get_table(const Call *call, const char *name, GError **error)
{
    g_autofree char *route = call_table_route(call, name);
    return client_call(call->client, "GET", NULL, error, "%s", route);
}

/* The one that the second operand names, with its details, or else all. */
static cJSON *get_tables(const Call *call, GError **error)
{
    if (!call->operands[1]) {
        g_autoptr(cJSON) reply = client_call(call->client, "GET", NULL, error, "%s/tables", call->route);
        return cJSON_DetachItemFromObjectCaseSensitive(reply, "tables");
    }
    cJSON *table = get_table(call, call->operands[1], error), *tables = table ? cJSON_CreateArray() : NULL;
    cJSON_AddItemToArray(tables, table);
    return tables;
}

static void print_tables(const cJSON *tables)
{
    g_autoptr(Grid) grid = GRID("TABLE", ">VERSION", ">ROWS", ">SIZE", ">FILES", "COMMITTED", "STRATEGY");
    const cJSON *table;
    cJSON_ArrayForEach (table, tables) {
        grid_text(grid, json_string(table, "name"));
        grid_count(grid, table, "version");
        grid_count(grid, table, "rows");
        grid_size(grid, table, "bytes");
        grid_count(grid, table, "files");
        grid_time(grid, table, "commit_time");
        grid_text(grid, json_bool(table, "active") ? json_string(json_get(table, "last_job"), "strategy")
                                                   : "inactive");
    }
    grid_print(grid);
}

static void print_details(const cJSON *table)
{
    g_autoptr(Grid) columns = GRID("COLUMN", "TYPE", "COMMENT"),
                    history = GRID(">VERSION", "KIND", "COMMITTED");
    const cJSON *item;
    cJSON_ArrayForEach (item, json_get(table, "columns")) {
        grid_text(columns, json_string(item, "name"));
        grid_text(columns, json_string(item, "type_text"));
        grid_text(columns, json_string(item, "comment"));
    }
    cJSON_ArrayForEach (item, json_get(table, "history")) {
        grid_count(history, item, "version");
        grid_text(history, json_string(item, "kind"));
        grid_time(history, item, "time");
    }
    terminal_print(stdout, "\n");
    grid_print(columns);
    terminal_print(stdout, "\n");
    grid_print(history);
}

static bool show_tables(const Call *call, GError **error)
{
    g_autoptr(cJSON) tables = get_tables(call, error);
    if (!tables)
        return false;
    if (call->json) {
        print_json(call->operands[1] ? tables->child : tables);
        return true;
    }
    print_tables(tables);
    if (call->operands[1])
        print_details(tables->child);
    return true;
}

int command_tables(int argc, char **argv)
{
    g_auto(Call) call = {0};
    const GOptionEntry options[] = {CALL_OPTIONS(call), {0}};
    const Usage usage = {"PIPELINE [TABLE]",
                         "List a pipeline's tables, or show one with its columns and versions.",
                         "weir tables shop orders --data data", options};
    return call_parse(&call, &usage, argc, argv, 1, 2) ? call_run(&call, show_tables) : EXIT_MISUSE;
}

static void grid_inputs(Grid *grid, const cJSON *checkpoint)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const cJSON *input;
    cJSON_ArrayForEach (input, json_get(checkpoint, "inputs"))
        g_string_append_printf(text, "%s%s at %" G_GINT64_FORMAT " of %" G_GINT64_FORMAT,
                               text->len ? ", " : "", json_string(input, "table"), json_int(input, "version"),
                               json_int(input, "latest_version"));
    grid_text(grid, text->len ? text->str : NULL);
}

static void print_checkpoints(const cJSON *checkpoints)
{
    g_autoptr(Grid) grid = GRID("TABLE", "FLOW", "FIRST LOAD", ">FILES", ">READ", "INPUT VERSIONS");
    const cJSON *checkpoint;
    cJSON_ArrayForEach (checkpoint, checkpoints) {
        const char *flow = json_string(checkpoint, "flow");
        grid_text(grid, json_string(checkpoint, "table"));
        grid_text(grid, flow && *flow ? flow : NULL);
        grid_text(grid, json_bool(checkpoint, "loading") ? "under way" : "done");
        grid_count(grid, checkpoint, "files_read");
        grid_size(grid, checkpoint, "bytes_read");
        grid_inputs(grid, checkpoint);
    }
    grid_print(grid);
}

static bool show_checkpoints(const Call *call, GError **error)
{
    g_autoptr(cJSON) tables = get_tables(call, error), checkpoints = cJSON_CreateArray();
    const cJSON *table, *checkpoint;
    cJSON_ArrayForEach (table, tables) {
        const char *name = json_string(table, "name");
        g_autoptr(cJSON) details = get_table(call, name, error);
        if (!details)
            return false;
        cJSON_ArrayForEach (checkpoint, json_get(details, "checkpoints")) {
            cJSON *item = cJSON_Duplicate(checkpoint, true);
            json_add_string(item, "table", name);
            cJSON_AddItemToArray(checkpoints, item);
        }
    }
    if (tables)
        (call->json ? print_json : print_checkpoints)(checkpoints);
    return tables != NULL;
}

int command_checkpoints(int argc, char **argv)
{
    g_auto(Call) call = {0};
    const GOptionEntry options[] = {CALL_OPTIONS(call), {0}};
    const Usage usage = {"PIPELINE [TABLE]", "Show how far each flow has read its files and input tables.",
                         "weir checkpoints shop --data data", options};
    return call_parse(&call, &usage, argc, argv, 1, 2) ? call_run(&call, show_checkpoints) : EXIT_MISUSE;
}
