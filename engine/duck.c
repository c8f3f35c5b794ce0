#define G_LOG_DOMAIN "duckdb"
#include "engine/duck.h"

#include "base/error.h"
#include "engine/functions/functions.h"
#include "sql/print_duckdb.h"

struct Duck {
    duckdb_database database;
    duckdb_connection connection;
    int most_threads, threads;
    int small_statements; /* in a row */
};

struct DuckRows {
    duckdb_result result;
    duckdb_data_chunk chunk;
    idx_t row, chunk_rows;
};

static duckdb_config make_config(const DuckOptions *options)
{
    duckdb_config config = NULL;
    duckdb_create_config(&config);
    duckdb_set_config(config, "autoinstall_known_extensions", "false");
    duckdb_set_config(config, "autoload_known_extensions", "false");
    /* For local files, handing each read and write to another thread costs more than doing it. */
    duckdb_set_config(config, "async_threads", "0");
    duckdb_set_config(config, "temp_directory", options->spill_folder ? options->spill_folder : "");
    if (options->memory_bytes) {
        g_autofree char *limit = g_strdup_printf("%" G_GINT64_FORMAT "B", options->memory_bytes);
        duckdb_set_config(config, "memory_limit", limit);
    }
    if (options->threads) {
        g_autofree char *threads = g_strdup_printf("%d", options->threads);
        duckdb_set_config(config, "threads", threads);
    }
    return config;
}

Duck *duck_open(const DuckOptions *options, GError **error)
{
    g_autoptr(Duck) duck = g_new0(Duck, 1);
    duck->most_threads = duck->threads = options->threads;
    duckdb_config config = make_config(options);
    char *message = NULL;
    bool opened = duckdb_open_ext(NULL, &duck->database, config, &message) == DuckDBSuccess &&
                  duckdb_connect(duck->database, &duck->connection) == DuckDBSuccess;
    duckdb_destroy_config(&config);
    if (!opened) {
        fail(error, WEIR_ERROR_PASSING, "cannot start DuckDB: %s", message ? message : "no connection");
        duckdb_free(message);
        return NULL;
    }
    if (!functions_register(duck->connection, error))
        return NULL;
    return duck_run(duck, "SET TimeZone = 'UTC'", error) ? g_steal_pointer(&duck) : NULL;
}

void duck_close(Duck *duck)
{
    if (!duck)
        return;
    duckdb_disconnect(&duck->connection);
    duckdb_close(&duck->database);
    g_free(duck);
}

duckdb_connection duck_connection(Duck *duck)
{
    return duck->connection;
}

bool duck_register_scan(Duck *duck, const DuckScan *scan, GError **error)
{
    duckdb_table_function function = duckdb_create_table_function();
    duckdb_logical_type number = duckdb_create_logical_type(DUCKDB_TYPE_BIGINT);
    duckdb_table_function_set_name(function, scan->name);
    duckdb_table_function_add_parameter(function, number);
    duckdb_table_function_set_extra_info(function, scan->context, NULL);
    duckdb_table_function_set_bind(function, scan->bind);
    duckdb_table_function_set_init(function, scan->start);
    duckdb_table_function_set_function(function, scan->fill);
    duckdb_table_function_set_local_init(function, scan->start_thread);
    duckdb_table_function_supports_projection_pushdown(function, scan->start_thread != NULL);
    bool registered = duckdb_register_table_function(duck->connection, function) == DuckDBSuccess;
    duckdb_destroy_logical_type(&number);
    duckdb_destroy_table_function(&function);
    return registered || fail(error, WEIR_ERROR_INTERNAL, "cannot register %s with DuckDB", scan->name);
}

int64_t duck_bound_number(duckdb_bind_info info)
{
    duckdb_value parameter = duckdb_bind_get_parameter(info, 0);
    int64_t number = duckdb_get_int64(parameter);
    duckdb_destroy_value(&parameter);
    return number;
}

const uint64_t *duck_nulls(duckdb_vector vector, idx_t count)
{
    const uint64_t *validity = duckdb_vector_get_validity(vector);
    for (idx_t word = 0; validity && word * 64 < count; word++)
        if (validity[word] != UINT64_MAX)
            return validity;
    return NULL;
}

static WeirError classify(const char *message)
{
    static const struct {
        const char *prefix;
        WeirError code;
    } kinds[] = {
        {"Out of Memory", WEIR_ERROR_OUT_OF_MEMORY}, {"IO Error", WEIR_ERROR_PASSING},
        {"Parser Error", WEIR_ERROR_INTERNAL},       {"Binder Error", WEIR_ERROR_INTERNAL},
        {"Catalog Error", WEIR_ERROR_INTERNAL},      {"INTERNAL Error", WEIR_ERROR_INTERNAL},
        {"FATAL Error", WEIR_ERROR_INTERNAL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (g_str_has_prefix(message, kinds[i].prefix))
            return kinds[i].code;
    return WEIR_ERROR_DATA;
}

static bool fail_with(const char *message, GError **error)
{
    /* After an empty line DuckDB quotes its own SQL or advises on its own settings, which users cannot act
     * on. */
    const char *advice = strstr(message, "\n\n");
    int length = advice ? (int)(advice - message) : (int)strlen(message);
    WeirError code = classify(message);
    /* For a bad value, DuckDB's name for the kind of error tells users nothing. */
    const char *kind_end = code == WEIR_ERROR_DATA ? g_strstr_len(message, length, " Error: ") : NULL;
    int skipped = kind_end ? (int)(kind_end - message + strlen(" Error: ")) : 0;
    return fail(error, code, "%.*s", length - skipped, message + skipped);
}

bool duck_fail(duckdb_result *result, GError **error)
{
    return fail_with(duckdb_result_error(result), error);
}

DuckRows *duck_query(Duck *duck, const char *sql, GError **error)
{
    g_autoptr(DuckRows) rows = g_new0(DuckRows, 1);
    int64_t start_us = g_get_monotonic_time();
    clock_t start_cpu = clock();
    bool ran = duckdb_query(duck->connection, sql, &rows->result) == DuckDBSuccess;
    g_debug("%.1f ms, %.1f of CPU: %s", (double)(g_get_monotonic_time() - start_us) / 1000,
            (double)(clock() - start_cpu) * 1000 / CLOCKS_PER_SEC, sql);
    return ran || duck_fail(&rows->result, error) ? g_steal_pointer(&rows) : NULL;
}

DuckRows *duck_stream(Duck *duck, const char *sql, GError **error)
{
    g_autoptr(DuckRows) rows = g_new0(DuckRows, 1);
    duckdb_prepared_statement statement = NULL;
    g_debug("streaming: %s", sql);
    bool started = duckdb_prepare(duck->connection, sql, &statement) == DuckDBSuccess
                       ? duckdb_execute_prepared_streaming(statement, &rows->result) == DuckDBSuccess ||
                             duck_fail(&rows->result, error)
                       : fail_with(duckdb_prepare_error(statement), error);
    duckdb_destroy_prepare(&statement);
    return started ? g_steal_pointer(&rows) : NULL;
}

bool duck_rows_finish(DuckRows *rows, GError **error)
{
    return !duckdb_result_error(&rows->result) || duck_fail(&rows->result, error);
}

bool duck_run(Duck *duck, const char *sql, GError **error)
{
    g_autoptr(DuckRows) rows = duck_query(duck, sql, error);
    return rows != NULL;
}

bool duck_use_threads(Duck *duck, DuckThreads need, GError **error)
{
    /* A change costs about what two small statements gain by it. */
    enum { PATIENCE = 6 };
    duck->small_statements = need == THREADS_ALL ? 0 : MIN(duck->small_statements + 1, PATIENCE);
    int threads = need == THREADS_ALL                                         ? duck->most_threads
                  : need == THREADS_ONE || duck->small_statements == PATIENCE ? 1
                                                                              : duck->threads;
    if (!duck->most_threads || threads == duck->threads)
        return true;
    g_autofree char *sql = g_strdup_printf("SET threads = %d", threads);
    if (!duck_run(duck, sql, error))
        return false;
    duck->threads = threads;
    return true;
}

void duck_rows_free(DuckRows *rows)
{
    if (!rows)
        return;
    duckdb_destroy_data_chunk(&rows->chunk);
    duckdb_destroy_result(&rows->result);
    g_free(rows);
}

duckdb_data_chunk duck_rows_next_chunk(DuckRows *rows)
{
    duckdb_destroy_data_chunk(&rows->chunk);
    rows->chunk = duckdb_fetch_chunk(rows->result);
    rows->row = 0;
    rows->chunk_rows = rows->chunk ? duckdb_data_chunk_get_size(rows->chunk) : 0;
    return rows->chunk_rows ? rows->chunk : NULL;
}

bool duck_rows_next(DuckRows *rows)
{
    return ++rows->row < rows->chunk_rows || duck_rows_next_chunk(rows);
}

DuckCell duck_rows_cell(const DuckRows *rows, int column)
{
    return (DuckCell){duckdb_data_chunk_get_vector(rows->chunk, column), rows->row};
}

bool duck_rows_is_null(const DuckRows *rows, int column)
{
    uint64_t *validity = duckdb_vector_get_validity(duck_rows_cell(rows, column).vector);
    return !duckdb_validity_row_is_valid(validity, rows->row);
}

static void *column_values(const DuckRows *rows, int column)
{
    return duckdb_vector_get_data(duck_rows_cell(rows, column).vector);
}

int64_t duck_rows_int(const DuckRows *rows, int column)
{
    return duck_rows_is_null(rows, column) ? 0 : ((int64_t *)column_values(rows, column))[rows->row];
}

char *duck_rows_text(const DuckRows *rows, int column)
{
    if (duck_rows_is_null(rows, column))
        return NULL;
    duckdb_string_t *text = (duckdb_string_t *)column_values(rows, column) + rows->row;
    return g_strndup(duckdb_string_t_data(text), duckdb_string_t_length(*text));
}

double duck_progress(Duck *duck)
{
    return duckdb_query_progress(duck->connection).percentage / 100;
}

void duck_print_path(const char *path, GString *out)
{
    g_autoptr(GString) pattern = g_string_new(NULL);
    for (const char *c = path; *c; c++)
        if (strchr("*?[", *c))
            g_string_append_printf(pattern, "[%c]", *c);
        else
            g_string_append_c(pattern, *c);
    print_duckdb_string(pattern->str, out);
}
