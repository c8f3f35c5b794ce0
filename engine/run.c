#include "engine/run.h"

#include "base/error.h"
#include "engine/file_check.h"
#include "engine/file_scan.h"
#include "engine/scan.h"
#include "engine/spark/spark.h"
#include "plan/shape.h"

static DuckThreads threads_needed(const Job *job)
{
    /* A row group, which one thread reads alone. */
    enum { LEAST_SHARED_ROWS = 122880 };
    if (json_bool(job->request, "one_thread"))
        return THREADS_ONE;
    return job->printed_rows < LEAST_SHARED_ROWS ? THREADS_ANY : THREADS_ALL;
}

char *run_print(Job *job, const char *before, const Rel *rel, const char *after, GError **error)
{
    g_autoptr(GString) sql = g_string_new(before);
    /* Printing a lookup runs statements of its own. */
    int64_t outer_rows = job->printed_rows;
    job->printed_rows = 0;
    bool is_printed = scan_print_query(job, rel, sql, error) &&
                      duck_use_threads(job->session->duck, threads_needed(job), error);
    job->printed_rows = outer_rows;
    if (!is_printed)
        return NULL;
    g_string_append(sql, after);
    return arena_own(job->arena, g_string_free(g_steal_pointer(&sql), false), g_free);
}

void run_explain(Job *job, GError **error)
{
    WeirError code = error_code(*error);
    FOR_EACH (Input, input, job->inputs) {
        const Store *store = store_of(input);
        if (store->source && code == WEIR_ERROR_DATA &&
            file_scan_explain(job->tree, job->session->duck, store->source, store->source_files, error))
            return;
    }
    if (!file_check_explain(job, error) && code == WEIR_ERROR_DATA && job->position.source)
        g_prefix_error(error, "%s: ", position_place(job->arena, job->position));
}

DuckRows *run_sql(Job *job, const char *sql, GError **error)
{
    GError *failure = NULL;
    DuckRows *rows = duck_query(job->session->duck, sql, &failure);
    if (!rows) {
        run_explain(job, &failure);
        g_propagate_error(error, failure);
    }
    return rows;
}

DuckRows *run_rows(Job *job, const Rel *rel, GError **error)
{
    if (spark_takes(job, rel) && !spark_is_bare_scan(rel) &&
        !(rel = spark_stage(job, rel, spark_write, error)))
        return NULL;
    const char *sql = run_print(job, "", rel, "", error);
    return sql ? run_sql(job, sql, error) : NULL;
}

int64_t *run_numbers(Job *job, const Rel *rel, GError **error)
{
    g_autoptr(DuckRows) rows = run_rows(job, rel, error);
    if (!rows)
        return NULL;
    int64_t *numbers = arena_alloc(job->arena, rel->columns->len * sizeof *numbers);
    if (duck_rows_next(rows))
        for (guint i = 0; i < rel->columns->len; i++)
            numbers[i] = duck_rows_int(rows, (int)i);
    return numbers;
}

Rel *run_into_scratch(Job *job, const Rel *rel, GError **error)
{
    if (spark_takes(job, rel))
        return spark_stage(job, rel, spark_write, error);
    const char *table = arena_printf(job->arena, "scratch%d", ++job->scratch_tables);
    const char *create = arena_printf(job->arena, "CREATE OR REPLACE TEMP TABLE %s AS ", table);
    const char *sql = run_print(job, create, rel, "", error);
    g_autoptr(DuckRows) count = sql ? run_sql(job, sql, error) : NULL;
    if (!count)
        return NULL;
    return store_scan_scratch(job, table, rel->columns, duck_rows_next(count) ? duck_rows_int(count, 0) : 0);
}
