#include "api/pipeline_spec.h"

#include "api/arguments.h"
#include "base/error.h"
#include "base/name_part.h"
#include "daemon/destination.h"
#include "daemon/engine_choice.h"
#include "daemon/pipeline.h"
#include "daemon/schedule.h"
#include "daemon/webhooks.h"

enum { NAME_LENGTH_MAX = 255, RETRIES_MAX = 1000000, WEBHOOKS_MAX = 20 };

static const Field spec_fields[] = {
    {"id", FIELD_STRING},
    {"name", FIELD_STRING},
    {"libraries", FIELD_LIST},
    {"root_path", FIELD_STRING},
    {"catalog", FIELD_STRING},
    {"schema", FIELD_STRING},
    {"target", FIELD_STRING},
    {"configuration", FIELD_STRING_MAP},
    {"tags", FIELD_STRING_MAP},
    {"continuous", FIELD_BOOLEAN},
    {"development", FIELD_BOOLEAN},
    {"trigger", FIELD_OBJECT},
    {"notifications", FIELD_LIST},
    {"storage", FIELD_UNSUPPORTED},
    {"event_log", FIELD_UNSUPPORTED},
    {"filters", FIELD_UNSUPPORTED},
    {"restart_window", FIELD_UNSUPPORTED},
    {"ingestion_definition", FIELD_UNSUPPORTED},
    {"gateway_definition", FIELD_UNSUPPORTED},
    {0},
};

static const Field request_fields[] = {
    {"allow_duplicate_names", FIELD_BOOLEAN},
    {"dry_run", FIELD_BOOLEAN},
    {"explain", FIELD_BOOLEAN},
    {"expected_last_modified", FIELD_INTEGER},
    {"pipeline_id", FIELD_STRING},
    {"print_specs", FIELD_BOOLEAN},
    {"run_as", FIELD_OBJECT},
    {0},
};

/* Members that Weir does not know are kept, unless they look like a slip for one that it does. */
static bool check_spellings(const cJSON *arguments, GError **error)
{
    /* Databricks' own, which are near to `filters` and `development`. */
    const char *const *lookalikes = CHOICES("clusters", "deployment");
    const cJSON *member;
    cJSON_ArrayForEach (member, arguments) {
        const char *name = member->string;
        if (field_find(spec_fields, name) || field_find(request_fields, name) ||
            g_strv_contains(lookalikes, name))
            continue;
        if (!argument_check_spelling(name, spec_fields, error) ||
            !argument_check_spelling(name, request_fields, error))
            return false;
    }
    return true;
}

/* Clients send an empty string for a name that is not set. */
static bool check_default(const cJSON *spec, const char *key, const char *what, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    const char *name = json_string(spec, key);
    return !name || !*name || name_part_check(arena, what, name, error);
}

static bool check_retries(const cJSON *configuration, const char *key, GError **error)
{
    const char *retries = json_string(configuration, key);
    return !retries || g_ascii_string_to_unsigned(retries, 10, 0, RETRIES_MAX, NULL, NULL) ||
           fail(error, WEIR_ERROR_INVALID, "'%s' must be a number from 0 to %d, not '%s'.", key, RETRIES_MAX,
                retries);
}

bool pipeline_spec_check_configuration(const cJSON *configuration, GError **error)
{
    if (!engine_choice_check(configuration, error))
        return false;
    const char *drops = json_string(configuration, DROP_INACTIVE_KEY);
    if (drops && g_ascii_strcasecmp(drops, "true") != 0 && g_ascii_strcasecmp(drops, "false") != 0)
        return fail(error, WEIR_ERROR_INVALID, "'%s' must be true or false, not '%s'.", DROP_INACTIVE_KEY,
                    drops);
    return check_retries(configuration, RETRIES_KEY, error) &&
           check_retries(configuration, UPDATE_RETRIES_KEY, error);
}

static bool check_libraries(const cJSON *libraries, GError **error)
{
    const cJSON *library;
    cJSON_ArrayForEach (library, libraries) {
        const char *path = json_string(json_get(library, "file"), "path")
                               ?: json_string(json_get(library, "notebook"), "path")
                               ?: json_string(json_get(library, "glob"), "include");
        if (!path || !*path || library->child->next)
            return fail(
                error, WEIR_ERROR_INVALID,
                "Each of 'libraries' must be {\"file\": {\"path\": ...}}, {\"notebook\": {\"path\": ...}} "
                "or {\"glob\": {\"include\": ...}}.");
    }
    return true;
}

static bool check_settings(const cJSON *spec, GError **error)
{
    const char *name = json_string(spec, "name");
    if (name && (!*name || g_utf8_strlen(name, -1) > NAME_LENGTH_MAX))
        return fail(error, WEIR_ERROR_INVALID, "'name' must have from 1 to %d characters.", NAME_LENGTH_MAX);
    if (name && !g_regex_match_simple("[^\\s\\p{C}]", name, 0, 0))
        return fail(error, WEIR_ERROR_INVALID, "'name' must not be blank.");
    if (json_get(spec, "schema") && json_get(spec, "target"))
        return fail(error, WEIR_ERROR_INVALID, "Give either 'schema' or 'target', not both.");
    return check_default(spec, "catalog", "catalog", error) &&
           check_default(spec, "schema", "schema", error) && check_default(spec, "target", "schema", error) &&
           check_libraries(json_get(spec, "libraries"), error) &&
           pipeline_spec_check_configuration(json_get(spec, "configuration"), error);
}

static bool check_trigger(const cJSON *spec, GError **error)
{
    static const Field fields[] = {{"manual", FIELD_OBJECT}, {"interval", FIELD_STRING}, {0}};
    cJSON *trigger = json_get(spec, "trigger");
    int64_t interval_ms = 0;
    if (json_get(trigger, "cron"))
        return fail(error, WEIR_ERROR_INVALID,
                    "'trigger.cron' is not supported. Use 'trigger.interval', or a systemd timer.");
    return !trigger ||
           (arguments_check(trigger, fields, true, error) && schedule_read(spec, &interval_ms, error));
}

static bool check_notification(const DaemonOptions *options, cJSON *notification, GError **error)
{
    static const Field fields[] = {{"alerts", FIELD_STRING_LIST}, {"webhook_urls", FIELD_STRING_LIST}, {0}};
    if (cJSON_IsObject(notification) && !arguments_check(notification, fields, true, error))
        return false;
    const cJSON *alerts = json_get(notification, "alerts"), *urls = json_get(notification, "webhook_urls"),
                *item;
    if (!cJSON_GetArraySize(alerts) || !cJSON_GetArraySize(urls))
        return fail(error, WEIR_ERROR_INVALID, "Each of 'notifications' needs 'alerts' and 'webhook_urls'.");
    cJSON_ArrayForEach (item, alerts)
        if (!g_strv_contains(CHOICES(ALERT_SUCCESS, ALERT_FAILURE, ALERT_FATAL_FAILURE, ALERT_FLOW_FAILURE),
                             item->valuestring))
            return fail(error, WEIR_ERROR_INVALID,
                        "An alert is " ALERT_SUCCESS ", " ALERT_FAILURE ", " ALERT_FATAL_FAILURE
                        " or " ALERT_FLOW_FAILURE ", not '%s'.",
                        item->valuestring);
    /* A private daemon makes no calls, and does not know what the one that will make them allows. */
    cJSON_ArrayForEach (item, urls)
        if (!options->is_private && !destination_check(options->allowed_webhooks, item->valuestring, error))
            return false;
    return true;
}

static bool check_notifications(const DaemonOptions *options, const cJSON *spec, GError **error)
{
    int urls = 0;
    cJSON *notification;
    cJSON_ArrayForEach (notification, json_get(spec, "notifications")) {
        if ((urls += cJSON_GetArraySize(json_get(notification, "webhook_urls"))) > WEBHOOKS_MAX)
            return fail(error, WEIR_ERROR_INVALID, "A pipeline may have %d 'webhook_urls'.", WEBHOOKS_MAX);
        if (!check_notification(options, notification, error))
            return false;
    }
    return true;
}

cJSON *pipeline_spec_read(const Request *request, GError **error)
{
    cJSON *arguments = request->arguments;
    if (!check_spellings(arguments, error) || !arguments_check(arguments, request_fields, false, error) ||
        !arguments_check(arguments, spec_fields, false, error) || !check_settings(arguments, error) ||
        !check_trigger(arguments, error) || !check_notifications(&request->daemon->options, arguments, error))
        return NULL;
    cJSON *spec = cJSON_Duplicate(arguments, true);
    for (const Field *field = request_fields; field->name; field++)
        cJSON_DeleteItemFromObjectCaseSensitive(spec, field->name);
    return spec;
}

void pipeline_spec_hide_webhooks(cJSON *reply)
{
    cJSON *member;
    cJSON_ArrayForEach (member, json_get(reply, "webhook_urls"))
        (void)cJSON_SetValuestring(member, "hidden");
    cJSON_ArrayForEach (member, reply)
        pipeline_spec_hide_webhooks(member);
}
