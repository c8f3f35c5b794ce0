#include "cli/commands.h"
#include "cli/connection.h"
#include "cli/deployment.h"
#include "cli/interrupt.h"
#include "cli/options.h"
#include "cli/spark_options.h"
#include "cli/spec.h"
#include "cli/starting.h"
#include "cli/terminal.h"
#include "daemon/folder.h"

typedef struct {
    char *path, *data, *name, *memory;
    char **settings, **allowed_paths, **only;
    gboolean full_refresh, force, continuous;
    SparkOptions spark;
} RunOptions;

static void run_options_clear(RunOptions *run)
{
    g_free(run->path);
    g_free(run->data);
    g_free(run->name);
    g_free(run->memory);
    g_strfreev(run->settings);
    g_strfreev(run->allowed_paths);
    g_strfreev(run->only);
    spark_options_clear(&run->spark);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RunOptions, run_options_clear)

static Connection *connect_for(const RunOptions *run, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    if (run->memory)
        g_strv_builder_add_many(builder, "--memory", run->memory, NULL);
    for (char **path = run->allowed_paths; path && *path; path++)
        g_strv_builder_add_many(builder, "--allow-path", *path, NULL);
    spark_options_pass_on(&run->spark, builder);
    g_auto(GStrv) serve_options = g_strv_builder_end(builder);

    Connection *connection =
        folder_make(run->data, error) ? connection_open(run->data, serve_options, error) : NULL;
    if (!connection || connection->private_daemon)
        return connection;
    const char *note = "weir: %s does not apply: a daemon already holds %s, and keeps its own settings\n";
    if (run->memory)
        terminal_print(stderr, note, "--memory", run->data);
    if (run->allowed_paths)
        terminal_print(stderr, note, "--allow-path", run->data);
    if (run->spark.home || run->spark.master || run->spark.settings)
        terminal_print(stderr, note, "the choice of a Spark", run->data);
    return connection;
}

static cJSON *update_request(const RunOptions *run)
{
    cJSON *request = starting_request(run->full_refresh && !run->only, run->force, run->continuous);
    starting_select(request, run->full_refresh ? "full_refresh_selection" : "refresh_selection", run->only);
    return request;
}

static bool run_pipeline(const RunOptions *run, bool *completed, GError **error)
{
    g_autoptr(cJSON) spec = spec_for_path(run->path, run->settings, error);
    if (!spec)
        return false;
    if (run->name)
        cJSON_ReplaceItemInObjectCaseSensitive(spec, "name", cJSON_CreateString(run->name));
    g_autoptr(Connection) connection = connect_for(run, error);
    if (!connection)
        return false;
    Placement placement;
    g_autofree char *pipeline_id = deployment_apply(
        connection->client, &(Deployment){spec, .may_move = run->name != NULL}, &placement, error);
    g_autoptr(cJSON) request = update_request(run);
    Following following = {connection->client, pipeline_id};
    g_autofree char *update_id =
        pipeline_id ? starting_in_turn(connection, request, &following, error) : NULL;
    if (!update_id)
        return false;
    terminal_print(stdout, "Pipeline %s, update %s\n", json_string(spec, "name"), update_id);
    return follow_update(&following, update_id, completed, error);
}

int command_run(int argc, char **argv)
{
    g_auto(RunOptions) run = {0};
    const GOptionEntry options[] = {
        {"data", 0, 0, G_OPTION_ARG_FILENAME, &run.data, "The data folder, made if missing (required)",
         "DIR"},
        SPEC_SET_OPTION(&run.settings),
        {"name", 0, 0, G_OPTION_ARG_STRING, &run.name, "The pipeline's name, in place of PATH's last part",
         "NAME"},
        {"only", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &run.only,
         "Update this table and no others; may be repeated", "TABLE"},
        {"full-refresh", 0, 0, G_OPTION_ARG_NONE, &run.full_refresh,
         "Rebuild every table, or those of --only, from its sources", NULL},
        {"force", 0, 0, G_OPTION_ARG_NONE, &run.force,
         "Go ahead although rows would be lost, or stay cut short", NULL},
        {"continuous", 0, 0, G_OPTION_ARG_NONE, &run.continuous,
         "Keep updating as data arrives, until Ctrl-C", NULL},
        {"memory", 0, 0, G_OPTION_ARG_STRING, &run.memory, "A private daemon's memory budget, such as 2G",
         "SIZE"},
        {"allow-path", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &run.allowed_paths,
         "As for serve; a private daemon already reads what you may", "DIR"},
        SPARK_OPTIONS(run.spark),
        {0},
    };
    const Usage usage = {"PATH", "Bring the tables of a pipeline, a folder or one .sql file, up to date.",
                         "weir run examples/transactions --data data --set landing=$PWD/landing", options};
    if (!options_parse(&usage, argc, argv, &run.path))
        return EXIT_MISUSE;
    if (!run.data)
        return report_misuse("--data is missing");
    if (run.name && (!*run.name || strchr(run.name, '/')))
        return report_misuse("--name takes a name without slashes");

    interrupt_catch();
    g_autoptr(GError) error = NULL;
    bool completed = false;
    if (!run_pipeline(&run, &completed, &error))
        return report_failure(error);
    return completed ? EXIT_SUCCESS : EXIT_FAILURE;
}
