#include "cli/call.h"

#include "cli/commands.h"
#include "cli/interrupt.h"

bool call_parse(Call *call, const Usage *usage, int argc, char **argv, guint least, guint most)
{
    if (!options_parse_list(usage, argc, argv, least, most, &call->operands))
        return false;
    if (!call->operands || !g_strv_contains((const char *const *)call->operands, ""))
        return true;
    report_misuse("an argument is empty");
    return false;
}

bool call_needs_folder(Call *call)
{
    char **data = &call->target.data;
    if (!*data)
        *data = g_strdup(g_getenv("WEIR_DATA"));
    if (*data && **data)
        return true;
    report_misuse("--data is missing");
    return false;
}

bool call_connect(Call *call, GError **error)
{
    interrupt_catch();
    if (!(call->connection = connection_to(&call->target, error)))
        return false;
    call->client = call->connection->client;
    g_autofree char *pipeline = call->operands ? g_uri_escape_string(call->operands[0], NULL, false) : NULL;
    call->route = pipeline ? g_strconcat(PIPELINES_ROUTE "/", pipeline, NULL) : NULL;
    return true;
}

void call_clear(Call *call)
{
    connection_close(call->connection);
    target_clear(&call->target);
    g_strfreev(call->operands);
    g_free(call->route);
}

int call_run(Call *call, bool (*act)(const Call *call, GError **error))
{
    g_autoptr(GError) error = NULL;
    return call_connect(call, &error) && act(call, &error) ? EXIT_SUCCESS : report_failure(error);
}

char *call_table_route(const Call *call, const char *table)
{
    g_autofree char *name = g_uri_escape_string(table, NULL, false);
    return g_strconcat(call->route, "/tables/", name, NULL);
}

bool call_find_update(const Call *call, const char *id, cJSON **update, GError **error)
{
    g_autofree char *escaped = id ? g_uri_escape_string(id, NULL, false) : NULL;
    g_autoptr(cJSON) reply =
        id ? client_call(call->client, "GET", NULL, error, "%s/updates/%s", call->route, escaped)
           : client_call(call->client, "GET", NULL, error, "%s/updates?max_results=1", call->route);
    *update = cJSON_Duplicate(
        id ? json_get(reply, "update") : cJSON_GetArrayItem(json_get(reply, "updates"), 0), true);
    return reply != NULL;
}
