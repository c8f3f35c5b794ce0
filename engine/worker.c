#include "engine/worker.h"

#include "base/error.h"
#include "engine/expectation_counts.h"
#include "engine/file_scan.h"
#include "engine/index/found_rows.h"
#include "engine/index/indexer.h"
#include "engine/index/sieve.h"
#include "engine/inference/inference.h"
#include "engine/jobs.h"
#include "engine/live_rows.h"
#include "engine/protocol.h"
#include "engine/spark/link.h"
#include "sql/print_duckdb.h"

#include <stdio.h>
#include <unistd.h>

enum {
    /* DuckDB overshoots its limit by about 30%. */
    DUCKDB_PERCENT = 70,
    PROGRESS_INTERVAL_US = 200 * 1000,
};

typedef struct {
    Session session;
    /* Guards standard output and `is_busy`, so that no progress line follows its job's reply. */
    GMutex lock;
    GCond changed;
    bool is_busy, is_leaving;
} Worker;

static void send_line(const cJSON *message)
{
    g_autofree char *line = json_print(message);
    (void)puts(line);
    (void)fflush(stdout);
}

static void *report_progress(void *context)
{
    Worker *worker = context;
    Session *session = &worker->session;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&worker->lock);
    while (!worker->is_leaving) {
        g_cond_wait_until(&worker->changed, &worker->lock, g_get_monotonic_time() + PROGRESS_INTERVAL_US);
        double statement = !worker->is_busy             ? -1
                           : session->options->on_spark ? g_atomic_int_get(&session->spark_progress) / 1e6
                                                        : duck_progress(session->duck);
        if (statement < 0)
            continue;
        g_autoptr(cJSON) message = cJSON_CreateObject();
        double millionths = g_atomic_int_get(&session->progress_start) +
                            MIN(statement, 1) * g_atomic_int_get(&session->progress_span);
        cJSON_AddNumberToObject(message, "progress", millionths / 1e6);
        send_line(message);
    }
    return NULL;
}

static void reset_peak_memory(void)
{
    (void)g_file_set_contents_full("/proc/self/clear_refs", "5", -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}

static int64_t peak_memory_bytes(void)
{
    g_autofree char *status = NULL;
    const char *line =
        g_file_get_contents("/proc/self/status", &status, NULL, NULL) ? strstr(status, "VmHWM:") : NULL;
    return line ? g_ascii_strtoll(line + strlen("VmHWM:"), NULL, 10) * 1024 : 0;
}

static bool run_job(Job *job, GError **error)
{
    const char *kind = json_string(job->request, "kind");
    if (g_strcmp0(kind, "build") == 0)
        return build_job(job, error);
    if (g_strcmp0(kind, "query") == 0)
        return query_job(job, error);
    if (g_strcmp0(kind, "look") == 0)
        return look_job(job, error);
    if (g_strcmp0(kind, "reread") == 0)
        return reread_job(job, error);
    if (g_strcmp0(kind, "upkeep") == 0)
        return upkeep_job(job, error);
    FlowRun *run = flow_run_open(job, error);
    if (!run || (job->session->options->on_spark && !spark_link_open(job, run->flow->configuration, error)))
        return false;
    bool is_done = run->flow->streaming ? stream_job(run, error) : view_job(run, error);
    if (job->spark)
        spark_link_report(job);
    return is_done;
}

static void describe_failure(cJSON *reply, const GError *error)
{
    cJSON_DeleteItemFromObjectCaseSensitive(reply, "outcome");
    json_add_string(reply, "outcome", "failed");
    g_autofree char *message = g_utf8_make_valid(error->message, -1);
    cJSON *failure = cJSON_AddObjectToObject(reply, "error");
    json_add_string(failure, "code", error_code_name(error_code(error)));
    json_add_string(failure, "message", message);
}

static void answer(Worker *worker, const cJSON *request)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GError) error = NULL;
    access_hide(worker->session.access, worker->session.options->secret_paths);
    Job *job = job_new(arena, &worker->session, request);
    reset_peak_memory();
    job_set_progress(job, 0, 0);
    g_mutex_lock(&worker->lock);
    worker->is_busy = true;
    g_mutex_unlock(&worker->lock);

    if (!inference_run(job, run_job, &error))
        describe_failure(job->reply, error);
    job_discard_files(job);
    json_add_int(job->reply, "peak_memory_bytes", peak_memory_bytes());

    g_mutex_lock(&worker->lock);
    worker->is_busy = false;
    send_line(job->reply);
    g_mutex_unlock(&worker->lock);
    job_clean_up(job);
    if (worker->session.indexer)
        indexer_start(worker->session.indexer);
}

/* A second fence: Weir reads users' files itself, so DuckDB needs only the tables. */
static bool confine(Duck *duck, const char *data_folder, GError **error)
{
    g_autofree char *tables = g_strconcat(data_folder, "/tables/", NULL);
    g_autoptr(GString) sql = g_string_new("SET allowed_directories = [");
    print_duckdb_string(tables, sql);
    g_string_append(sql, ", ");
    duck_print_path(tables, sql);
    g_string_append(sql, "]; SET enable_external_access = false");
    return duck_run(duck, sql->str, error);
}

static bool open_session(Session *session, GError **error)
{
    const WorkerOptions *options = session->options;
    g_autofree char *spill = g_strdup_printf("%s/tmp/spill-%d", options->data_folder, getpid());
    DuckOptions limits = {options->memory_bytes / 100 * DUCKDB_PERCENT, options->threads, spill};
    /* Data files never change, so what DuckDB remembers of them stays true. */
    const char *settings = "SET preserve_insertion_order = false; SET parquet_metadata_cache = true;"
                           "SET enable_external_file_cache = false; SET enable_progress_bar_print = false";
    session->indexer = options->heavy ? NULL : indexer_new();
    session->access = access_new(options->data_folder, options->allowed_paths);
    return (session->db = db_open(options->data_folder, false, error)) &&
           (session->duck = duck_open(&limits, error)) && duck_run(session->duck, settings, error) &&
           confine(session->duck, options->data_folder, error) &&
           (!options->heavy || duck_run(session->duck, "SET enable_progress_bar = true", error)) &&
           file_scan_register(session->duck, error) && live_rows_register(session, error) &&
           sieve_register(session, error) && found_rows_register(session, error) &&
           expectation_counts_register(session, error);
}

static bool answer_requests(Worker *worker, GError **error)
{
    g_autofree char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, stdin) > 0) {
        g_autoptr(cJSON) request = json_parse(line, error);
        if (!request)
            return false;
        answer(worker, request);
    }
    return true;
}

bool worker_serve(const WorkerOptions *options, GError **error)
{
    /* Standard output carries the replies. */
    g_log_writer_default_set_use_stderr(true);
    Worker worker = {.session.options = options};
    bool served = open_session(&worker.session, error);
    /* Light jobs end before anyone could watch them. */
    GThread *reporter =
        served && options->heavy ? g_thread_new(PROGRESS_THREAD, report_progress, &worker) : NULL;
    served = served && answer_requests(&worker, error);
    if (reporter) {
        g_mutex_lock(&worker.lock);
        worker.is_leaving = true;
        g_cond_signal(&worker.changed);
        g_mutex_unlock(&worker.lock);
        g_thread_join(reporter);
    }
    indexer_free(worker.session.indexer);
    duck_close(worker.session.duck);
    db_close(worker.session.db);
    access_free(worker.session.access);
    return served;
}
