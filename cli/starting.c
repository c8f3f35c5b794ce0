#include "cli/starting.h"

#include "base/error.h"
#include "cli/interrupt.h"
#include "cli/terminal.h"

cJSON *starting_request(bool full_refresh, bool force, bool continuous)
{
    cJSON *request = cJSON_CreateObject();
    cJSON_AddBoolToObject(request, "full_refresh", full_refresh);
    cJSON_AddBoolToObject(request, "force", force);
    if (continuous)
        cJSON_AddTrueToObject(request, "continuous");
    json_add_string(request, "cause", "USER_ACTION");
    return request;
}

void starting_select(cJSON *request, const char *key, char **names)
{
    if (names)
        cJSON_AddItemToObject(request, key,
                              cJSON_CreateStringArray((const char *const *)names, (int)g_strv_length(names)));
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
static bool clear_the_way(const Connection *connection, Following earlier, const cJSON *active,
                          GError **error)
{
    const char *active_id = json_string(active, "update_id");
    /* On our own daemon it is an interrupted update, which the request has just resumed. */
    earlier.is_ours = connection->private_daemon != 0;
    g_autofree char *stop_route = g_strdup_printf(PIPELINES_ROUTE "/%s/stop", earlier.pipeline_id);
    if (json_bool(active, "continuous"))
        return earlier.is_ours ? client_send(connection->client, "POST", NULL, error, stop_route)
                               : fail(error, WEIR_ERROR_CONFLICT,
                                      "the pipeline runs continuously, as update %s. Stop that first, with "
                                      "`weir stop`; or follow it with --continuous alone",
                                      active_id);
    terminal_print(earlier.is_silent ? stderr : stdout, "%s update %s first\n",
                   earlier.is_ours ? "Resuming the interrupted" : "Waiting for the active", active_id);
    bool completed = false;
    return follow_update(&earlier, active_id, &completed, error);
}

static bool can_join(const Connection *connection, const cJSON *request, const cJSON *active)
{
    const cJSON *member;
    cJSON_ArrayForEach (member, request)
        if (g_str_has_suffix(member->string, "_selection"))
            return false;
    return json_bool(active, "continuous") && !connection->private_daemon &&
           !json_bool(request, "full_refresh") &&
           (json_bool(request, "continuous") || json_bool(json_get(active, "config"), "continuous"));
}

char *starting_in_turn(const Connection *connection, const cJSON *request, Following *following,
                       GError **error)
{
    const char *pipeline_id = following->pipeline_id;
    while (!interrupt_requested()) {
        g_autoptr(GError) refusal = NULL;
        g_autoptr(cJSON) started = client_call(connection->client, "POST", request, &refusal,
                                               PIPELINES_ROUTE "/%s/updates", pipeline_id);
        following->is_ours = started != NULL;
        if (started)
            return g_strdup(json_string(started, "update_id"));
        g_autofree char *active_id = active_update_in(refusal);
        if (!active_id) {
            g_propagate_error(error, g_steal_pointer(&refusal));
            return NULL;
        }
        g_autoptr(cJSON) reply = client_call(connection->client, "GET", NULL, error,
                                             PIPELINES_ROUTE "/%s/updates/%s", pipeline_id, active_id);
        if (can_join(connection, request, json_get(reply, "update")))
            return g_steal_pointer(&active_id);
        if (!reply || !clear_the_way(connection, *following, json_get(reply, "update"), error))
            return NULL;
    }
    fail(error, WEIR_ERROR_PASSING, "interrupted");
    return NULL;
}
