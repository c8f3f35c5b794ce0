#include "api/arguments.h"
#include "api/routes.h"
#include "base/error.h"
#include "daemon/statement.h"

enum {
    WAIT_DEFAULT_MS = 10000,
    WAIT_MIN_MS = 5000,
    WAIT_MAX_MS = 50000,
    PARAMETERS_MAX = 1000,
    INLINE_BYTES_MAX = 25 << 20,
};

static Statement *statement_in_path(Request *request, GError **error)
{
    return statement_find(request->daemon, json_string(request->parameters, "statement_id"), error);
}

/* The API's ChunkInfo for every chunk. */
static cJSON *list_chunks(const Statement *statement, int64_t *total_rows)
{
    cJSON *chunks = cJSON_CreateArray();
    int64_t index = 0;
    *total_rows = 0;
    const cJSON *rows;
    cJSON_ArrayForEach (rows, json_get(statement->reply, "chunks")) {
        cJSON *chunk = json_append_object(chunks);
        json_add_int(chunk, "chunk_index", index++);
        json_add_int(chunk, "row_offset", *total_rows);
        json_add_int(chunk, "row_count", (int64_t)rows->valuedouble);
        *total_rows += (int64_t)rows->valuedouble;
    }
    return chunks;
}

static bool add_file(cJSON *object, const char *key, const Statement *statement, const char *name,
                     GError **error)
{
    g_autofree char *path = g_build_filename(statement->folder, name, NULL), *json = NULL;
    return g_file_get_contents(path, &json, NULL, error) && cJSON_AddRawToObject(object, key, json);
}

static cJSON *read_chunk(const Statement *statement, int index, GError **error)
{
    int64_t total_rows;
    g_autoptr(cJSON) chunks = list_chunks(statement, &total_rows);
    const cJSON *info = cJSON_GetArrayItem(chunks, index);
    if (!info) {
        fail(error, WEIR_ERROR_NOT_FOUND, "Chunk %d of statement '%s' was not found.", index, statement->id);
        return NULL;
    }
    g_autofree char *name = g_strdup_printf("%d.json", index);
    g_autoptr(cJSON) chunk = cJSON_Duplicate(info, true);
    if (!add_file(chunk, "data_array", statement, name, error))
        return NULL;
    if (info->next) {
        g_autofree char *link =
            g_strdup_printf(STATEMENTS_PATH "/%s/result/chunks/%d", statement->id, index + 1);
        json_add_int(chunk, "next_chunk_index", index + 1);
        json_add_string(chunk, "next_chunk_internal_link", link);
    }
    return g_steal_pointer(&chunk);
}

static bool add_manifest(cJSON *reply, const Statement *statement, GError **error)
{
    cJSON *manifest = cJSON_AddObjectToObject(reply, "manifest");
    json_add_string(manifest, "format", "JSON_ARRAY");
    cJSON *schema = cJSON_AddObjectToObject(manifest, "schema");
    json_add_int(schema, "column_count", json_int(statement->reply, "column_count"));
    int64_t total_rows;
    cJSON *chunks = list_chunks(statement, &total_rows);
    json_add_int(manifest, "total_row_count", total_rows);
    json_add_int(manifest, "total_chunk_count", cJSON_GetArraySize(chunks));
    cJSON_AddBoolToObject(manifest, "truncated", json_bool(statement->reply, "truncated"));
    cJSON_AddItemToObject(manifest, "chunks", chunks);
    return add_file(schema, "columns", statement, "columns.json", error);
}

static void add_status(cJSON *reply, const Statement *statement)
{
    static const char *const states[] = {
        [STATEMENT_PENDING] = "PENDING",     [STATEMENT_RUNNING] = "RUNNING",
        [STATEMENT_SUCCEEDED] = "SUCCEEDED", [STATEMENT_FAILED] = "FAILED",
        [STATEMENT_CANCELED] = "CANCELED",   [STATEMENT_CLOSED] = "CLOSED",
    };
    static const char *const codes[] = {
        [WEIR_ERROR_INVALID] = "BAD_REQUEST",
        [WEIR_ERROR_NOT_FOUND] = "NOT_FOUND",
        [WEIR_ERROR_CONFLICT] = "ABORTED",
        [WEIR_ERROR_DENIED] = "BAD_REQUEST",
        [WEIR_ERROR_DATA] = "BAD_REQUEST",
        [WEIR_ERROR_PASSING] = "IO_ERROR",
        [WEIR_ERROR_OUT_OF_MEMORY] = "RESOURCE_EXHAUSTED",
        [WEIR_ERROR_DAMAGED] = "IO_ERROR",
        [WEIR_ERROR_INTERNAL] = "INTERNAL_ERROR",
    };
    cJSON *status = cJSON_AddObjectToObject(reply, "status");
    json_add_string(status, "state", states[statement->state]);
    if (!statement->error)
        return;
    cJSON *error = cJSON_AddObjectToObject(status, "error");
    json_add_string(error, "error_code",
                    statement->has_timed_out ? "DEADLINE_EXCEEDED" : codes[error_code(statement->error)]);
    json_add_string(error, "message", statement->error->message);
}

static cJSON *show_statement(Request *request, GError **error)
{
    const Statement *statement = statement_in_path(request, error);
    if (!statement)
        return NULL;
    g_autoptr(cJSON) reply = cJSON_CreateObject();
    json_add_string(reply, "statement_id", statement->id);
    add_status(reply, statement);
    if (statement->state != STATEMENT_SUCCEEDED)
        return g_steal_pointer(&reply);
    return add_manifest(reply, statement, error) &&
                   cJSON_AddItemToObject(reply, "result", read_chunk(statement, 0, error))
               ? g_steal_pointer(&reply)
               : NULL;
}

static cJSON *cancel_and_show_statement(Request *request, GError **error)
{
    g_autoptr(cJSON) canceled = cancel_statement(request, error);
    return canceled ? show_statement(request, error) : NULL;
}

static bool check_request(cJSON *arguments, int64_t *wait_ms, GError **error)
{
    const Field fields[] = {
        {"statement", FIELD_STRING},
        {"warehouse_id", FIELD_STRING},
        {"catalog", FIELD_STRING},
        {"schema", FIELD_STRING},
        {"time_zone", FIELD_STRING},
        {"parameters", FIELD_LIST},
        {"row_limit", FIELD_INTEGER},
        {"byte_limit", FIELD_INTEGER},
        {"wait_timeout", FIELD_STRING},
        {"on_wait_timeout", FIELD_STRING, CHOICES("CONTINUE", "CANCEL")},
        {"disposition", FIELD_STRING, CHOICES("INLINE", "PAGED")},
        {"format", FIELD_STRING, CHOICES("JSON_ARRAY")},
        {0},
    };
    if (!arguments_check(arguments, fields, true, error) ||
        !arguments_duration(arguments, "wait_timeout", wait_ms, error))
        return false;
    if (!json_get(arguments, "statement"))
        return fail(error, WEIR_ERROR_INVALID, "'statement' is required.");
    if (json_int(arguments, "row_limit") < 0 || json_int(arguments, "byte_limit") < 0)
        return fail(error, WEIR_ERROR_INVALID, "'row_limit' and 'byte_limit' must not be negative.");
    if (*wait_ms == 0 && g_strcmp0(json_string(arguments, "on_wait_timeout"), "CANCEL") == 0)
        return fail(error, WEIR_ERROR_INVALID,
                    "'on_wait_timeout' can be CANCEL only with a 'wait_timeout' of 5s or more.");
    return *wait_ms == 0 || (*wait_ms >= WAIT_MIN_MS && *wait_ms <= WAIT_MAX_MS) ||
           fail(error, WEIR_ERROR_INVALID, "'wait_timeout' must be 0s, or from 5s to 50s.");
}

static bool read_parameters(const cJSON *parameters, cJSON *markers, GError **error)
{
    static const Field fields[] = {
        {"name", FIELD_STRING}, {"value", FIELD_STRING}, {"type", FIELD_STRING}, {0}};
    if (cJSON_GetArraySize(parameters) > PARAMETERS_MAX)
        return fail(error, WEIR_ERROR_INVALID, "A statement may have %d 'parameters'.", PARAMETERS_MAX);
    cJSON *parameter;
    cJSON_ArrayForEach (parameter, parameters) {
        const char *name = json_string(parameter, "name");
        if (!name)
            return fail(error, WEIR_ERROR_INVALID, "Each of 'parameters' needs a 'name'.");
        if (json_get(markers, name))
            return fail(error, WEIR_ERROR_INVALID, "The parameter '%s' is given twice.", name);
        if (!arguments_check(parameter, fields, true, error))
            return false;
        json_add_copy(markers, name, parameter);
    }
    return true;
}

static cJSON *make_query(cJSON *arguments, GError **error)
{
    g_autoptr(cJSON) query = cJSON_CreateObject();
    if (!read_parameters(json_get(arguments, "parameters"), cJSON_AddObjectToObject(query, "markers"), error))
        return NULL;
    const char *const *passed_on =
        CHOICES("statement", "catalog", "schema", "time_zone", "row_limit", "byte_limit");
    for (const char *const *name = passed_on; *name; name++)
        cJSON_AddItemToObject(query, *name, cJSON_DetachItemFromObjectCaseSensitive(arguments, *name));
    if (g_strcmp0(json_string(arguments, "disposition"), "PAGED") != 0) {
        json_add_int(query, "most_bytes", INLINE_BYTES_MAX);
        json_add_string(query, "remedy", "Set 'row_limit' or 'byte_limit', or the 'disposition' PAGED.");
    }
    return g_steal_pointer(&query);
}

cJSON *execute_statement(Request *request, GError **error)
{
    cJSON *arguments = request->arguments;
    int64_t wait_ms = WAIT_DEFAULT_MS;
    cJSON *query = check_request(arguments, &wait_ms, error) ? make_query(arguments, error) : NULL;
    const Statement *statement = query ? statement_start(request->daemon, query, error) : NULL;
    if (!statement)
        return NULL;
    json_add_string(request->parameters, "statement_id", statement->id);
    if (wait_ms == 0 || !statement->job)
        return show_statement(request, error);
    bool cancels = g_strcmp0(json_string(arguments, "on_wait_timeout"), "CANCEL") == 0;
    return request_wait(request, statement->id, wait_ms,
                        cancels ? cancel_and_show_statement : show_statement);
}

cJSON *get_statement(Request *request, GError **error)
{
    int64_t wait_ms = 0;
    const Statement *statement = statement_in_path(request, error);
    if (!statement || !arguments_duration(request->arguments, "wait", &wait_ms, error))
        return NULL;
    return wait_ms && statement->job ? request_wait(request, statement->id, wait_ms, show_statement)
                                     : show_statement(request, error);
}

static cJSON *act_on_statement(Request *request, void (*act)(Statement *statement), GError **error)
{
    Statement *statement = statement_in_path(request, error);
    if (!statement)
        return NULL;
    act(statement);
    return cJSON_CreateObject();
}

cJSON *cancel_statement(Request *request, GError **error)
{
    return act_on_statement(request, statement_cancel, error);
}

cJSON *delete_statement(Request *request, GError **error)
{
    return act_on_statement(request, statement_forget, error);
}

cJSON *get_result_chunk(Request *request, GError **error)
{
    const Statement *statement = statement_in_path(request, error);
    if (!statement)
        return NULL;
    guint64 index = 0;
    if (!g_ascii_string_to_unsigned(json_string(request->parameters, "chunk_index"), 10, 0, G_MAXINT, &index,
                                    NULL))
        fail(error, WEIR_ERROR_INVALID, "A chunk's index is a number, from 0.");
    else if (statement->state != STATEMENT_SUCCEEDED)
        fail(error, WEIR_ERROR_CONFLICT, "The statement '%s' has no result.", statement->id);
    else
        return read_chunk(statement, (int)index, error);
    return NULL;
}
