#include "engine/jobs.h"

#include "base/error.h"
#include "engine/run.h"
#include "plan/shape.h"
#include "sql/session.h"

enum { CHUNK_BYTES = 4 * 1024 * 1024 };

static const char *api_type_name(const Type *type)
{
    static const char *const names[] = {
        [TYPE_NULL] = "NULL",
        [TYPE_BOOLEAN] = "BOOLEAN",
        [TYPE_TINYINT] = "BYTE",
        [TYPE_SMALLINT] = "SHORT",
        [TYPE_INT] = "INT",
        [TYPE_BIGINT] = "LONG",
        [TYPE_FLOAT] = "FLOAT",
        [TYPE_DOUBLE] = "DOUBLE",
        [TYPE_DECIMAL] = "DECIMAL",
        [TYPE_STRING] = "STRING",
        [TYPE_BINARY] = "BINARY",
        [TYPE_DATE] = "DATE",
        [TYPE_TIMESTAMP] = "TIMESTAMP",
        [TYPE_TIMESTAMP_NTZ] = "TIMESTAMP",
        [TYPE_YEAR_MONTH_INTERVAL] = "INTERVAL",
        [TYPE_DAY_TIME_INTERVAL] = "INTERVAL",
        [TYPE_ARRAY] = "ARRAY",
        [TYPE_MAP] = "MAP",
        [TYPE_STRUCT] = "STRUCT",
    };
    return names[type->kind];
}

static void describe_columns(Job *job, const Rel *query)
{
    cJSON *columns = cJSON_AddArrayToObject(job->reply, "columns");
    FOR_EACH (Column, column, query->columns) {
        cJSON *item = json_append_object(columns);
        json_add_string(item, "name", column->name);
        json_add_string(item, "type_text", type_name(job->arena, column->type));
        json_add_string(item, "type_name", api_type_name(column->type));
    }
}

/* Each row as a JSON array, made by DuckDB, which also escapes the NULs that cJSON could not hold. */
static DuckRows *start_rows(Job *job, Rel *query, GError **error)
{
    const Rel *texts = rel_as_text(job->tree, query);
    g_autoptr(GString) select = g_string_new("SELECT CAST(to_json([");
    FOR_EACH (Column, column, texts->columns)
        g_string_append_printf(select, "%sc%d", column_index ? ", " : "", column->id);
    g_string_append(select, "]) AS VARCHAR) FROM (");
    const char *sql = run_print(job, select->str, texts, ")", error);
    return sql ? duck_stream(job->session->duck, sql, error) : NULL;
}

static bool write_chunk(Job *job, GString *rows, int64_t *row_count, GError **error)
{
    cJSON *chunks = json_get(job->reply, "chunks");
    g_autofree char *path =
        g_strdup_printf("%s/%d.json", json_string(job->request, "folder"), cJSON_GetArraySize(chunks));
    g_string_append(rows, *row_count ? "]" : "[]");
    bool written =
        g_file_set_contents_full(path, rows->str, (gssize)rows->len, G_FILE_SET_CONTENTS_NONE, 0600, error);
    cJSON_AddItemToArray(chunks, cJSON_CreateNumber((double)*row_count));
    g_string_truncate(rows, 0);
    *row_count = 0;
    return written;
}

static bool write_rows(Job *job, Rel *query, GError **error)
{
    g_autoptr(DuckRows) rows = start_rows(job, query, error);
    if (!rows)
        return false;
    cJSON_AddArrayToObject(job->reply, "chunks");
    int64_t rows_left = json_get(job->request, "row_limit") ? json_int(job->request, "row_limit") : INT64_MAX;
    g_autoptr(GString) chunk = g_string_new(NULL);
    int64_t chunk_rows = 0;
    while (duck_rows_next(rows) && rows_left-- > 0) {
        if (chunk->len >= CHUNK_BYTES && !write_chunk(job, chunk, &chunk_rows, error))
            return false;
        g_autofree char *row = duck_rows_text(rows, 0);
        g_string_append_c(chunk, chunk_rows++ ? ',' : '[');
        g_string_append(chunk, row);
    }
    cJSON_AddBoolToObject(job->reply, "truncated", rows_left < 0);
    return duck_rows_finish(rows, error) && write_chunk(job, chunk, &chunk_rows, error);
}

bool query_job(Job *job, GError **error)
{
    const char *zone = json_string(job->request, "time_zone");
    if (zone && !session_check_setting(TIME_ZONE_KEY, zone, error))
        return false;
    session_set_time_zone(job->tree, zone);
    Surroundings surroundings = store_surroundings(job);
    Rel *query =
        query_load(job->tree, json_string(job->request, "statement"), json_string(job->request, "catalog"),
                   json_string(job->request, "schema"), &surroundings, error);
    /* People expect a plain SELECT to list rows as they were stored. Flows are faster without that. */
    if (!query || !duck_run(job->session->duck, "SET preserve_insertion_order = true", error))
        return false;
    describe_columns(job, query);
    job_conclude(job, false, 1);
    bool written = write_rows(job, query, error);
    if (!written)
        run_explain(job, error);
    return duck_run(job->session->duck, "SET preserve_insertion_order = false", written ? error : NULL) &&
           written;
}
