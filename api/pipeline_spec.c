#include "api/pipeline_spec.h"

#include "api/arguments.h"
#include "base/error.h"
#include "base/name_part.h"
#include "daemon/engine_choice.h"
#include "daemon/pipeline.h"

enum { NAME_LENGTH_MAX = 255, RETRIES_MAX = 1000000 };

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
    {"storage", FIELD_UNSUPPORTED},
    {"event_log", FIELD_UNSUPPORTED},
    {"notifications", FIELD_UNSUPPORTED},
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
    if (json_get(json_get(spec, "trigger"), "cron"))
        return fail(error, WEIR_ERROR_INVALID, "'trigger.cron' is not supported.");
    return check_default(spec, "catalog", "catalog", error) &&
           check_default(spec, "schema", "schema", error) && check_default(spec, "target", "schema", error) &&
           check_libraries(json_get(spec, "libraries"), error) &&
           pipeline_spec_check_configuration(json_get(spec, "configuration"), error);
}

cJSON *pipeline_spec_read(cJSON *arguments, GError **error)
{
    if (!check_spellings(arguments, error) || !arguments_check(arguments, request_fields, false, error) ||
        !arguments_check(arguments, spec_fields, false, error) || !check_settings(arguments, error))
        return NULL;
    cJSON *spec = cJSON_Duplicate(arguments, true);
    for (const Field *field = request_fields; field->name; field++)
        cJSON_DeleteItemFromObjectCaseSensitive(spec, field->name);
    return spec;
}
