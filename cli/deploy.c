/* `deploy` and `delete`: which pipelines a daemon has. */
#include "base/error.h"
#include "cli/call.h"
#include "cli/commands.h"
#include "cli/deployment.h"
#include "cli/report.h"
#include "cli/spec.h"
#include "cli/terminal.h"
#include "daemon/folder.h"

typedef struct {
    char *name, *catalog, *schema, *every;
    char **settings;
    gboolean continuous, manual;
} DeployOptions;

static void deploy_options_clear(DeployOptions *deploy)
{
    g_free(deploy->name);
    g_free(deploy->catalog);
    g_free(deploy->schema);
    g_free(deploy->every);
    g_strfreev(deploy->settings);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DeployOptions, deploy_options_clear)

/* The API's "15 minutes" for "15m". Anything else is the daemon's to judge. */
static char *interval_for(const char *text)
{
    static const char *const units[] = {"second", "minute", "hour", "day"};
    int digits = (int)strspn(text, "0123456789");
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (digits && text[digits] == *units[i] && !text[digits + 1])
            return g_strdup_printf("%.*s %s%s", digits, text, units[i],
                                   digits == 1 && *text == '1' ? "" : "s");
    return g_strdup(text);
}

static cJSON *wanted_spec(const char *path, const DeployOptions *deploy, GError **error)
{
    cJSON *spec = spec_for_path(path, deploy->settings, error);
    if (!spec)
        return NULL;
    if (deploy->name)
        cJSON_ReplaceItemInObjectCaseSensitive(spec, "name", cJSON_CreateString(deploy->name));
    json_add_string(spec, "catalog", deploy->catalog);
    json_add_string(spec, "schema", deploy->schema);
    if (deploy->continuous || deploy->manual || deploy->every)
        cJSON_AddBoolToObject(spec, "continuous", deploy->continuous);
    g_autofree char *interval = deploy->every ? interval_for(deploy->every) : NULL;
    if (interval)
        json_add_string(cJSON_AddObjectToObject(spec, "trigger"), "interval", interval);
    return spec;
}

static void print_placement(const Call *call, const cJSON *spec, const char *id, Placement placement)
{
    static const char *const words[] = {
        [PLACEMENT_CREATED] = "created", [PLACEMENT_EDITED] = "edited", [PLACEMENT_UNCHANGED] = "unchanged"};
    g_autoptr(cJSON) result = cJSON_CreateObject();
    json_add_string(result, "pipeline_id", id);
    json_add_string(result, "name", json_string(spec, "name"));
    json_add_string(result, "result", words[placement]);
    if (call->json)
        print_json(result);
    else
        terminal_print(stdout, "Pipeline %s (%s): %s\n", json_string(spec, "name"), id, words[placement]);
}

static bool deploy_pipeline(Call *call, const DeployOptions *deploy, GError **error)
{
    g_autoptr(cJSON) spec = wanted_spec(call->operands[0], deploy, error);
    const char *data = spec && target_settle(&call->target, error) ? call->target.data : NULL;
    if (*error || (data && !folder_make(data, error)))
        return false;
    /* Unlike the other commands, this one may be a folder's first. */
    call->connection = data ? connection_open(data, NULL, error) : connection_to(&call->target, error);
    if (!call->connection)
        return false;
    const Deployment deployment = {spec, deploy->continuous || deploy->manual ? "trigger" : NULL,
                                   .may_move = deploy->name != NULL, .validates = true};
    Placement placement;
    g_autofree char *id = deployment_apply(call->connection->client, &deployment, &placement, error);
    if (!id)
        return false;
    print_placement(call, spec, id, placement);
    if (call->connection->private_daemon && (deploy->continuous || deploy->every))
        terminal_print(stderr, "weir: it runs by itself only while `weir serve` holds %s\n", data);
    return true;
}

int command_deploy(int argc, char **argv)
{
    g_auto(Call) call = {0};
    g_auto(DeployOptions) deploy = {0};
    const GOptionEntry options[] = {
        SPEC_SET_OPTION(&deploy.settings),
        {"name", 0, 0, G_OPTION_ARG_STRING, &deploy.name, "The pipeline's name, in place of PATH's last part",
         "NAME"},
        {"catalog", 0, 0, G_OPTION_ARG_STRING, &deploy.catalog, "The catalog of tables that name none",
         "NAME"},
        {"schema", 0, 0, G_OPTION_ARG_STRING, &deploy.schema, "The schema of tables that name none", "NAME"},
        {"continuous", 0, 0, G_OPTION_ARG_NONE, &deploy.continuous, "Keep updating as data arrives", NULL},
        {"every", 0, 0, G_OPTION_ARG_STRING, &deploy.every,
         "Update at this interval, such as 30s, 15m, 6h or 1d", "INTERVAL"},
        {"manual", 0, 0, G_OPTION_ARG_NONE, &deploy.manual, "Update only when asked, as a new pipeline does",
         NULL},
        CALL_OPTIONS(call),
        {0},
    };
    const Usage usage = {"PATH",
                         "Check a bundle or a .sql file, and create its pipeline or edit that to match.",
                         "weir deploy shop --data data --set input=/srv/orders --continuous", options};
    if (!call_parse(&call, &usage, argc, argv, 1, 1))
        return EXIT_MISUSE;
    if (deploy.name && (!*deploy.name || strchr(deploy.name, '/')))
        return report_misuse("--name takes a name without slashes");
    if (deploy.continuous + deploy.manual + (deploy.every != NULL) > 1)
        return report_misuse("give only one of --continuous, --every and --manual");
    g_autoptr(GError) error = NULL;
    return deploy_pipeline(&call, &deploy, &error) ? EXIT_SUCCESS : report_failure(error);
}

static bool delete_pipeline(const Call *call, bool drops_tables, GError **error)
{
    g_autoptr(cJSON) pipeline = client_call(call->client, "GET", NULL, error, "%s", call->route);
    const char *id = json_string(pipeline, "pipeline_id");
    g_autoptr(cJSON) result =
        id ? client_call(call->client, "DELETE", NULL, error, PIPELINES_ROUTE "/%s?drop_tables=%s", id,
                         drops_tables ? "true" : "false")
           : NULL;
    if (!result)
        return false;
    json_add_string(result, "pipeline_id", id);
    cJSON_AddBoolToObject(result, "tables_dropped", drops_tables);
    if (call->json)
        print_json(result);
    else
        terminal_print(stdout, "Pipeline %s is deleted%s\n", json_string(pipeline, "name"),
                       drops_tables ? ", with its tables" : "; its tables stay");
    return true;
}

int command_delete(int argc, char **argv)
{
    g_auto(Call) call = {0};
    gboolean drops_tables = false;
    const GOptionEntry options[] = {
        {"drop-tables", 0, 0, G_OPTION_ARG_NONE, &drops_tables, "Also delete its tables, for good", NULL},
        CALL_OPTIONS(call),
        {0},
    };
    const Usage usage = {"PIPELINE",
                         "Delete a pipeline with its updates, events and pushed rows. Its tables stay.",
                         "weir delete shop --data data", options};
    if (!call_parse(&call, &usage, argc, argv, 1, 1))
        return EXIT_MISUSE;
    g_autoptr(GError) error = NULL;
    return call_connect(&call, &error) && delete_pipeline(&call, drops_tables, &error)
               ? EXIT_SUCCESS
               : report_failure(error);
}
