#include "storage/metadata.h"

#include "base/error.h"

#define HOUR_MS INT64_C(3600000)
#define DAY_MS (24 * HOUR_MS)
#define VECTORS_PROPERTY "delta.enableDeletionVectors"

static const TableSettings defaults = {
    .log_retention_ms = 30 * DAY_MS,
    .file_retention_ms = 7 * DAY_MS,
    .checkpoint_interval = 100,
    .compact_at_files = 8,
    .vectors = VECTORS_IF_LARGE,
};

static int64_t unit_ms(const char *word)
{
    static const struct {
        const char *name;
        int64_t ms;
    } units[] = {{"millisecond", 1}, {"second", 1000}, {"minute", 60000},
                 {"hour", HOUR_MS},  {"day", DAY_MS},  {"week", 7 * DAY_MS}};
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        size_t length = strlen(units[i].name);
        if (strncmp(word, units[i].name, length) == 0 && (!word[length] || g_str_equal(word + length, "s")))
            return units[i].ms;
    }
    return 0;
}

/* "interval 1 week 2 days", with or without its first word. */
static bool parse_duration(const char *text, int64_t *duration_ms)
{
    enum { MAX_COUNT = 1000000000, MAX_WORDS = 12 };
    g_autofree char *lower = g_strstrip(g_ascii_strdown(text, -1));
    g_auto(GStrv) words = g_regex_split_simple("\\s+", lower, 0, 0);
    char **word = words + (g_strcmp0(words[0], "interval") == 0);
    if (!*word || g_strv_length(word) > MAX_WORDS)
        return false;
    int64_t total = 0;
    for (; *word; word += 2) {
        int64_t count = 0;
        if (!word[1] || !unit_ms(word[1]) || !g_ascii_string_to_signed(*word, 10, 0, MAX_COUNT, &count, NULL))
            return false;
        total += count * unit_ms(word[1]);
    }
    *duration_ms = total;
    return true;
}

typedef enum { PROPERTY_NOT_A_SETTING, PROPERTY_APPLIED, PROPERTY_UNREADABLE } PropertyUse;

static PropertyUse apply_property(const char *key, const char *value, TableSettings *settings, GError **error)
{
    const char *expected = "a duration such as 'interval 7 days'";
    bool read = false;
    if (g_ascii_strcasecmp(key, "delta.logRetentionDuration") == 0) {
        read = parse_duration(value, &settings->log_retention_ms);
    } else if (g_ascii_strcasecmp(key, "delta.deletedFileRetentionDuration") == 0) {
        read = parse_duration(value, &settings->file_retention_ms);
    } else if (g_ascii_strcasecmp(key, "delta.checkpointInterval") == 0) {
        expected = "a whole number above 0";
        read = g_ascii_string_to_signed(value, 10, 1, G_MAXINT, &settings->checkpoint_interval, NULL);
    } else if (g_ascii_strcasecmp(key, VECTORS_PROPERTY) == 0) {
        expected = "true or false";
        settings->vectors = g_ascii_strcasecmp(value, "true") == 0 ? VECTORS_ALWAYS : VECTORS_NEVER;
        read = settings->vectors == VECTORS_ALWAYS || g_ascii_strcasecmp(value, "false") == 0;
    } else if (g_ascii_strcasecmp(key, "weir.compactAtFiles") == 0) {
        expected = "a whole number above 1";
        read = g_ascii_string_to_signed(value, 10, 2, G_MAXINT, &settings->compact_at_files, NULL);
    } else {
        return PROPERTY_NOT_A_SETTING;
    }
    if (!read)
        fail(error, WEIR_ERROR_INVALID, "%s must be %s, not '%s'", key, expected, value);
    return read ? PROPERTY_APPLIED : PROPERTY_UNREADABLE;
}

TableSettings metadata_settings(const cJSON *metadata)
{
    TableSettings settings = defaults;
    const cJSON *property;
    cJSON_ArrayForEach (property, json_get(metadata, "properties"))
        (void)apply_property(property->string, property->valuestring, &settings, NULL);
    return settings;
}

bool metadata_check_property(const char *key, const char *value, GError **error)
{
    TableSettings settings = defaults;
    return apply_property(key, value, &settings, error) != PROPERTY_UNREADABLE;
}

cJSON *metadata_delta_protocol(const cJSON *metadata)
{
    cJSON *features = cJSON_CreateArray();
    if (json_bool(metadata, "deletion_vectors"))
        cJSON_AddItemToArray(features, cJSON_CreateString("deletionVectors"));
    if (json_bool(metadata, "timestamp_ntz"))
        cJSON_AddItemToArray(features, cJSON_CreateString("timestampNtz"));

    cJSON *protocol = cJSON_CreateObject();
    json_add_int(protocol, "minReaderVersion", features->child ? 3 : 1);
    json_add_int(protocol, "minWriterVersion", 7);
    json_add_copy(protocol, "readerFeatures", features->child ? features : NULL);
    /* No other program knows this feature, so none will write to the table or vacuum it. */
    cJSON_AddItemToArray(features, cJSON_CreateString("weirManaged"));
    cJSON_AddItemToObject(protocol, "writerFeatures", features);
    return protocol;
}

bool metadata_claims_property(const char *key, const char *value)
{
    TableSettings settings = defaults;
    return g_ascii_strncasecmp(key, "delta.", strlen("delta.")) != 0 ||
           apply_property(key, value, &settings, NULL) == PROPERTY_APPLIED;
}

static cJSON *claimed_properties(const cJSON *metadata)
{
    cJSON *claimed = cJSON_CreateObject();
    const cJSON *property;
    cJSON_ArrayForEach (property, json_get(metadata, "properties"))
        if (metadata_claims_property(property->string, property->valuestring))
            json_add_string(claimed, property->string, property->valuestring);
    if (metadata_settings(metadata).vectors != VECTORS_NEVER) {
        cJSON_DeleteItemFromObject(claimed, VECTORS_PROPERTY);
        json_add_string(claimed, VECTORS_PROPERTY, json_bool(metadata, "deletion_vectors") ? "true" : NULL);
    }
    return claimed;
}

cJSON *metadata_delta_description(const cJSON *metadata, const char *table_uuid)
{
    g_autofree char *schema = json_print(json_get(metadata, "schema"));
    cJSON *description = cJSON_CreateObject();
    json_add_string(description, "id", table_uuid);
    json_add_string(description, "description", json_string(metadata, "comment"));
    cJSON *format = cJSON_AddObjectToObject(description, "format");
    json_add_string(format, "provider", "parquet");
    cJSON_AddObjectToObject(format, "options");
    json_add_string(description, "schemaString", schema);
    cJSON_AddArrayToObject(description, "partitionColumns");
    cJSON_AddItemToObject(description, "configuration", claimed_properties(metadata));
    return description;
}
