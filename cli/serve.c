#include "api/routes.h"
#include "api/server.h"
#include "base/error.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/spark_options.h"
#include "daemon/log.h"

#include <stdio.h>

enum { WORKERS_MAX = 1024, UNSET = G_MININT };

typedef struct {
    char *data, *listen, *memory;
    char **allowed_paths;
    int workers[LANE_COUNT];
    SparkOptions spark;
    gboolean is_private, print_routes;
} ServeOptions;

static void serve_options_clear(ServeOptions *serve)
{
    g_free(serve->data);
    g_free(serve->listen);
    g_free(serve->memory);
    g_strfreev(serve->allowed_paths);
    spark_options_clear(&serve->spark);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ServeOptions, serve_options_clear)

/* A number of bytes, or of K, M, G or T, which are powers of 1024 and may be spelt KB or KiB. */
static bool parse_size(const char *text, int64_t *bytes, GError **error)
{
    static const char units[] = "KMGT";
    char *rest = NULL;
    double size = g_ascii_strtod(text, &rest);
    const char *unit = *rest ? strchr(units, g_ascii_toupper(*rest)) : NULL;
    if (unit) {
        size *= (double)((int64_t)1 << (10 * (unit - units + 1)));
        rest += rest[1] == 'i' ? 2 : 1;
    }
    if (!g_ascii_isdigit(*text) || (*rest && g_ascii_strcasecmp(rest, "B") != 0) || size < 1 || size > 1e18)
        return fail(error, WEIR_ERROR_INVALID, "--memory takes a size such as 800M or 2G, not '%s'", text);
    *bytes = (int64_t)size;
    return true;
}

static bool plan_budget(const ServeOptions *serve, Budget *budget, GError **error)
{
    BudgetWishes wishes = {.has_spark = serve->spark.home != NULL};
    for (Lane lane = LANE_LIGHT; lane <= LANE_HEAVY; lane++) {
        int count = serve->workers[lane];
        if (count != UNSET && (count < 1 || count > WORKERS_MAX))
            return fail(error, WEIR_ERROR_INVALID, "--%s-workers takes a number from 1 to %d",
                        lane == LANE_HEAVY ? "snapshot" : "incremental", WORKERS_MAX);
        wishes.slots[lane] = count == UNSET ? 0 : count;
    }
    return (!serve->memory || parse_size(serve->memory, &wishes.memory_bytes, error)) &&
           budget_plan(&wishes, machine_measure(), budget, error);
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
    g_auto(ServeOptions) serve = {.workers = {UNSET, UNSET}};
    const GOptionEntry entries[] = {
        {"data", 0, 0, G_OPTION_ARG_FILENAME, &serve.data, "The data folder, made if missing (required)",
         "DIR"},
        {"listen", 0, 0, G_OPTION_ARG_STRING, &serve.listen,
         "A loopback address, by default 127.0.0.1:8470; port 0 picks one", "HOST:PORT"},
        {"allow-path", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &serve.allowed_paths,
         "A folder beside DIR/files that pipelines may read; may be repeated", "DIR"},
        {"memory", 0, 0, G_OPTION_ARG_STRING, &serve.memory,
         "For all processes together, such as 2G; by default 60% of the limit", "SIZE"},
        {"snapshot-workers", 0, 0, G_OPTION_ARG_INT, &serve.workers[LANE_HEAVY],
         "Heavy jobs at once, by default one", "N"},
        {"incremental-workers", 0, 0, G_OPTION_ARG_INT, &serve.workers[LANE_LIGHT],
         "Light jobs at once, by default one a core and at least two", "N"},
        SPARK_OPTIONS(serve.spark),
        {"private", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &serve.is_private},
        {"print-routes", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &serve.print_routes},
        {0},
    };
    const Usage usage = {NULL, "Keep the tables of a data folder up to date, as the REST API asks.",
                         "weir serve --data data --allow-path $PWD --memory 2G", entries};
    if (!options_parse(&usage, argc, argv, NULL))
        return EXIT_MISUSE;
    if (serve.print_routes)
        return print_routes();
    if (!serve.data || !*serve.data)
        return report_misuse("--data is missing");

    DaemonOptions options = {.allowed_paths = serve.allowed_paths, .is_private = serve.is_private};
    Address address;
    g_autoptr(GError) error = NULL;
    if (!address_parse(serve.listen ?: "127.0.0.1:8470", &address, &error) ||
        !spark_options_settle(&serve.spark, &error) || !plan_budget(&serve, &options.budget, &error) ||
        !resolve_paths(serve.allowed_paths, &error))
        return report_misuse("%s", error->message);
    options.spark = serve.spark;
    if (serve.is_private)
        log_only_warnings();
    return serve_folder(serve.data, options, address, &error) ? EXIT_SUCCESS : report_failure(error);
}
