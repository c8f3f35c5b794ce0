#include "pipeline/settings.h"

#include "base/error.h"

/* Spark's settings that change what SQL means, with the values that mean what Weir does. */
static const struct {
    const char *key;
    const char *values[6];
} fixed_settings[] = {
    {"spark.sql.session.timeZone", {"UTC", "Etc/UTC", "GMT", "Z", "+00:00"}},
    {"spark.sql.ansi.enabled", {"true"}},
    {"spark.sql.caseSensitive", {"false"}},
    {"spark.sql.storeAssignmentPolicy", {"ANSI"}},
    {"spark.sql.timestampType", {"TIMESTAMP_LTZ"}},
};

/* Starts of the keys that only tune how Spark runs a query. */
static const char *const tuning_keys[] = {
    "spark.sql.adaptive.",
    "spark.sql.autoBroadcastJoinThreshold",
    "spark.sql.broadcastTimeout",
    "spark.sql.cbo.",
    "spark.sql.codegen.",
    "spark.sql.execution.arrow.",
    "spark.sql.files.maxPartitionBytes",
    "spark.sql.files.maxRecordsPerFile",
    "spark.sql.files.openCostInBytes",
    "spark.sql.inMemoryColumnarStorage.",
    "spark.sql.join.preferSortMergeJoin",
    "spark.sql.shuffle.partitions",
    "spark.sql.streaming.stateStore.",
};

static bool check_spark_setting(const char *key, const char *value, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(tuning_keys); i++)
        if (g_str_has_prefix(key, tuning_keys[i]))
            return true;
    for (size_t i = 0; i < G_N_ELEMENTS(fixed_settings); i++) {
        if (!g_str_equal(key, fixed_settings[i].key))
            continue;
        for (const char *const *supported = fixed_settings[i].values; *supported; supported++)
            if (g_ascii_strcasecmp(value, *supported) == 0)
                return true;
        return fail(error, WEIR_ERROR_INVALID, "configuration: %s = %s is not supported, only %s", key, value,
                    fixed_settings[i].values[0]);
    }
    return fail(error, WEIR_ERROR_INVALID,
                "configuration: %s is not supported, and may change what SQL means", key);
}

static bool check_entry(const cJSON *entry, GError **error)
{
    if (!cJSON_IsString(entry))
        return fail(error, WEIR_ERROR_INVALID, "configuration: the value of %s must be a string",
                    entry->string);
    return !g_str_has_prefix(entry->string, "spark.sql.") ||
           check_spark_setting(entry->string, entry->valuestring, error);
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
        else if (g_str_has_prefix(entry->string, "weir."))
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

const Settings *settings_read(Arena *arena, const cJSON *spec, cJSON *errors)
{
    Settings *settings = ARENA_NEW(arena, Settings);
    if (json_bool(spec, "continuous"))
        cJSON_AddItemToArray(errors, cJSON_CreateString("continuous pipelines are not supported: leave out "
                                                        "`continuous`, and start updates as data arrives"));
    read_configuration(arena, json_get(spec, "configuration"), settings, errors);

    g_autoptr(GError) error = NULL;
    if (read_defaults(arena, spec, &settings->defaults, &error))
        return settings;
    cJSON_AddItemToArray(errors, cJSON_CreateString(error->message));
    return NULL;
}
