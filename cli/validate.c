/* `validate` and `explain`: both build a pipeline's graph, and neither runs it. */
#include "base/fs.h"
#include "cli/commands.h"
#include "cli/connection.h"
#include "cli/interrupt.h"
#include "cli/options.h"
#include "cli/spec.h"
#include "cli/terminal.h"
#include "daemon/folder.h"
#include "pipeline/build_report.h"

static cJSON *ask_daemon(const char *data, const cJSON *spec, GError **error)
{
    g_autoptr(Connection) connection = connection_open(data, NULL, error);
    return connection ? client_call(connection->client, "POST", spec, error, PIPELINES_ROUTE "/validate")
                      : NULL;
}

static cJSON *ask_temporary_daemon(const cJSON *spec, GError **error)
{
    g_autofree char *data = g_dir_make_tmp("weir-XXXXXX", error);
    if (!data)
        return NULL;
    cJSON *verdict = ask_daemon(data, spec, error);
    (void)fs_remove_tree(data, NULL);
    return verdict;
}

static void print_flow(const cJSON *flow)
{
    g_autofree char *type = g_strdelimit(g_ascii_strdown(json_string(flow, "type"), -1), "_", ' ');
    terminal_print(stdout, "%s (%s)\n", json_string(flow, "name"), type);
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, json_get(flow, "inputs"))
        terminal_print(stdout, "  reads %s\n", cJSON_GetStringValue(item));
    cJSON_ArrayForEach (item, json_get(flow, "maintenance"))
        terminal_print(stdout, "  %s: %s\n", json_string(item, "strategy"), json_string(item, "reason"));
}

static void print_build(const cJSON *build)
{
    const cJSON *item = NULL;
    g_auto(GStrv) lines = build_report_lines(build);
    for (char **line = lines; *line; line++)
        terminal_print(stderr, "%s\n", *line);
    cJSON_ArrayForEach (item, json_get(build, "warnings"))
        terminal_print(stderr, "warning: %s\n", cJSON_GetStringValue(item));
}

static int print_verdict(const char *path, const cJSON *verdict, bool explain)
{
    const cJSON *flows = json_get(verdict, "flows"), *specs = json_get(verdict, "specs"), *item = NULL;
    if (!explain)
        print_build(json_get(verdict, "build"));
    g_autofree char *printed = specs ? cJSON_Print(specs) : NULL;
    if (printed)
        terminal_print(stdout, "%s\n", printed);
    if (!json_bool(verdict, "valid")) {
        cJSON_ArrayForEach (item, json_get(verdict, "errors"))
            terminal_print(stderr, "%s\n", cJSON_GetStringValue(item));
        return EXIT_FAILURE;
    }
    cJSON_ArrayForEach (item, flows)
        if (json_get(item, "waits"))
            terminal_print(printed ? stderr : stdout, "%s is not checked: it waits for %s\n",
                           json_string(item, "name"), json_string(item, "waits"));
    if (explain) {
        cJSON_ArrayForEach (item, flows)
            print_flow(item);
    } else {
        int count = cJSON_GetArraySize(flows);
        terminal_print(printed ? stderr : stdout, "%s is valid: %d %s\n", path, count,
                       count == 1 ? "flow" : "flows");
    }
    return EXIT_SUCCESS;
}

static int build_graph(int argc, char **argv, const char *summary, const char *example, bool explain)
{
    g_autofree char *path = NULL, *data = NULL;
    g_auto(GStrv) settings = NULL;
    gboolean print = false;
    const GOptionEntry options[] = {
        SPEC_SET_OPTION(&settings),
        {"data", 0, 0, G_OPTION_ARG_FILENAME, &data, "A data folder whose tables the pipeline reads", "DIR"},
        {explain ? NULL : "print", 0, 0, G_OPTION_ARG_NONE, &print,
         "Print the specs as JSON, with templates and version mappings applied"},
        {0},
    };
    if (!options_parse(&(Usage){"PATH", summary, example, options}, argc, argv, &path))
        return EXIT_MISUSE;
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) spec = spec_for_path(path, settings, &error);
    if (!spec || (data && !folder_check_exists(data, &error)))
        return report_failure(error);
    cJSON_AddBoolToObject(spec, "explain", explain);
    cJSON_AddBoolToObject(spec, "print_specs", print);

    interrupt_catch();
    g_autoptr(cJSON) verdict = data ? ask_daemon(data, spec, &error) : ask_temporary_daemon(spec, &error);
    return verdict ? print_verdict(path, verdict, explain) : report_failure(error);
}

int command_validate(int argc, char **argv)
{
    return build_graph(argc, argv, "Check a pipeline, a folder or one file, without running it.",
                       "weir validate examples/transactions --set landing=$PWD/landing", false);
}

int command_explain(int argc, char **argv)
{
    return build_graph(argc, argv, "Show how each table of a pipeline will be kept up to date, and why.",
                       "weir explain examples/transactions --set landing=$PWD/landing", true);
}
