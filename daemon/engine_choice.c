#include "daemon/engine_choice.h"

#include "base/error.h"

#define ROWS_KEY "weir.spark.minRows"

enum { DEFAULT_SPARK_ROWS = 300 * 1000 * 1000 };

bool engine_choice_check(const cJSON *configuration, GError **error)
{
    const char *engine = json_string(configuration, ENGINE_KEY), *rows = json_string(configuration, ROWS_KEY);
    if (engine && !g_strv_contains((const char *const[]){ENGINE_NAMES, NULL}, engine))
        return fail(error, WEIR_ERROR_INVALID, "'%s' must be embedded, spark or auto, not '%s'.", ENGINE_KEY,
                    engine);
    return !rows || g_ascii_string_to_unsigned(rows, 10, 0, INT64_MAX, NULL, NULL) ||
           fail(error, WEIR_ERROR_INVALID, "'%s' must be a number of rows, not '%s'.", ROWS_KEY, rows);
}

static const cJSON *configuration_of(const cJSON *record)
{
    return json_get(json_get(record, "config"), "configuration");
}

static const char *setting(const cJSON *record, const char *key)
{
    return json_string(json_get(record, "parameters"), key) ?: json_string(configuration_of(record), key);
}

int64_t engine_choice_spark_rows(const cJSON *record)
{
    const char *engine = json_string(record, ENGINE_KEY) ?: setting(record, ENGINE_KEY);
    const char *rows = setting(record, ROWS_KEY);
    if (g_strcmp0(engine, "auto") == 0)
        return rows ? g_ascii_strtoll(rows, NULL, 10) : DEFAULT_SPARK_ROWS;
    return g_strcmp0(engine, "spark") == 0 ? -1 : INT64_MAX;
}

cJSON *engine_choice_spark_settings(const cJSON *record)
{
    cJSON *settings = cJSON_CreateObject();
    const cJSON *layers[] = {json_get(record, "parameters"), configuration_of(record)};
    for (size_t i = 0; i < G_N_ELEMENTS(layers); i++) {
        const cJSON *entry;
        cJSON_ArrayForEach (entry, layers[i])
            if (g_str_has_prefix(entry->string, "spark.") && !json_get(settings, entry->string))
                json_add_copy(settings, entry->string, entry);
    }
    return settings;
}
