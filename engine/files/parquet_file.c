#include "engine/files/parquet_file.h"

#include "base/error.h"
#include "engine/files/parquet_footer.h"
#include "sql/print_duckdb.h"

enum { MAX_DEPTH = 64 };

struct ParquetFile {
    Arena *arena;
    Bytes *bytes;
    const char *path; /* of the descriptor, which is no pattern and has no key=value folders */
    duckdb_connection connection;
    const Type *type;
    duckdb_type *stored; /* for each column */
    GString *select;
    duckdb_result result;
    bool has_started;
    duckdb_data_chunk chunk;
};

/* The columns of the last file that DuckDB was asked about. That takes far longer than reading a small file,
 * and a folder's files are mostly alike. */
static struct {
    GMutex lock;
    GBytes *schema; /* as the footer has it */
    cJSON *type;
    duckdb_type *stored;
} last;

/* Never closed: chunks that the worker's DuckDB still holds may use its memory. */
static void *open_database(void *unused G_GNUC_UNUSED)
{
    static const char *const settings[][2] = {
        {"threads", "1"},
        {"async_threads", "0"},
        {"temp_directory", ""},
        {"autoinstall_known_extensions", "false"},
        {"autoload_known_extensions", "false"},
        {"enable_external_file_cache", "false"},
    };
    duckdb_config config = NULL;
    duckdb_database database = NULL;
    duckdb_create_config(&config);
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        duckdb_set_config(config, settings[i][0], settings[i][1]);
    duckdb_open_ext(NULL, &database, config, NULL);
    duckdb_destroy_config(&config);
    /* These are unknown until the database is open. With the second, the schema alone decides the types. */
    const char *sql = "SET GLOBAL TimeZone = 'UTC'; SET GLOBAL enable_geoparquet_conversion = false";
    duckdb_connection connection = NULL;
    if (duckdb_connect(database, &connection) != DuckDBSuccess ||
        duckdb_query(connection, sql, NULL) != DuckDBSuccess)
        duckdb_close(&database);
    duckdb_disconnect(&connection);
    return database;
}

static bool fail_reading(ParquetFile *parquet, GError **error)
{
    g_autoptr(GString) cause = g_string_new(duckdb_result_error(&parquet->result));
    g_string_replace(cause, parquet->path, "", 0);
    g_string_replace(cause, " ''", "", 0);
    bool lacks_memory = duckdb_result_error_type(&parquet->result) == DUCKDB_ERROR_OUT_OF_MEMORY;
    return fail(error, lacks_memory ? WEIR_ERROR_OUT_OF_MEMORY : WEIR_ERROR_DATA,
                "the file cannot be read as Parquet: %.*s", (int)strcspn(cause->str, "\n"), cause->str);
}

static bool run(ParquetFile *parquet, const char *sql, GError **error)
{
    duckdb_destroy_result(&parquet->result);
    return duckdb_query(parquet->connection, sql, &parquet->result) == DuckDBSuccess ||
           fail_reading(parquet, error);
}

static const Type *type_of(Arena *arena, duckdb_logical_type stored, int depth);

static const Type *take_type(Arena *arena, duckdb_logical_type stored, int depth)
{
    const Type *type = type_of(arena, stored, depth);
    duckdb_destroy_logical_type(&stored);
    return type;
}

static const Type *struct_of(Arena *arena, duckdb_logical_type stored, int depth)
{
    GPtrArray *fields = arena_list(arena);
    for (idx_t i = 0; i < duckdb_struct_type_child_count(stored); i++)
        g_ptr_array_add(
            fields, field_new(arena, arena_own(arena, duckdb_struct_type_child_name(stored, i), duckdb_free),
                              take_type(arena, duckdb_struct_type_child_type(stored, i), depth)));
    return type_struct(arena, fields);
}

/* What Spark has no type for, such as a UUID or a time of day, is a STRING. */
static const Type *type_of(Arena *arena, duckdb_logical_type stored, int depth)
{
    enum { UNSIGNED_BIGINT_DIGITS = 20 };
    static const TypeKind kinds[] = {
        [DUCKDB_TYPE_BOOLEAN] = TYPE_BOOLEAN,
        [DUCKDB_TYPE_TINYINT] = TYPE_TINYINT,
        [DUCKDB_TYPE_SMALLINT] = TYPE_SMALLINT,
        [DUCKDB_TYPE_INTEGER] = TYPE_INT,
        [DUCKDB_TYPE_BIGINT] = TYPE_BIGINT,
        [DUCKDB_TYPE_UTINYINT] = TYPE_SMALLINT,
        [DUCKDB_TYPE_USMALLINT] = TYPE_INT,
        [DUCKDB_TYPE_UINTEGER] = TYPE_BIGINT,
        [DUCKDB_TYPE_FLOAT] = TYPE_FLOAT,
        [DUCKDB_TYPE_DOUBLE] = TYPE_DOUBLE,
        [DUCKDB_TYPE_BLOB] = TYPE_BINARY,
        [DUCKDB_TYPE_DATE] = TYPE_DATE,
        [DUCKDB_TYPE_TIMESTAMP] = TYPE_TIMESTAMP_NTZ,
        [DUCKDB_TYPE_TIMESTAMP_S] = TYPE_TIMESTAMP_NTZ,
        [DUCKDB_TYPE_TIMESTAMP_MS] = TYPE_TIMESTAMP_NTZ,
        [DUCKDB_TYPE_TIMESTAMP_NS] = TYPE_TIMESTAMP_NTZ,
        [DUCKDB_TYPE_TIMESTAMP_TZ] = TYPE_TIMESTAMP,
    };
    duckdb_type id = depth++ < MAX_DEPTH ? duckdb_get_type_id(stored) : DUCKDB_TYPE_VARCHAR;
    switch (id) {
    case DUCKDB_TYPE_UBIGINT:
        return type_decimal(arena, UNSIGNED_BIGINT_DIGITS, 0);
    case DUCKDB_TYPE_DECIMAL:
        return type_decimal(arena, duckdb_decimal_width(stored), duckdb_decimal_scale(stored));
    case DUCKDB_TYPE_LIST:
        return type_array(arena, take_type(arena, duckdb_list_type_child_type(stored), depth));
    case DUCKDB_TYPE_MAP:
        return type_map(arena, take_type(arena, duckdb_map_type_key_type(stored), depth),
                        take_type(arena, duckdb_map_type_value_type(stored), depth));
    case DUCKDB_TYPE_STRUCT:
        return struct_of(arena, stored, depth);
    default:
        return type_simple((size_t)id < G_N_ELEMENTS(kinds) && kinds[id] ? kinds[id] : TYPE_STRING);
    }
}

static bool read_columns(ParquetFile *parquet, GError **error)
{
    Arena *arena = parquet->arena;
    if (!run(parquet, arena_printf(arena, "FROM read_parquet('%s') LIMIT 0", parquet->path), error))
        return false;
    GPtrArray *fields = arena_list(arena);
    parquet->stored = arena_alloc(arena, duckdb_column_count(&parquet->result) * sizeof(duckdb_type));
    for (idx_t i = 0; i < duckdb_column_count(&parquet->result); i++) {
        parquet->stored[i] = duckdb_column_type(&parquet->result, i);
        g_ptr_array_add(fields,
                        field_new(arena, arena_strdup(arena, duckdb_column_name(&parquet->result, i)),
                                  take_type(arena, duckdb_column_logical_type(&parquet->result, i), 0)));
    }
    parquet->type = type_struct(arena, fields);
    return true;
}

/* DuckDB takes Spark's INT96 instants for times without a zone, and rounds very wide decimals to doubles. */
static bool correct_columns(ParquetFile *parquet, GError **error)
{
    if (!type_contains(parquet->type, TYPE_DOUBLE) && !type_contains(parquet->type, TYPE_TIMESTAMP_NTZ))
        return true;
    const char *sql =
        "SELECT name, type = 'INT96' FROM parquet_schema('%s') WHERE type = 'INT96' OR precision > 38";
    if (!run(parquet, arena_printf(parquet->arena, sql, parquet->path), error))
        return false;
    for (idx_t row = 0; row < duckdb_row_count(&parquet->result); row++) {
        const char *name =
            arena_own(parquet->arena, duckdb_value_varchar(&parquet->result, 0, row), duckdb_free);
        if (!duckdb_value_boolean(&parquet->result, 1, row))
            return fail(error, WEIR_ERROR_DATA, "the decimal column `%s` has more than 38 digits", name);
        FOR_EACH (Field, field, parquet->type->fields)
            if (field->type->kind == TYPE_TIMESTAMP_NTZ && g_strcmp0(field->name, name) == 0)
                field->type = type_simple(TYPE_TIMESTAMP);
    }
    return true;
}

static bool recall_columns(ParquetFile *parquet, GBytes *schema)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&last.lock);
    if (!last.schema || !g_bytes_equal(schema, last.schema) ||
        !(parquet->type = type_from_json(parquet->arena, last.type, NULL)))
        return false;
    parquet->stored = arena_own(
        parquet->arena, g_memdup2(last.stored, parquet->type->fields->len * sizeof(duckdb_type)), g_free);
    return true;
}

static void remember_columns(const ParquetFile *parquet, GBytes *schema)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&last.lock);
    g_bytes_unref(last.schema);
    cJSON_Delete(last.type);
    g_free(last.stored);
    last.schema = g_bytes_ref(schema);
    last.type = type_to_json(parquet->type);
    last.stored = g_memdup2(parquet->stored, parquet->type->fields->len * sizeof(duckdb_type));
}

static bool find_columns(ParquetFile *parquet, const SourceFile *file, GError **error)
{
    g_autoptr(GBytes) schema = parquet_footer_schema(parquet->bytes, file->bytes);
    if (schema && recall_columns(parquet, schema))
        return true;
    if (!read_columns(parquet, error) || !correct_columns(parquet, error))
        return false;
    /* A file that was written to meanwhile may have shown DuckDB other columns. */
    if (schema && bytes_check(parquet->bytes, NULL))
        remember_columns(parquet, schema);
    return true;
}

static void close_file(void *data)
{
    ParquetFile *parquet = data;
    duckdb_destroy_data_chunk(&parquet->chunk);
    duckdb_destroy_result(&parquet->result);
    duckdb_disconnect(&parquet->connection);
    bytes_close(parquet->bytes);
}

ParquetFile *parquet_file_open(Arena *arena, const SourceFile *file, GError **error)
{
    static GOnce once = G_ONCE_INIT;
    ParquetFile *parquet = arena_own(arena, ARENA_NEW(arena, ParquetFile), close_file);
    *parquet = (ParquetFile){arena, bytes_open(file, error), .select = text_buffer_new(arena)};
    if (!parquet->bytes)
        return NULL;
    parquet->path = arena_printf(arena, "/proc/self/fd/%d", bytes_descriptor(parquet->bytes));
    if (duckdb_connect(g_once(&once, open_database, NULL), &parquet->connection) != DuckDBSuccess) {
        fail(error, WEIR_ERROR_PASSING, "cannot start DuckDB to read Parquet");
        return NULL;
    }
    return find_columns(parquet, file, error) ? parquet : NULL;
}

const Type *parquet_file_type(const ParquetFile *parquet)
{
    return parquet->type;
}

const Type *parquet_file_schema(Arena *arena, const SourceFile *file, GError **error)
{
    /* The file is closed at once: inference looks at many. */
    g_autoptr(Arena) own = arena_new();
    const ParquetFile *parquet = parquet_file_open(own, file, error);
    g_autoptr(cJSON) json = parquet ? type_to_json(parquet->type) : NULL;
    return json ? type_from_json(arena, json, error) : NULL;
}

bool parquet_file_check(const ParquetFile *parquet, GError **error)
{
    return bytes_check(parquet->bytes, error);
}

bool parquet_file_survives_cast(ParquetFile *parquet, guint column, const Type *type)
{
    g_autoptr(GString) sql = g_string_new(NULL);
    g_string_printf(sql,
                    "SELECT 1 FROM read_parquet('%s') WHERE #%u IS DISTINCT FROM TRY_CAST(TRY_CAST(#%u AS ",
                    parquet->path, column + 1, column + 1);
    print_duckdb_type(type, sql);
    g_string_append(sql, ") AS ");
    print_duckdb_type(((Field *)parquet->type->fields->pdata[column])->type, sql);
    return run(parquet, g_string_append(sql, ") LIMIT 1")->str, NULL) && !duckdb_row_count(&parquet->result);
}

void parquet_file_select(ParquetFile *parquet, guint column, const Type *type)
{
    GString *sql = g_string_append(parquet->select, parquet->select->len ? ", CAST(" : "SELECT CAST(");
    /* A cast of the first is slow, and one of the second would round. */
    if (parquet->stored[column] == DUCKDB_TYPE_TIMESTAMP_TZ)
        g_string_append_printf(sql, "make_timestamp(epoch_us(#%u))", column + 1);
    else if (parquet->stored[column] == DUCKDB_TYPE_TIMESTAMP_NS)
        g_string_append_printf(sql,
                               "make_timestamp(epoch_ns(#%u) // 1000 - (epoch_ns(#%u) %% 1000 < 0)::INT)",
                               column + 1, column + 1);
    else
        g_string_append_printf(sql, "#%u", column + 1);
    g_string_append(sql, " AS ");
    print_duckdb_type(type, sql);
    g_string_append_c(sql, ')');
}

static bool start(ParquetFile *parquet, GError **error)
{
    parquet->has_started = true;
    g_string_append_printf(parquet->select, " FROM read_parquet('%s')", parquet->path);
    duckdb_destroy_result(&parquet->result);
    duckdb_prepared_statement statement = NULL;
    bool has_started =
        duckdb_prepare(parquet->connection, parquet->select->str, &statement) == DuckDBSuccess
            ? duckdb_execute_prepared_streaming(statement, &parquet->result) == DuckDBSuccess ||
                  fail_reading(parquet, error)
            : fail(error, WEIR_ERROR_DATA, "the file cannot be read as Parquet: %s",
                   duckdb_prepare_error(statement));
    duckdb_destroy_prepare(&statement);
    return has_started;
}

bool parquet_file_next(ParquetFile *parquet, duckdb_data_chunk *chunk, GError **error)
{
    if (!parquet->has_started && !start(parquet, error))
        return false;
    duckdb_destroy_data_chunk(&parquet->chunk);
    *chunk = parquet->chunk = duckdb_fetch_chunk(parquet->result);
    return *chunk || !duckdb_result_error(&parquet->result) || fail_reading(parquet, error);
}
