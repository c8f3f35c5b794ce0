#pragma once
#include <duckdb.h>
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* One in-memory DuckDB instance with one connection. Use from one thread, but for duck_progress. */
typedef struct Duck Duck;

typedef struct {
    int64_t memory_bytes; /* 0: DuckDB's default */
    int threads;          /* 0: DuckDB's default */
    const char *spill_folder;
} DuckOptions;

Duck *duck_open(const DuckOptions *options, GError **error);
void duck_close(Duck *duck);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Duck, duck_close)

duckdb_connection duck_connection(Duck *duck);

/* A table function whose one parameter is a BIGINT. */
typedef struct {
    const char *name;
    duckdb_table_function_bind_t bind;
    duckdb_table_function_init_t start;
    duckdb_table_function_t fill;
    duckdb_table_function_init_t start_thread; /* if set, it is asked only for the columns that are needed */
    void *context;
} DuckScan;

bool duck_register_scan(Duck *duck, const DuckScan *scan, GError **error);
int64_t duck_bound_number(duckdb_bind_info info);

/* The vector's validity mask, or NULL if its first `count` values are sure to be there. */
const uint64_t *duck_nulls(duckdb_vector vector, idx_t count);

/* A query's whole result, read one row at a time. */
typedef struct DuckRows DuckRows;

/* Failures are WEIR_ERROR_OUT_OF_MEMORY, _PASSING (I/O), _DATA (a value) or _INTERNAL (SQL that DuckDB
 * rejects). G_MESSAGES_DEBUG=duckdb logs each statement with its time. */
DuckRows *duck_query(Duck *duck, const char *sql, GError **error);
bool duck_run(Duck *duck, const char *sql, GError **error);
/* As duck_query, but rows are computed as they are read. Call duck_rows_finish after the last. */
DuckRows *duck_stream(Duck *duck, const char *sql, GError **error);
bool duck_rows_finish(DuckRows *rows, GError **error);
/* Sets `error` from the result of a failed statement, and returns false. */
bool duck_fail(duckdb_result *result, GError **error);

/* What the next statement needs. One on few rows is quicker on one thread: DuckDB's threads spin while they
 * wait for each other. Changes nothing if the options gave no number of threads. */
typedef enum { THREADS_ONE, THREADS_ANY, THREADS_ALL } DuckThreads;
bool duck_use_threads(Duck *duck, DuckThreads need, GError **error);

void duck_rows_free(DuckRows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DuckRows, duck_rows_free)

/* Moves to the first or next row. */
bool duck_rows_next(DuckRows *rows);
/* Moves to the next chunk of rows, which it keeps; NULL after the last. */
duckdb_data_chunk duck_rows_next_chunk(DuckRows *rows);
bool duck_rows_is_null(const DuckRows *rows, int column);
/* A BIGINT or UBIGINT column; 0 for NULL. */
int64_t duck_rows_int(const DuckRows *rows, int column);
/* A VARCHAR column, for g_free; NULL for NULL. */
char *duck_rows_text(const DuckRows *rows, int column);

/* A value of any type, for DuckDB's vector functions. */
typedef struct {
    duckdb_vector vector;
    idx_t row;
} DuckCell;

DuckCell duck_rows_cell(const DuckRows *rows, int column);

/* The running statement's progress from 0 to 1, or a negative number if it is not known. */
double duck_progress(Duck *duck);

/* Appends `path` as a string that DuckDB's file readers take for that one file, not for a pattern. */
void duck_print_path(const char *path, GString *out);
