#include "base/error.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/target.h"
#include "cli/terminal.h"
#include "daemon/folder.h"

static cJSON *rotate(Target *target, bool read_only, GError **error)
{
    g_autoptr(Connection) connection = connection_to(target, error);
    g_autoptr(cJSON) request = cJSON_CreateObject();
    cJSON_AddBoolToObject(request, "read_only", read_only);
    return connection ? client_call(connection->client, "POST", request, error, "/api/2.0/tokens/rotate")
                      : NULL;
}

static cJSON *look_up(const char *data, bool read_only, GError **error)
{
    g_autofree char *path =
        g_build_filename(data, token_file_name(read_only ? TOKEN_READ_ONLY : TOKEN_FULL), NULL);
    g_autofree char *token = NULL;
    if (!folder_check_exists(data, error) || !g_file_get_contents(path, &token, NULL, error))
        return NULL;
    cJSON *reply = cJSON_CreateObject();
    json_add_string(reply, "token", g_strstrip(token));
    return reply;
}

int command_token(int argc, char **argv)
{
    g_auto(Target) target = {0};
    gboolean read_only = false, rotates = false, as_json = false;
    const GOptionEntry options[] = {
        {"read-only", 0, 0, G_OPTION_ARG_NONE, &read_only, "The token that may only read and query"},
        {"rotate", 0, 0, G_OPTION_ARG_NONE, &rotates, "Replace it first; the old one stops working at once"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print JSON"},
        TARGET_OPTIONS(target),
        {0},
    };
    const Usage usage = {NULL, "Print one of the API's two tokens, or replace it while the daemon runs.",
                         "weir token --data data --read-only --rotate", options};
    if (!options_parse(&usage, argc, argv, NULL))
        return EXIT_MISUSE;
    g_autoptr(GError) error = NULL;
    if (!target_settle(&target, &error))
        return report_failure(error);
    if (target.url && !rotates)
        return report_misuse("a daemon does not tell its tokens: give --data, or --rotate for a new one");
    g_autoptr(cJSON) reply =
        rotates ? rotate(&target, read_only, &error) : look_up(target.data, read_only, &error);
    if (!reply)
        return report_failure(error);
    g_autofree char *json = json_print(reply);
    terminal_print(stdout, "%s\n", as_json ? json : json_string(reply, "token"));
    return EXIT_SUCCESS;
}
