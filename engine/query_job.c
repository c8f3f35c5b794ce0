#include "engine/jobs.h"

#include "base/error.h"
#include "engine/catalog_rows.h"
#include "engine/event_log.h"
#include "engine/run.h"
#include "engine/store.h"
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

/* A result as it is being written. */
typedef struct {
    Job *job;
    GString *chunk;
    int64_t chunk_rows;
    int64_t file_bytes;
} Result;

static bool write_file(Result *result, const char *name, const char *text, GError **error)
{
    g_autofree char *path = g_build_filename(json_string(result->job->request, "folder"), name, NULL);
    result->file_bytes += (int64_t)strlen(text);
    return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, error);
}

static bool write_columns(Result *result, const Rel *query, GError **error)
{
    g_autoptr(cJSON) columns = cJSON_CreateArray();
    FOR_EACH (Column, column, query->columns) {
        cJSON *item = json_append_object(columns);
        json_add_string(item, "name", column->name);
        json_add_int(item, "position", column_index);
        json_add_string(item, "type_text", type_name(result->job->arena, column->type));
        json_add_string(item, "type_name", api_type_name(column->type));
        if (column->type->kind == TYPE_DECIMAL) {
            json_add_int(item, "type_precision", column->type->precision);
            json_add_int(item, "type_scale", column->type->scale);
        }
    }
    g_autofree char *text = json_print(columns);
    json_add_int(result->job->reply, "column_count", query->columns->len);
    return write_file(result, "columns.json", text, error);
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

static bool write_chunk(Result *result, GError **error)
{
    cJSON *chunks = json_get(result->job->reply, "chunks");
    g_autofree char *name = g_strdup_printf("%d.json", cJSON_GetArraySize(chunks));
    bool written =
        write_file(result, name, g_string_append(result->chunk, result->chunk_rows ? "]" : "[]")->str, error);
    cJSON_AddItemToArray(chunks, cJSON_CreateNumber((double)result->chunk_rows));
    g_string_truncate(result->chunk, 0);
    result->chunk_rows = 0;
    return written;
}

static int64_t limit_named(const Job *job, const char *name)
{
    return json_get(job->request, name) ? json_int(job->request, name) : INT64_MAX;
}

static bool write_rows(Result *result, DuckRows *rows, GError **error)
{
    Job *job = result->job;
    int64_t rows_left = limit_named(job, "row_limit"), byte_limit = limit_named(job, "byte_limit");
    int64_t most_bytes = limit_named(job, "most_bytes"), bytes = 0;
    bool is_truncated = false;
    cJSON_AddArrayToObject(job->reply, "chunks");
    while (duck_rows_next(rows)) {
        g_autofree char *row = duck_rows_text(rows, 0);
        bytes += (int64_t)strlen(row) + 1;
        if ((is_truncated = rows_left-- == 0 || bytes > byte_limit))
            break;
        if (bytes > most_bytes)
            return fail(error, WEIR_ERROR_INVALID, "The result is larger than %" G_GINT64_FORMAT " bytes. %s",
                        most_bytes, json_string(job->request, "remedy"));
        if (result->chunk->len >= CHUNK_BYTES && !write_chunk(result, error))
            return false;
        g_string_append(g_string_append_c(result->chunk, result->chunk_rows++ ? ',' : '['), row);
    }
    cJSON_AddBoolToObject(job->reply, "truncated", is_truncated);
    return duck_rows_finish(rows, error) && write_chunk(result, error);
}

static Rel *load(Job *job, GError **error)
{
    const cJSON *request = job->request;
    const char *zone = json_string(request, "time_zone");
    Defaults defaults;
    if ((zone && !session_check_setting(TIME_ZONE_KEY, zone, error)) ||
        !defaults_init(job->arena, json_string(request, "catalog"), json_string(request, "schema"), &defaults,
                       error))
        return NULL;
    session_set_time_zone(job->tree, zone);
    Surroundings surroundings = store_surroundings(job);
    surroundings.find_event_log = event_log_find;
    Lookup *lookup = lookup_new(job->tree, datasets_new(job->arena, defaults, NULL), &surroundings, false);
    const Source *source =
        source_of_query(job->arena, json_string(request, "statement"), json_get(request, "markers"), error);
    Inquiry inquiry;
    return source && parse_inquiry(job->tree, source, &inquiry, error)
               ? catalog_rows_for(job, lookup, &defaults, &inquiry, error)
               : NULL;
}

static bool answer(Job *job, GError **error)
{
    Rel *query = load(job, error);
    g_autoptr(GString) chunk = g_string_new(NULL);
    Result result = {job, chunk};
    if (!query || !write_columns(&result, query, error))
        return false;
    g_autoptr(DuckRows) rows = start_rows(job, query, error);
    if (!rows || !write_rows(&result, rows, error)) {
        run_explain(job, error);
        return false;
    }
    json_add_int(job->reply, "bytes", result.file_bytes);
    job_conclude(job, false, 1);
    return true;
}

bool query_job(Job *job, GError **error)
{
    /* People expect a plain SELECT to list rows as they were stored. Flows are faster without that. */
    g_autoptr(GString) before = g_string_new("SET preserve_insertion_order = true;");
    g_autoptr(GString) after = g_string_new("SET preserve_insertion_order = false;");
    if (json_get(job->request, "spill_bytes")) {
        g_string_append_printf(before, "SET max_temp_directory_size = '%" G_GINT64_FORMAT "B';",
                               json_int(job->request, "spill_bytes"));
        g_string_append(after, "RESET max_temp_directory_size;");
    }
    bool is_answered = duck_run(job->session->duck, before->str, error) && answer(job, error);
    return duck_run(job->session->duck, after->str, is_answered ? error : NULL) && is_answered;
}
