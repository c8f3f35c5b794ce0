#include "api/routes.h"
#include "api/server.h"
#include "api/tls.h"
#include "base/error.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/settings.h"
#include "cli/spark_options.h"
#include "daemon/log.h"
#include "daemon/service.h"

#include <signal.h>
#include <stdio.h>

typedef struct {
    const SettingFlags *flags;
    char **environment;
    Settings settings;
    Listener listener;
} Serving;

static void serving_clear(Serving *serving)
{
    g_strfreev(serving->environment);
    settings_clear(&serving->settings);
    tls_unload();
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Serving, serving_clear)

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

static bool read_settings(const Serving *serving, Settings *settings, GError **error)
{
    if (!settings_read(settings, serving->flags, serving->environment, error))
        return false;
    if (!settings->data)
        return fail(error, WEIR_ERROR_INVALID, "--data is missing");
    if (!settings->tls_cert != !settings->tls_key)
        return fail(error, WEIR_ERROR_INVALID, "TLS needs both --tls-cert and --tls-key");
    return spark_options_settle(&settings->daemon.spark, error) &&
           resolve_paths(settings->daemon.allowed_paths, error);
}

static bool load_certificate(const Settings *settings, GError **error)
{
    return !settings->tls_cert || tls_load(settings->tls_cert, settings->tls_key, error);
}

static bool publish_address(const Serving *serving, GError **error)
{
    g_autofree char *url = listener_local_url(&serving->listener);
    return folder_set_address(serving->settings.daemon.folder, url, tls_pin(), error);
}

static bool warn_of_changed_settings(const Serving *serving, GError **error)
{
    g_auto(Settings) now = {0};
    if (!read_settings(serving, &now, error))
        return false;
    g_autofree char *changed = settings_differences(&serving->settings, &now);
    if (*changed)
        log_warning("changes to these options wait for a restart: %s", changed);
    return true;
}

/* Each part goes ahead whatever became of the others: a bad certificate must not keep a leaked token alive.
 */
static bool reload(void *context, GError **error)
{
    const Serving *serving = context;
    GError *causes[3] = {NULL};
    (void)tokens_reload(serving->settings.daemon.folder->tokens, &causes[0]);
    (void)(load_certificate(&serving->settings, &causes[1]) && publish_address(serving, &causes[1]));
    (void)warn_of_changed_settings(serving, &causes[2]);
    g_autoptr(GString) message = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(causes); g_clear_error(&causes[i++]))
        if (causes[i])
            g_string_append_printf(message, "%s%s", message->len ? "; " : "", causes[i]->message);
    return !message->len || fail(error, WEIR_ERROR_INVALID, "%s", message->str);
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

static GStrv list_secrets(const Settings *settings, const Folder *folder)
{
    g_autofree char *token = g_build_filename(folder->path, token_file_name(TOKEN_FULL), NULL);
    g_autofree char *read_token = g_build_filename(folder->path, token_file_name(TOKEN_READ_ONLY), NULL);
    const char *const paths[] = {token, read_token, settings->config, settings->tls_key};
    g_autofree char *here = g_get_current_dir();
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        if (!paths[i])
            continue;
        g_autofree char *path = g_build_filename(g_path_is_absolute(paths[i]) ? "/" : here, paths[i], NULL);
        g_strv_builder_add(builder, path);
    }
    return g_strv_builder_end(builder);
}

static bool serve(Serving *serving, GError **error)
{
    DaemonOptions *options = &serving->settings.daemon;
    g_autoptr(Folder) folder = folder_open(serving->settings.data, error);
    if (!folder)
        return false;
    g_auto(GStrv) secrets = list_secrets(&serving->settings, folder);
    options->folder = folder;
    options->secret_paths = secrets;
    g_autoptr(Daemon) daemon = daemon_new(options, error);
    g_autoptr(Server) server = daemon ? server_new(daemon, &serving->listener, error) : NULL;
    if (!server || !publish_address(serving, error))
        return false;
    g_autofree char *url = listener_url(&serving->listener);
    log_start(options, url);
    Service *service = service_start(daemon, url, reload, serving);
    daemon_run(daemon);
    service_stop(service);
    daemon_stop(daemon);
    return true;
}

static bool prepare(Serving *serving, GError **error)
{
    Settings *settings = &serving->settings;
    return read_settings(serving, settings, error) && log_set_format(settings->log_format, error) &&
           listener_plan(&serving->listener, settings->listen, settings->tls_cert, settings->is_behind_proxy,
                         error) &&
           load_certificate(settings, error) && plan_budget(settings, error);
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
    const Usage usage = {
        NULL,
        "Keep the tables of a data folder up to date, as the REST API asks.\n\n"
        "An option such as --allow-path may also come from the variable WEIR_ALLOW_PATH, or else\n"
        "from the config file. SIGHUP reloads the tokens and the certificate.",
        "weir serve --data data --allow-path $PWD --memory 2G", setting_flags_entries(flags)};
    if (!options_parse(&usage, argc, argv, NULL))
        return EXIT_MISUSE;
    if (wants_routes)
        return print_routes();

    /* A reload that comes too early must not be fatal. */
    (void)signal(SIGHUP, SIG_IGN);
    /* A private daemon's environment was meant for the command that started it. */
    if (is_private) {
        g_unsetenv("NOTIFY_SOCKET");
        log_only_warnings();
    }
    g_auto(Serving) serving = {flags, is_private ? NULL : g_get_environ(), {.daemon.is_private = is_private}};
    g_autoptr(GError) error = NULL;
    bool prepared = prepare(&serving, &error);
    if (prepared && serve(&serving, &error))
        return EXIT_SUCCESS;
    if (g_str_equal(log_format_name(), "text"))
        return prepared ? report_failure(error) : report_misuse("%s", error->message);
    log_error("%s", error->message);
    return prepared ? EXIT_FAILURE : EXIT_MISUSE;
}
