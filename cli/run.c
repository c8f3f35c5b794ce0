#include "base/error.h"
#include "cli/commands.h"
#include "cli/connection.h"
#include "cli/follow.h"
#include "cli/interrupt.h"
#include "cli/options.h"
#include "cli/spark_options.h"
#include "cli/spec.h"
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

/* Sets what the command line decides, and keeps whatever else was set through the API. */
static bool edit_pipeline(Client *client, const cJSON *pipeline, const cJSON *wanted, GError **error)
{
    static const char *const keys[] = {"root_path", "libraries", "configuration"};
    g_autoptr(cJSON) spec = cJSON_Duplicate(json_get(pipeline, "spec"), true);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        cJSON_DeleteItemFromObjectCaseSensitive(spec, keys[i]);
        json_add_copy(spec, keys[i], json_get(wanted, keys[i]));
    }
    g_autofree char *route = g_strconcat(PIPELINES_ROUTE "/", json_string(pipeline, "pipeline_id"), NULL);
    return cJSON_Compare(spec, json_get(pipeline, "spec"), true) ||
           client_send(client, "PUT", spec, error, route);
}

static bool check_same_source(const cJSON *existing, const cJSON *wanted, GError **error)
{
    const char *name = json_string(wanted, "name");
    return spec_same_source(existing, wanted) ||
           fail(error, WEIR_ERROR_CONFLICT,
                "the pipeline '%s' is read from %s, not from %s.\n"
                "Give this one another name with --name, or pass --name '%s' to move that pipeline here.",
                name, spec_source(existing) ?: "other files", spec_source(wanted), name);
}

/* Creates the pipeline, or edits the one of its name to match. Returns its id. */
static char *settle_pipeline(Client *client, const cJSON *spec, bool may_move, GError **error)
{
    g_autoptr(GError) refusal = NULL;
    g_autoptr(cJSON) created = client_call(client, "POST", spec, &refusal, PIPELINES_ROUTE);
    if (created)
        return g_strdup(json_string(created, "pipeline_id"));
    if (error_code(refusal) != WEIR_ERROR_CONFLICT) {
        g_propagate_error(error, g_steal_pointer(&refusal));
        return NULL;
    }
    g_autofree char *name = g_uri_escape_string(json_string(spec, "name"), NULL, false);
    g_autoptr(cJSON) pipeline = client_call(client, "GET", NULL, error, PIPELINES_ROUTE "/%s", name);
    if (!pipeline || !(may_move || check_same_source(json_get(pipeline, "spec"), spec, error)) ||
        !edit_pipeline(client, pipeline, spec, error))
        return NULL;
    return g_strdup(json_string(pipeline, "pipeline_id"));
}

/* The id of the update that a refusal names as being in the way, or NULL. */
static char *active_update_in(const GError *refusal)
{
    const char *opening = "An active update '";
    if (error_code(refusal) != WEIR_ERROR_CONFLICT || !g_str_has_prefix(refusal->message, opening))
        return NULL;
    const char *id = refusal->message + strlen(opening);
    return g_strndup(id, strcspn(id, "'"));
}

/* A continuous update cannot be waited for. Ours is the leftover of a killed command, and is stopped. */
static bool clear_the_way(const Connection *connection, const char *pipeline_id, const cJSON *active,
                          GError **error)
{
    const char *active_id = json_string(active, "update_id");
    /* On our own daemon it is an interrupted update, which the request has just resumed. */
    bool ours = connection->private_daemon != 0, completed = false;
    g_autofree char *stop_route = g_strdup_printf(PIPELINES_ROUTE "/%s/stop", pipeline_id);
    if (json_bool(active, "continuous"))
        return ours ? client_send(connection->client, "POST", NULL, error, stop_route)
                    : fail(error, WEIR_ERROR_CONFLICT,
                           "the pipeline runs continuously, as update %s. Stop that first, with POST %s; or "
                           "follow "
                           "it with --continuous alone",
                           active_id, stop_route);
    terminal_print(stdout, "%s update %s first\n",
                   ours ? "Resuming the interrupted" : "Waiting for the active", active_id);
    return follow_update(connection->client, pipeline_id, active_id, ours, &completed, error);
}

static bool can_join(const Connection *connection, const RunOptions *run, const cJSON *active)
{
    return json_bool(active, "continuous") && !connection->private_daemon && !run->full_refresh &&
           !run->only && (run->continuous || json_bool(json_get(active, "config"), "continuous"));
}

/* Starts an update once any that is active has ended, and returns its id; or joins a continuous one. */
static char *start_update(const Connection *connection, const char *pipeline_id, const RunOptions *run,
                          bool *joined, GError **error)
{
    g_autoptr(cJSON) request = cJSON_CreateObject();
    if (run->only)
        cJSON_AddItemToObject(
            request, run->full_refresh ? "full_refresh_selection" : "refresh_selection",
            cJSON_CreateStringArray((const char *const *)run->only, (int)g_strv_length(run->only)));
    else
        cJSON_AddBoolToObject(request, "full_refresh", run->full_refresh);
    cJSON_AddBoolToObject(request, "force", run->force);
    if (run->continuous)
        cJSON_AddTrueToObject(request, "continuous");
    json_add_string(request, "cause", "USER_ACTION");
    while (!interrupt_requested()) {
        g_autoptr(GError) refusal = NULL;
        g_autoptr(cJSON) started = client_call(connection->client, "POST", request, &refusal,
                                               PIPELINES_ROUTE "/%s/updates", pipeline_id);
        if (started)
            return g_strdup(json_string(started, "update_id"));
        g_autofree char *active_id = active_update_in(refusal);
        if (!active_id) {
            g_propagate_error(error, g_steal_pointer(&refusal));
            return NULL;
        }
        g_autoptr(cJSON) reply = client_call(connection->client, "GET", NULL, error,
                                             PIPELINES_ROUTE "/%s/updates/%s", pipeline_id, active_id);
        *joined = can_join(connection, run, json_get(reply, "update"));
        if (*joined)
            return g_steal_pointer(&active_id);
        if (!reply || !clear_the_way(connection, pipeline_id, json_get(reply, "update"), error))
            return NULL;
    }
    fail(error, WEIR_ERROR_PASSING, "interrupted");
    return NULL;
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
    g_autofree char *pipeline_id = settle_pipeline(connection->client, spec, run->name != NULL, error);
    bool joined = false;
    g_autofree char *update_id =
        pipeline_id ? start_update(connection, pipeline_id, run, &joined, error) : NULL;
    if (!update_id)
        return false;
    terminal_print(stdout, "Pipeline %s, update %s\n", json_string(spec, "name"), update_id);
    return follow_update(connection->client, pipeline_id, update_id, !joined, completed, error);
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
        {"force", 0, 0, G_OPTION_ARG_NONE, &run.force, "Allow a full refresh that would lose rows", NULL},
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
