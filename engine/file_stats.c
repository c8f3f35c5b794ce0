#include "engine/file_stats.h"

#include "sql/print_duckdb.h"

#include <math.h>

enum { MAX_TEXT_BYTES = 64 };

static char *text_at(Arena *arena, duckdb_vector vector, idx_t row)
{
    duckdb_string_t *text = (duckdb_string_t *)duckdb_vector_get_data(vector) + row;
    int length = (int)duckdb_string_t_length(*text);
    /* Text with a NUL in it would be cut short, and no longer be a bound. */
    return memchr(duckdb_string_t_data(text), 0, length)
               ? NULL
               : arena_printf(arena, "%.*s", length, duckdb_string_t_data(text));
}

/* The place in a MAP vector's values that `key` has in the map at `row`; -1 if it has none. */
static int64_t map_find(Arena *arena, duckdb_vector map, idx_t row, const char *key)
{
    duckdb_list_entry entries = ((duckdb_list_entry *)duckdb_vector_get_data(map))[row];
    duckdb_vector keys = duckdb_struct_vector_get_child(duckdb_list_vector_get_child(map), 0);
    for (idx_t i = entries.offset; i < entries.offset + entries.length; i++)
        if (g_strcmp0(text_at(arena, keys, i), key) == 0)
            return (int64_t)i;
    return -1;
}

static duckdb_vector map_values(duckdb_vector map)
{
    return duckdb_struct_vector_get_child(duckdb_list_vector_get_child(map), 1);
}

static const char *statistic(Arena *arena, duckdb_vector columns, idx_t column, const char *name)
{
    int64_t place = map_find(arena, columns, column, name);
    return place < 0 ? NULL : text_at(arena, map_values(columns), place);
}

/* Years outside 1 to 9999 have spellings that Delta readers do not agree on. */
static bool is_plain_time(const char *text)
{
    return strspn(text, "0123456789") == strlen("YYYY") && !strstr(text, "BC");
}

static cJSON *bound_to_json(Arena *arena, const Type *type, const char *text)
{
    if (!text)
        return NULL;
    if (type_is_integer(type) || type->kind == TYPE_DECIMAL)
        return cJSON_CreateRaw(text[0] == '.'                 ? arena_printf(arena, "0%s", text)
                               : g_str_has_prefix(text, "-.") ? arena_printf(arena, "-0%s", text + 1)
                                                              : text);
    switch (type->kind) {
    case TYPE_DOUBLE:
        return isfinite(g_ascii_strtod(text, NULL)) ? cJSON_CreateRaw(text) : NULL;
    case TYPE_STRING:
        return strlen(text) <= MAX_TEXT_BYTES && g_utf8_validate(text, -1, NULL) ? cJSON_CreateString(text)
                                                                                 : NULL;
    case TYPE_DATE:
        return is_plain_time(text) ? cJSON_CreateString(text) : NULL;
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMP_NTZ: {
        char *iso = arena_printf(arena, "%.*s%s", (int)strcspn(text, "+"), text,
                                 type->kind == TYPE_TIMESTAMP ? "Z" : "");
        return is_plain_time(text) ? cJSON_CreateString(g_strdelimit(iso, " ", 'T')) : NULL;
    }
    default:
        return NULL;
    }
}

static void describe_column(Arena *arena, DuckCell statistics, const char *name, const Type *type,
                            cJSON *stats)
{
    g_autoptr(GString) quoted = g_string_new(NULL);
    print_duckdb_name(name, quoted);
    int64_t column = map_find(arena, statistics.vector, statistics.row, quoted->str);
    duckdb_vector columns = map_values(statistics.vector);
    const char *nulls =
        column < 0 || type->kind >= TYPE_ARRAY ? NULL : statistic(arena, columns, column, "null_count");
    if (!nulls)
        return;
    cJSON_AddRawToObject(json_get(stats, "nullCount"), name, nulls);
    /* Parquet's bounds leave NaN out, which Spark sorts above every number. */
    if (g_strcmp0(statistic(arena, columns, column, "has_nan"), "true") == 0)
        return;
    g_autoptr(cJSON) least = bound_to_json(arena, type, statistic(arena, columns, column, "min"));
    g_autoptr(cJSON) greatest = bound_to_json(arena, type, statistic(arena, columns, column, "max"));
    if (least && greatest) {
        json_add_copy(json_get(stats, "minValues"), name, least);
        json_add_copy(json_get(stats, "maxValues"), name, greatest);
    }
}

static cJSON *add_sections(cJSON *stats)
{
    cJSON_AddObjectToObject(stats, "minValues");
    cJSON_AddObjectToObject(stats, "maxValues");
    cJSON_AddObjectToObject(stats, "nullCount");
    return stats;
}

char *file_stats_describe(Arena *arena, DuckCell statistics, int64_t rows, const GPtrArray *names,
                          const GPtrArray *columns, guint count)
{
    g_autoptr(cJSON) stats = cJSON_CreateObject();
    json_add_int(stats, "numRecords", rows);
    add_sections(stats);
    for (guint i = 0; i < MIN(count, FILE_STATS_COLUMNS); i++)
        describe_column(arena, statistics, names->pdata[i], ((Column *)columns->pdata[i])->type, stats);
    if (count && count < names->len)
        describe_column(arena, statistics, names->pdata[count], ((Column *)columns->pdata[count])->type,
                        add_sections(cJSON_AddObjectToObject(stats, HIDDEN_STATS)));
    return arena_own(arena, json_print(stats), g_free);
}

/* As a double, since that is how JSON numbers are parsed. Rounding keeps order, so strict comparisons stay
 * true. */
static double bound_ordinal(const cJSON *bound, const Type *type)
{
    if (!cJSON_IsString(bound))
        return cJSON_GetNumberValue(bound);
    g_autofree char *text = g_strconcat(bound->valuestring, type->kind == TYPE_DATE ? "T00:00:00" : "", NULL);
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(text, utc);
    if (!time)
        return NAN;
    int64_t seconds = g_date_time_to_unix(time);
    int64_t ordinal = type->kind == TYPE_DATE
                          ? seconds / (G_TIME_SPAN_DAY / G_TIME_SPAN_SECOND)
                          : seconds * G_TIME_SPAN_SECOND + g_date_time_get_microsecond(time);
    return (double)ordinal;
}

double file_stats_overlap(const cJSON *stats, const char *name, const Type *type, Range range)
{
    if (!json_get(json_get(stats, "nullCount"), name))
        stats = json_get(stats, HIDDEN_STATS);
    double least = bound_ordinal(json_get(json_get(stats, "minValues"), name), type);
    double greatest = bound_ordinal(json_get(json_get(stats, "maxValues"), name), type);
    if (isnan(least) || isnan(greatest))
        return 0.5;
    /* GLib parses fractions of a second through a double, which may lose a microsecond. */
    double slack = type->kind == TYPE_TIMESTAMP || type->kind == TYPE_TIMESTAMP_NTZ ? 1000 : 0;
    double shared = MIN(greatest + slack, (double)range.high) - MAX(least - slack, (double)range.low);
    if (shared >= 0)
        return (shared + 1) / (greatest - least + 1);
    return range.with_nulls && json_int(json_get(stats, "nullCount"), name) ? 0 : -1;
}
