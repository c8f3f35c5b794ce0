#include "base/error.h"
#include "engine/run.h"
#include "engine/spark/parts.h"
#include "engine/stored_form.h"
#include "plan/narrow.h"
#include "plan/shape.h"
#include "sql/print_spark.h"

/* Grouping leaves rows in no order, and later refreshes skip files by their times. */
static const Column *column_to_sort_by(Job *job, Rel *rel, guint width)
{
    bool is_scattered = false;
    const GPtrArray *nodes = rel_nodes(job->tree, rel);
    FOR_EACH (Rel, node, nodes)
        is_scattered |= node->kind == REL_AGGREGATE || node->kind == REL_WINDOW;
    FOR_EACH (Column, column, rel->columns)
        if (is_scattered && column_index < width && narrow_is_time(column->type))
            return column;
    return NULL;
}

static bool print_output(SparkLeaves *leaves, const ParquetLayout *layout, Rel *rel, GString *sql,
                         GError **error)
{
    Job *job = leaves->job;
    FOR_EACH (char, name, layout->names) {
        const Column *column = rel->columns->pdata[name_index];
        g_string_append_printf(sql, "%sCAST(c%d AS ", name_index ? ", " : "SELECT ", column->id);
        print_spark_type(column->type, true, sql);
        print_spark_name(name, g_string_append(sql, ") AS "));
    }
    g_string_append(sql, " FROM (SELECT * FROM (");
    if (!print_spark_query(job->tree, rel, &(LeafPrinter){spark_leaf_print, leaves}, sql, error))
        return false;
    const Column *order = layout->described ? column_to_sort_by(job, rel, layout->names->len) : NULL;
    g_string_append(sql, order ? arena_printf(job->arena, ") SORT BY c%d)", order->id) : "))");
    return true;
}

GPtrArray *spark_write(Job *job, const ParquetLayout *layout, Rel *rel, const char *folder, const char *stem,
                       GError **error)
{
    g_autoptr(cJSON) request = cJSON_CreateObject();
    g_autoptr(GString) sql = g_string_new(NULL);
    SparkLeaves leaves = {job, cJSON_AddArrayToObject(request, "views")};
    if (!(rel = spark_check_expectations(job, rel, error)) || !print_output(&leaves, layout, rel, sql, error))
        return NULL;
    SparkOutput output = {spark_link_path(job), 0, layout, rel->columns};
    json_add_string(request, "query", sql->str);
    json_add_string(request, "folder", output.folder);
    json_add_int(request, "file_rows", parquet_file_rows(layout));
    g_autoptr(GError) failure = NULL;
    output.rows = spark_link_ask(job, request, layout->table != &job->spark->staging, &failure);
    if (output.rows >= 0)
        return spark_adopt(job, &output, folder, stem, error);
    if (error_code(failure) == WEIR_ERROR_INVALID) {
        job->spark->kept_embedded = arena_printf(job->arena, "of a subquery (%s)", failure->message);
        return parquet_write_embedded(job, layout, rel, folder, stem, error);
    }
    run_explain(job, &failure);
    g_propagate_error(error, g_steal_pointer(&failure));
    return NULL;
}

Rel *spark_stage(Job *job, const Rel *rel, ParquetWriter write, GError **error)
{
    const Table *staging = &job->spark->staging;
    GPtrArray *names = arena_list(job->arena);
    for (guint i = 0; i < rel->columns->len; i++)
        g_ptr_array_add(names, arena_printf(job->arena, "s%u", i));
    const char *stem = arena_printf(job->arena, "rows-%d-", ++job->spark->names);
    GPtrArray *files = write(job, &(ParquetLayout){staging, names}, (Rel *)rel, staging->folder, stem, error);
    if (!files)
        return NULL;
    FOR_EACH (DataFile, file, files)
        file->types = stored_form_digest(job->arena, rel->columns, names->len);
    Input *input = ARENA_NEW(job->arena, Input);
    *input = (Input){.name = "scratch", .store = ARENA_NEW(job->arena, Store)};
    *store_of(input) = (Store){.table = staging, .names = names};
    store_set_files(input, files);
    return rel_scan(job->tree, rel->columns, input, SCAN_NOW);
}
