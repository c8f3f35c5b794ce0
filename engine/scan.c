#include "engine/scan.h"

#include "engine/file_check.h"
#include "engine/file_scan.h"
#include "engine/file_stats.h"
#include "engine/index/search.h"
#include "engine/live_rows.h"
#include "engine/quarantine.h"
#include "engine/spark/link.h"
#include "engine/stored_form.h"
#include "plan/narrow.h"
#include "plan/shape.h"
#include "sql/cast_duckdb.h"
#include "sql/print_duckdb.h"

/* Shares are runs of files with about equal rows; a file goes to the share in which it starts. */
static bool in_share(Share share, int64_t rows_before, int64_t all_rows)
{
    return share.count == 0 || (int64_t)((__int128)rows_before * share.count / (all_rows + 1)) == share.index;
}

static double overlap(Job *job, const Rel *leaf, const DataFile *file, const ColumnRange *bounds)
{
    if (!file->stats)
        return 1;
    cJSON *stats = g_hash_table_lookup(job->parsed_stats, file->stats);
    if (!stats)
        g_hash_table_insert(job->parsed_stats, (char *)file->stats, stats = json_parse(file->stats, NULL));
    return file_stats_overlap(stats, store_of(input_of(leaf))->names->pdata[bounds->column],
                              ((Column *)leaf->columns->pdata[bounds->column])->type, bounds->range);
}

static bool may_match(Job *job, const Rel *leaf, const DataFile *file)
{
    FOR_EACH (ColumnRange, bounds, ((const Scan *)leaf->binding)->ranges)
        if (overlap(job, leaf, file, bounds) < 0)
            return false;
    return true;
}

/* A condition that nearly every row meets only costs time. */
static bool is_selective(Job *job, const Rel *leaf, const GPtrArray *files, const ColumnRange *bounds)
{
    FOR_EACH (DataFile, file, files)
        if (overlap(job, leaf, file, bounds) < 0.9)
            return true;
    return false;
}

static const GPtrArray *files_of_mode(const Scan *scan)
{
    const Store *store = store_of(scan->input);
    return scan->mode == SCAN_BEFORE     ? store->before
           : scan->mode == SCAN_INSERTED ? store->inserted
           : scan->mode == SCAN_DELETED  ? store->deleted
                                         : store->now;
}

GPtrArray *scan_choose_files(Job *job, const Rel *leaf, GArray *positions)
{
    const Scan *scan = leaf->binding;
    const GPtrArray *files = files_of_mode(scan);
    GPtrArray *chosen = arena_list(job->arena);
    int64_t rows_before = 0;
    FOR_EACH (DataFile, file, files) {
        if (scan->only
                ? g_ptr_array_find(scan->only, file, NULL)
                : in_share(scan->share, rows_before, scan->input->rows) && may_match(job, leaf, file)) {
            g_ptr_array_add(chosen, file);
            if (positions)
                g_array_append_val(positions, file_index);
        }
        rows_before += file_live_rows(file);
    }
    return chosen;
}

Rel *scan_whole_file(Job *job, const Rel *leaf, const DataFile *file)
{
    const Scan *scan = leaf->binding;
    DataFile *whole = ARENA_NEW(job->arena, DataFile);
    *whole = *file;
    whole->vector = (VectorPlace){0};
    Input *input = ARENA_NEW(job->arena, Input);
    input->store = memcpy(ARENA_NEW(job->arena, Store), store_of(scan->input), sizeof(Store));
    store_set_files(input, arena_list_of(job->arena, whole, NULL));
    guint stored = leaf->columns->len - (scan->mode == SCAN_PLACED ? 2 : 0);
    return rel_scan(job->tree, list_slice(job->tree, leaf->columns, 0, stored), input, SCAN_NOW);
}

int64_t scan_rows_after_pruning(Job *job, Rel *rel)
{
    int64_t rows = 0;
    const GPtrArray *leaves = rel_leaves(job->tree, rel);
    FOR_EACH (Rel, leaf, leaves)
        rows += store_of(input_of(leaf))->table ? files_live_rows(scan_choose_files(job, leaf, NULL))
                                                : input_of(leaf)->rows;
    return rows;
}

/* DuckDB cannot make a date or a timestamp of every ordinal, and needs no bound that far out. */
static bool is_printable(const Type *type, int64_t ordinal)
{
    int64_t limit = !narrow_is_time(type) ? INT64_MAX : type->kind == TYPE_DATE ? 1 << 24 : INT64_C(1) << 60;
    return ordinal > -limit && ordinal < limit;
}

/* On the stored column, so that DuckDB skips row groups by it. */
static void print_range(const Rel *leaf, const ColumnRange *bounds, GString *out)
{
    const Type *type = ((Column *)leaf->columns->pdata[bounds->column])->type;
    g_string_append(out, " AND (true");
    if (is_printable(type, bounds->range.low)) {
        g_string_append_printf(out, " AND p%u >= ", bounds->column);
        stored_form_print_ordinal(type, bounds->range.low, out);
    }
    if (is_printable(type, bounds->range.high)) {
        g_string_append_printf(out, " AND p%u <= ", bounds->column);
        stored_form_print_ordinal(type, bounds->range.high, out);
    }
    if (bounds->range.with_nulls)
        g_string_append_printf(out, " OR p%u IS NULL", bounds->column);
    g_string_append_c(out, ')');
}

static void print_null(const Type *type, GString *out)
{
    g_string_append(out, "CAST(NULL AS ");
    print_duckdb_type(type, out);
    g_string_append_c(out, ')');
}

bool scan_is_narrower(Job *job, const Rel *leaf, const DataFile *file)
{
    const Store *store = store_of(input_of(leaf));
    guint count = MIN((guint)file->width, store->names->len - store->hidden);
    return file->types != stored_form_digest(job->arena, leaf->columns, count);
}

/* Files are numbered by the store's list, whatever was pruned. */
static void print_file_number(const guint *positions, guint file_count, GString *out)
{
    for (guint i = 0; i < file_count; i++)
        g_string_append_printf(out, "%s%u", i ? ", " : "CAST([", positions[i]);
    g_string_append(out, "][CAST(file_index AS BIGINT) + 1] AS BIGINT)");
}

/* For files like `first`, or with NULL for none. */
static void print_columns(Job *job, const Rel *leaf, const GPtrArray *columns, const DataFile *first,
                          const guint *positions, guint file_count, GString *out)
{
    const Scan *scan = leaf->binding;
    guint stored = leaf->columns->len - (scan->mode == SCAN_PLACED && positions ? 2 : 0);
    guint width = first ? first->width : 0;
    bool is_narrower = first && scan_is_narrower(job, leaf, first);
    FOR_EACH (Column, column, columns) {
        guint i = column_position(leaf->columns, column);
        const char *name = arena_printf(job->arena, "p%u", i);
        g_string_append(out, column_index ? ", " : "SELECT ");
        if (i == stored)
            print_file_number(positions, file_count, out);
        else if (i > stored)
            g_string_append(out, "file_row_number");
        else if (i >= width)
            print_null(column->type, out);
        else if (is_narrower)
            g_string_append(out, form_apply(job->arena, retype_duckdb(job->arena, column->type), name));
        else
            stored_form_print_read(column->type, name, out);
    }
}

/* Columns go by position, which also keeps users' names from hiding DuckDB's file_index and file_row_number.
 */
static bool print_files(Job *job, const Rel *leaf, const GPtrArray *columns, const GPtrArray *files,
                        const guint *positions, GString *out, GError **error)
{
    const Scan *scan = leaf->binding;
    const Table *table = store_of(scan->input)->table;
    guint width = ((DataFile *)files->pdata[0])->width;
    job->printed_rows += files_live_rows(files);
    print_columns(job, leaf, columns, files->pdata[0], positions, files->len, out);
    FOR_EACH (DataFile, file, files) {
        g_string_append(out, file_index ? ", " : " FROM read_parquet([");
        duck_print_path(arena_printf(job->arena, "%s/%s", table->folder, file->path), out);
    }
    g_string_append(out, "], hive_partitioning = false) f(");
    for (guint i = 0; i < width; i++)
        g_string_append_printf(out, "%sp%u", i ? ", " : "", i);
    g_string_append(out, ") WHERE true");
    FOR_EACH (ColumnRange, bounds, scan->ranges)
        if (bounds->column < width && is_selective(job, leaf, files, bounds))
            print_range(leaf, bounds, out);
    return file_check_scanned(job, table, files, error) && live_rows_print(job, table, files, out, error);
}

static bool have_same_columns(const DataFile *a, const DataFile *b)
{
    return a->width == b->width && a->types == b->types;
}

static bool print_table(Job *job, const Rel *leaf, const GPtrArray *columns, GString *out, GError **error)
{
    g_autoptr(GArray) positions = g_array_new(false, false, sizeof(guint));
    const GPtrArray *files = scan_choose_files(job, leaf, positions);
    if (files->len == 0) {
        print_columns(job, leaf, columns, NULL, NULL, 0, out);
        g_string_append(out, " WHERE false");
    }
    /* One read_parquet for each run of files with the same columns. */
    for (guint first = 0, end = 0; first < files->len; first = end) {
        while (end < files->len && have_same_columns(files->pdata[end], files->pdata[first]))
            end++;
        g_string_append(out, first ? " UNION ALL " : "");
        if (!print_files(job, leaf, columns, list_slice(job->tree, files, first, end),
                         &g_array_index(positions, guint, first), out, error))
            return false;
    }
    return true;
}

static GPtrArray *choose_source_files(Job *job, const Scan *scan)
{
    /* In what they cost beside a stored row. */
    enum { ROWS_PER_OPENING = 2000, ROWS_PER_RECORD = 4 };
    GPtrArray *chosen = arena_list(job->arena);
    int64_t rows_before = 0;
    FOR_EACH (SourceFile, file, store_of(scan->input)->source_files) {
        if (in_share(scan->share, rows_before, scan->input->rows)) {
            g_ptr_array_add(chosen, file);
            job->printed_rows +=
                ROWS_PER_OPENING + ROWS_PER_RECORD * store_rows_in_bytes(file->end - file->start);
            if (job->spark)
                job->spark->decoded_bytes += file->bytes;
        }
        rows_before += store_rows_in_bytes(file->bytes);
    }
    return chosen;
}

static bool print_some(void *context, const Rel *leaf, const GPtrArray *columns, GString *out, GError **error)
{
    Job *job = context;
    const Store *store = store_of(input_of(leaf));
    if (store->table && ((const Scan *)leaf->binding)->lookup) {
        Rel *rows = search_rows(job, leaf, error);
        if (rows && rows->kind == REL_TABLE)
            return print_some(job, rows, columns, out, error);
        GPtrArray *values = expr_columns(job->tree, columns);
        return rows &&
               scan_print_query(job, rel_project(job->tree, rows, columns_like(job->tree, columns), values),
                                out, error);
    }
    if (store->table)
        return print_table(job, leaf, columns, out, error);
    g_string_append(out, columns == leaf->columns ? "SELECT *" : "SELECT ");
    for (guint i = 0; columns != leaf->columns && i < columns->len; i++)
        g_string_append_printf(out, "%s#%d", i ? ", " : "",
                               column_position(leaf->columns, columns->pdata[i]) + 1);
    if (store->source) {
        file_scan_print(job->tree, store->source, choose_source_files(job, leaf->binding),
                        quarantine_rejects(job), g_string_append(out, " FROM ("));
        g_string_append_c(out, ')');
        return true;
    }
    job->printed_rows += input_of(leaf)->rows;
    g_string_append_printf(out, " FROM %s", store->scratch);
    return true;
}

static bool print_all(void *job, const Rel *leaf, GString *out, GError **error)
{
    return print_some(job, leaf, leaf->columns, out, error);
}

bool scan_print_query(Job *job, const Rel *rel, GString *out, GError **error)
{
    return print_duckdb_query(job->tree, rel, &(LeafPrinter){print_all, job, print_some}, out, error);
}
