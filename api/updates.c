#include "storage/updates.h"

#include "api/paging.h"
#include "api/pipeline_spec.h"
#include "api/routes.h"
#include "base/error.h"
#include "daemon/engine_choice.h"
#include "daemon/pipeline.h"
#include "daemon/update.h"

enum { PAGE_SIZE_MAX = 100 };

bool settle_update_request(cJSON *arguments, GError **error)
{
    const Field fields[] = {
        {"full_refresh", FIELD_BOOLEAN},
        {"validate_only", FIELD_BOOLEAN},
        {"force", FIELD_BOOLEAN},
        {"continuous", FIELD_BOOLEAN},
        {"refresh_selection", FIELD_STRING_LIST},
        {"full_refresh_selection", FIELD_STRING_LIST},
        {"reset_checkpoint_selection", FIELD_STRING_LIST},
        {"parameters", FIELD_STRING_MAP},
        {ENGINE_KEY, FIELD_STRING, CHOICES(ENGINE_NAMES)},
        {"cause", FIELD_STRING,
         CHOICES("API_CALL", "USER_ACTION", "JOB_TASK", "RETRY_ON_FAILURE", "SCHEMA_CHANGE",
                 "SERVICE_UPGRADE", "INFRASTRUCTURE_MAINTENANCE")},
        {0},
    };
    if (!arguments_check(arguments, fields, true, error) ||
        !pipeline_spec_check_configuration(json_get(arguments, "parameters"), error))
        return false;
    if (json_bool(arguments, "full_refresh") &&
        (cJSON_GetArraySize(json_get(arguments, "refresh_selection")) ||
         cJSON_GetArraySize(json_get(arguments, "full_refresh_selection"))))
        return fail(
            error, WEIR_ERROR_INVALID,
            "'full_refresh' rebuilds every table. To rebuild some, give only 'full_refresh_selection'.");
    if (!json_get(arguments, "cause"))
        json_add_string(arguments, "cause", "API_CALL");
    if (!json_get(arguments, "full_refresh"))
        cJSON_AddFalseToObject(arguments, "full_refresh");
    if (!json_get(arguments, "validate_only"))
        cJSON_AddFalseToObject(arguments, "validate_only");
    return true;
}

cJSON *start_update(Request *request, GError **error)
{
    g_autoptr(cJSON) pipeline = find_pipeline(request, error);
    if (!pipeline || !settle_update_request(request->arguments, error))
        return NULL;
    g_autofree char *id =
        update_start(request->daemon, pipeline, request->arguments, request->idempotency_key, error);
    cJSON *reply = id ? cJSON_CreateObject() : NULL;
    json_add_string(reply, "update_id", id);
    return reply;
}

cJSON *stop_pipeline(Request *request, GError **error)
{
    g_autoptr(cJSON) pipeline = find_pipeline(request, error);
    return pipeline && pipeline_stop(request->daemon, pipeline, error) ? cJSON_CreateObject() : NULL;
}

static cJSON *find_update(Db *db, const char *pipeline_id, const char *id, GError **error)
{
    db_begin(db);
    g_autoptr(cJSON) update = updates_find(db, pipeline_id, id);
    if (!db_end(db, error))
        return NULL;
    if (!update)
        fail(error, WEIR_ERROR_NOT_FOUND, "The update '%s' of pipeline '%s' was not found.", id, pipeline_id);
    return g_steal_pointer(&update);
}

static cJSON *update_in_path(Request *request, GError **error)
{
    g_autoptr(cJSON) pipeline = find_pipeline(request, error);
    if (!pipeline)
        return NULL;
    /* Its name may change while the request waits. */
    const char *pipeline_id = json_string(pipeline, "pipeline_id");
    cJSON_ReplaceItemInObjectCaseSensitive(request->parameters, "pipeline_id",
                                           cJSON_CreateString(pipeline_id));
    return find_update(request->daemon->db, pipeline_id, json_string(request->parameters, "update_id"),
                       error);
}

static cJSON *show_update(Request *request, GError **error)
{
    Daemon *daemon = request->daemon;
    cJSON *update = update_in_path(request, error);
    if (!update)
        return NULL;
    g_autoptr(cJSON) reply = cJSON_CreateObject();
    cJSON_AddItemToObject(reply, "update", update);
    /* Nobody reads a private daemon's log: its command would wait for ever without knowing why. */
    if (daemon->options.is_private && daemon->outage && !json_get(update, "end_time")) {
        g_propagate_error(error, g_error_copy(daemon->outage));
        return NULL;
    }
    db_begin(daemon->db);
    update_describe(daemon, update);
    cJSON_DeleteItemFromObjectCaseSensitive(update, "key");
    return db_end(daemon->db, error) ? g_steal_pointer(&reply) : NULL;
}

cJSON *get_update(Request *request, GError **error)
{
    int64_t wait_ms = 0;
    if (!arguments_duration(request->arguments, "wait", &wait_ms, error))
        return NULL;
    g_autoptr(cJSON) update = wait_ms ? update_in_path(request, NULL) : NULL;
    if (update && !json_get(update, "end_time"))
        return request_wait(request, json_string(update, "update_id"), wait_ms, show_update);
    return show_update(request, error);
}

typedef struct {
    Daemon *daemon;
    const char *pipeline_id;
    int64_t newest;
} UpdateSearch;

static cJSON *fetch_updates(void *context, const ListPart *range)
{
    const UpdateSearch *search = context;
    cJSON *updates = updates_list(search->daemon->db, search->pipeline_id, search->newest, range), *update;
    cJSON_ArrayForEach (update, updates)
        update_describe(search->daemon, update);
    return updates;
}

cJSON *list_updates(Request *request, GError **error)
{
    static const Field fields[] = {{"until_update_id", FIELD_STRING}, {0}};
    Db *db = request->daemon->db;
    g_auto(Page) page = {0};
    g_autoptr(cJSON) pipeline = find_pipeline(request, error);
    if (!pipeline || !page_begin(&page, request->arguments, fields, PAGE_SIZE_MAX, error))
        return NULL;
    const char *pipeline_id = json_string(pipeline, "pipeline_id");
    const char *until_id = json_string(page.choice, "until_update_id");
    g_autoptr(cJSON) until = until_id ? find_update(db, pipeline_id, until_id, error) : NULL;
    if (until_id && !until)
        return NULL;

    db_begin(db);
    UpdateSearch search = {request->daemon, pipeline_id,
                           until ? json_int(json_get(until, "key"), "number") : G_MAXINT64};
    cJSON *updates = page_fill(&page, fetch_updates, &search);
    g_autoptr(cJSON) reply = page_reply(&page, "updates", updates);
    return db_end(db, error) ? g_steal_pointer(&reply) : NULL;
}
