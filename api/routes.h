#pragma once
#include "api/request.h"

#define STATEMENTS_PATH "/api/2.0/sql/statements"

typedef struct {
    const char *method; /* NULL ends the table */
    const char *path;   /* a {name} stands for any one segment */
    Handler handler;
    const char *const *takes; /* the names of its arguments; NULL leaves them to the handler */
    bool needs_no_token;
    bool for_readers; /* the read-only token may call it */
    bool is_large;    /* its body may have 16 MiB */
    bool takes_lines; /* its body is not JSON, and is left to the handler */
} Route;

extern const Route routes[];

/* The route for a method and a percent-encoded path, with the path's parameters added to `parameters`.
 * Otherwise NULL, with the methods that the path does take, if any, appended to `allowed`. */
const Route *route_find(const char *method, const char *path, cJSON *parameters, GString *allowed);

/* The pipeline that the path names, as pipelines_find gives it. */
cJSON *find_pipeline(Request *request, GError **error);
cJSON *find_pipeline_named(Db *db, const char *wanted, GError **error);

cJSON *create_pipeline(Request *request, GError **error);
cJSON *list_pipelines(Request *request, GError **error);
cJSON *validate_pipeline(Request *request, GError **error);
cJSON *get_pipeline(Request *request, GError **error);
cJSON *edit_pipeline(Request *request, GError **error);
cJSON *delete_pipeline(Request *request, GError **error);

/* Checks an UpdateRequest and fills in its defaults. */
bool settle_update_request(cJSON *arguments, GError **error);
cJSON *start_update(Request *request, GError **error);
cJSON *list_updates(Request *request, GError **error);
cJSON *get_update(Request *request, GError **error);
cJSON *stop_pipeline(Request *request, GError **error);

/* The full name of the pipeline's table that the path names, in full or by its end. For g_free. */
char *find_table(Request *request, const cJSON *pipeline, GError **error);
cJSON *get_graph(Request *request, GError **error);
cJSON *list_tables(Request *request, GError **error);
cJSON *get_table(Request *request, GError **error);
cJSON *restore_table(Request *request, GError **error);
cJSON *get_lanes(Request *request, GError **error);

cJSON *rotate_token(Request *request, GError **error);

cJSON *get_dashboard(Request *request, GError **error);
cJSON *get_dashboard_file(Request *request, GError **error);

cJSON *ingest_rows(Request *request, GError **error);

cJSON *list_events(Request *request, GError **error);
cJSON *stream_events(Request *request, GError **error);

cJSON *submit_run(Request *request, GError **error);
cJSON *get_run(Request *request, GError **error);
cJSON *get_run_output(Request *request, GError **error);
cJSON *cancel_run(Request *request, GError **error);
cJSON *refuse_run_now(Request *request, GError **error);
cJSON *list_spark_versions(Request *request, GError **error);

cJSON *get_metrics(Request *request, GError **error);
cJSON *get_readiness(Request *request, GError **error);
cJSON *get_openapi(Request *request, GError **error);

cJSON *execute_statement(Request *request, GError **error);
cJSON *get_statement(Request *request, GError **error);
cJSON *delete_statement(Request *request, GError **error);
cJSON *cancel_statement(Request *request, GError **error);
cJSON *get_result_chunk(Request *request, GError **error);
