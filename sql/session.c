#include "sql/session.h"

#include "base/error.h"
#include "sql/values/calendar.h"

/* Settings that change what SQL means, each with the one value that means what Weir does. */
static const char *const fixed_settings[][2] = {
    {"ansi.enabled", "true"},
    {"ansi.doubleQuotedIdentifiers", "false"},
    {"ansi.enforceReservedKeywords", "false"},
    {"ansi.relationPrecedence", "false"},
    {"caseSensitive", "false"},
    {"crossJoin.enabled", "true"},
    {"decimalOperations.allowPrecisionLoss", "true"},
    {"files.ignoreCorruptFiles", "false"},
    {"groupByAliases", "true"},
    {"groupByOrdinal", "true"},
    {"legacy.timeParserPolicy", "CORRECTED"},
    {"mapKeyDedupPolicy", "EXCEPTION"},
    {"orderByOrdinal", "true"},
    {"parser.escapedStringLiterals", "false"},
    {"parser.quotedRegexColumnNames", "false"},
    {"storeAssignmentPolicy", "ANSI"},
    {"timestampType", "TIMESTAMP_LTZ"},
};

/* Starts of the keys that only tune how Spark runs a query. */
static const char *const tuning_keys[] = {
    "adaptive.",
    "autoBroadcastJoinThreshold",
    "broadcastTimeout",
    "cbo.",
    "codegen.",
    "debug.",
    "execution.arrow.",
    "files.maxPartition",
    "files.maxRecordsPerFile",
    "files.minPartitionNum",
    "files.openCostInBytes",
    "inMemoryColumnarStorage.",
    "join.preferSortMergeJoin",
    "optimizer.dynamicPartitionPruning.",
    "optimizer.runtime",
    "parquet.enableVectorizedReader",
    "parquet.filterPushdown",
    "shuffle.partitions",
    "statistics.",
    "streaming.stateStore.",
    "ui.",
};

static bool check_time_zone(const char *name, GError **error)
{
    return zone_find(text_of(name)) ||
           fail(error, WEIR_ERROR_INVALID,
                TIME_ZONE_KEY ": there is no time zone '%s'; write a region such as Europe/Paris, or "
                              "an offset such as +02:00",
                name);
}

bool session_check_setting(const char *key, const char *value, GError **error)
{
    static const char prefix[] = "spark.sql.";
    if (!g_str_has_prefix(key, prefix))
        return true;
    if (g_str_equal(key, TIME_ZONE_KEY))
        return check_time_zone(value, error);
    for (size_t i = 0; i < G_N_ELEMENTS(tuning_keys); i++)
        if (g_str_has_prefix(key + strlen(prefix), tuning_keys[i]))
            return true;
    for (size_t i = 0; i < G_N_ELEMENTS(fixed_settings); i++)
        if (g_str_equal(key + strlen(prefix), fixed_settings[i][0]))
            return g_ascii_strcasecmp(value, fixed_settings[i][1]) == 0 ||
                   fail(error, WEIR_ERROR_INVALID, "%s = %s is not supported, only %s", key, value,
                        fixed_settings[i][1]);
    return fail(error, WEIR_ERROR_INVALID, "%s is not supported, and may change what SQL means", key);
}

void session_set_time_zone(Tree *tree, const char *name)
{
    static const char *const names_of_utc[] = {"UTC", "Etc/UTC", "GMT", "Etc/GMT", "Z", "+00:00", NULL};
    tree->time_zone_name = arena_strdup(tree->arena, name);
    tree->time_zone = name && !g_strv_contains(names_of_utc, name) ? tree->time_zone_name : NULL;
}

GTimeZone *session_zone(const Tree *tree)
{
    return tree->time_zone ? zone_find(text_of(tree->time_zone)) : NULL;
}
