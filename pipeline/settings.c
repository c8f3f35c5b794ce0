#include "pipeline/settings.h"

#include "base/error.h"
#include "pipeline/trigger.h"
#include "sql/session.h"

static const char *const own_keys[] = {"weir.indexAtRows", "weir.sliceRows", "weir.spark.minRows", NULL};

static bool check_entry(const cJSON *entry, GError **error)
{
    if (!cJSON_IsString(entry))
        return fail(error, WEIR_ERROR_INVALID, "configuration: the value of %s must be a string",
                    entry->string);
    if (g_str_has_prefix(entry->string, "weir.") && !g_strv_contains(own_keys, entry->string))
        return fail(error, WEIR_ERROR_INVALID,
                    "configuration: %s is none of Weir's settings, which are %s and %s", entry->string,
                    own_keys[0], own_keys[1]);
    if (session_check_setting(entry->string, entry->valuestring, error))
        return true;
    g_prefix_error(error, "configuration: ");
    return false;
}

static void read_configuration(Arena *arena, const cJSON *given, Settings *settings, cJSON *errors)
{
    cJSON *own = arena_own(arena, cJSON_CreateObject(), (GDestroyNotify)cJSON_Delete);
    settings->configuration = own;
    settings->parameters = cJSON_IsObject(given) ? given : own;
    if (given && !cJSON_IsObject(given) && !cJSON_IsNull(given))
        cJSON_AddItemToArray(errors, cJSON_CreateString("configuration must be an object of strings"));

    const cJSON *entry = NULL;
    cJSON_ArrayForEach (entry, settings->parameters) {
        g_autoptr(GError) error = NULL;
        if (!check_entry(entry, &error))
            cJSON_AddItemToArray(errors, cJSON_CreateString(error->message));
        else if (g_str_has_prefix(entry->string, "weir.") || g_str_equal(entry->string, TIME_ZONE_KEY) ||
                 g_str_equal(entry->string, TRIGGER_INTERVAL_KEY))
            json_add_string(own, entry->string, entry->valuestring);
    }
}

/* Clients send an empty string for a name that is not set. */
static const char *optional_name(const cJSON *spec, const char *key)
{
    const char *name = json_string(spec, key);
    return name && *name ? name : NULL;
}

static bool read_defaults(Arena *arena, const cJSON *spec, Defaults *defaults, GError **error)
{
    const char *schema = optional_name(spec, "schema"), *target = optional_name(spec, "target");
    if (schema && target)
        return fail(error, WEIR_ERROR_INVALID, "give the pipeline a schema or a target, not both");
    return defaults_init(arena, optional_name(spec, "catalog"), schema ? schema : target, defaults, error);
}

const Settings *settings_of_spec(Arena *arena, const cJSON *spec, cJSON *errors)
{
    Settings *settings = ARENA_NEW(arena, Settings);
    read_configuration(arena, json_get(spec, "configuration"), settings, errors);

    g_autoptr(GError) error = NULL;
    if (read_defaults(arena, spec, &settings->defaults, &error))
        return settings;
    cJSON_AddItemToArray(errors, cJSON_CreateString(error->message));
    return NULL;
}
