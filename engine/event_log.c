#include "engine/event_log.h"

#include "base/error.h"
#include "engine/run.h"
#include "plan/shape.h"
#include "sql/analyse.h"
#include "sql/build.h"
#include "storage/events.h"
#include "storage/pipelines.h"

/* Databricks' columns, in the order of events_as_rows, and how each is made from its text. Members that Weir
 * has no value for are NULL. */
static const struct {
    const char *name, *value;
} columns[] = {
    {"id"},
    {"sequence",
     "from_json(?1, 'data_plane_id STRUCT<instance: STRING, seq_no: BIGINT>, control_plane_seq_no BIGINT')"},
    {"origin",
     "from_json(?1, 'cloud STRING, region STRING, org_id BIGINT, user_id BIGINT, pipeline_id STRING,"
     " pipeline_type STRING, pipeline_name STRING, cluster_id STRING, update_id STRING,"
     " maintenance_id STRING, table_id STRING, table_name STRING, flow_id STRING, flow_name STRING,"
     " batch_id BIGINT, request_id STRING, dataset_name STRING')"},
    {"timestamp", "timestamp_millis(CAST(?1 AS BIGINT))"},
    {"message"},
    {"level"},
    {"maturity_level"},
    {"error",
     "from_json(?1, 'fatal BOOLEAN, exceptions ARRAY<STRUCT<class_name: STRING, message: STRING>>')"},
    {"details"},
    {"event_type"},
};

static GPtrArray *text_columns(Tree *tree)
{
    GPtrArray *texts = arena_list(tree->arena);
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        g_ptr_array_add(texts, column_new(tree, columns[i].name, type_simple(TYPE_STRING)));
    return texts;
}

static bool append_row(duckdb_appender appender, const DbRows *rows)
{
    for (int i = 0; i < (int)G_N_ELEMENTS(columns); i++) {
        const char *text = db_rows_text(rows, i);
        /* Messages quote users' files, which need not be UTF-8. */
        g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
        if ((valid ? duckdb_append_varchar(appender, valid) : duckdb_append_null(appender)) != DuckDBSuccess)
            return false;
    }
    return duckdb_appender_end_row(appender) == DuckDBSuccess;
}

static bool copy_events(Job *job, const char *pipeline_id, GError **error)
{
    const char *table = arena_printf(job->arena, "scratch%d", job->scratch_tables);
    duckdb_appender appender = NULL;
    bool is_copied = duckdb_appender_create_ext(duck_connection(job->session->duck), "temp", "main", table,
                                                &appender) == DuckDBSuccess;
    db_begin(job->session->db);
    DbRows *rows = events_as_rows(job->session->db, pipeline_id);
    while (is_copied && db_rows_next(rows))
        is_copied = append_row(appender, rows);
    db_rows_free(rows);
    is_copied = db_end(job->session->db, error) &&
                ((is_copied && duckdb_appender_close(appender) == DuckDBSuccess) ||
                 fail(error, WEIR_ERROR_OUT_OF_MEMORY, "cannot hold the event log: %s",
                      duckdb_appender_error(appender)));
    (void)duckdb_appender_destroy(&appender);
    return is_copied;
}

static Input *load(Job *job, const char *pipeline_id, GError **error)
{
    const char *name = arena_printf(job->arena, "event log of %s", pipeline_id);
    FOR_EACH (Input, known, job->inputs)
        if (g_str_equal(known->name, name))
            return known;
    const Rel *scan =
        run_into_scratch(job, rel_values(job->tree, text_columns(job->tree), arena_list(job->arena)), error);
    if (!scan || !copy_events(job, pipeline_id, error))
        return NULL;
    Input *input = input_of(scan);
    input->name = name;
    g_ptr_array_add(job->inputs, input);
    return input;
}

static const char *choose_pipeline(Job *job, const char *pipeline, const char *table, Position position,
                                   GError **error)
{
    Db *db = job->session->db;
    db_begin(db);
    g_autoptr(cJSON) found = table ? pipelines_owner_of(db, table) : pipelines_find(db, pipeline);
    if (!db_end(db, error))
        return NULL;
    const char *id = json_string(table ? found : found->child, "pipeline_id");
    if (!id)
        fail_at(error, position, table ? "no pipeline has the table `%s`" : "there is no pipeline '%s'",
                table ?: pipeline);
    else if (!table && found->child->next && !g_str_equal(id, pipeline))
        fail_at(error, position, "several pipelines are named '%s': give the id of one", pipeline);
    else
        return arena_strdup(job->arena, id);
    return NULL;
}

Rel *event_log_find(void *context, const char *pipeline, const char *table, Position position, GError **error)
{
    Job *job = context;
    Tree *tree = job->tree;
    const char *id = choose_pipeline(job, pipeline, table, position, error);
    Input *input = id ? load(job, id, error) : NULL;
    if (!input)
        return NULL;
    Rel *scan = rel_scan(tree, text_columns(tree), input, SCAN_NOW);
    GPtrArray *outputs = arena_list(job->arena), *values = arena_list(job->arena);
    FOR_EACH (Column, text, scan->columns) {
        Expr *value = expr_template(tree, columns[text_index].value ?: "?1", expr_column(tree, text), NULL);
        g_ptr_array_add(values, value);
        g_ptr_array_add(outputs, column_new(tree, text->name, value->type));
    }
    return rel_project(tree, scan, outputs, values);
}
