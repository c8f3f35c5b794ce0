#include "api/routes.h"
#include "api/server.h"
#include "base/error.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/settings.h"
#include "cli/spark_options.h"
#include "daemon/log.h"

#include <stdio.h>

static bool plan_budget(Settings *settings, GError **error)
{
    BudgetWishes wishes = {.memory_bytes = settings->memory_bytes,
                           .has_spark = settings->daemon.spark.home != NULL};
    for (Lane lane = 0; lane < LANE_COUNT; lane++)
        wishes.slots[lane] = (int)settings->workers[lane];
    return budget_plan(&wishes, machine_measure(), &settings->daemon.budget, error);
}

static bool resolve_paths(char **paths, GError **error)
{
    for (; paths && *paths; paths++) {
        char *resolved = realpath(*paths, NULL);
        if (!resolved)
            return fail_errno(error, "--allow-path %s", *paths);
        g_free(*paths);
        *paths = resolved;
    }
    return true;
}

static void log_start(const DaemonOptions *options, const char *url)
{
    log_info("serving %s at %s with %d MB of memory", options->folder->path, url,
             (int)(options->budget.total_bytes / MEBIBYTE));
    for (Lane lane = 0; lane < LANE_COUNT; lane++) {
        const LaneBudget *budget = &options->budget.lanes[lane];
        if (budget->slots)
            log_info("%s lane: %d at once, each with %d MB and up to %d threads", lane_name(lane),
                     budget->slots, (int)(budget->slot_bytes / MEBIBYTE), budget->threads);
    }
}

static bool serve_folder(const char *path, DaemonOptions options, Address address, GError **error)
{
    g_autoptr(Folder) folder = folder_open(path, error);
    options.folder = folder;
    g_autoptr(Daemon) daemon = folder ? daemon_new(&options, error) : NULL;
    g_autoptr(Server) server = daemon ? server_new(daemon, address, error) : NULL;
    if (!server || !folder_set_address(folder, server_url(server), error))
        return false;
    log_start(&options, server_url(server));
    daemon_run(daemon);
    return true;
}

static int print_routes(void)
{
    for (const Route *route = routes; route->method; route++)
        (void)printf("%s %s\n", route->method, route->path);
    return EXIT_SUCCESS;
}

int command_serve(int argc, char **argv)
{
    gboolean is_private = false, wants_routes = false;
    g_autoptr(SettingFlags) flags = setting_flags_new((const GOptionEntry[]){
        {"private", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &is_private},
        {"print-routes", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &wants_routes},
        {0},
    });
    const Usage usage = {NULL, "Keep the tables of a data folder up to date, as the REST API asks.",
                         "weir serve --data data --allow-path $PWD --memory 2G",
                         setting_flags_entries(flags)};
    if (!options_parse(&usage, argc, argv, NULL))
        return EXIT_MISUSE;
    if (wants_routes)
        return print_routes();

    g_auto(GStrv) environment = is_private ? NULL : g_get_environ();
    g_auto(Settings) settings = {.daemon.is_private = is_private};
    g_autoptr(GError) error = NULL;
    if (!settings_read(&settings, flags, environment, &error))
        return report_misuse("%s", error->message);
    if (!settings.data)
        return report_misuse("--data is missing");
    Address address;
    if (!address_parse(settings.listen, &address, &error) ||
        !spark_options_settle(&settings.daemon.spark, &error) || !plan_budget(&settings, &error) ||
        !resolve_paths(settings.daemon.allowed_paths, &error))
        return report_misuse("%s", error->message);
    if (is_private)
        log_only_warnings();
    return serve_folder(settings.data, settings.daemon, address, &error) ? EXIT_SUCCESS
                                                                         : report_failure(error);
}
