#include "daemon/spark_lane.h"

#include "base/arena.h"
#include "base/error.h"
#include "daemon/step.h"

enum {
    WATCH_MS = 10 * 1000,
    /* An update that has had nothing for Spark this long gives the cluster back, though it may ask again. */
    IDLE_MS = 60 * 1000,
    /* Applications in a row that may be killed before they are ready. */
    MAX_LOST_STARTS = 3,
};

typedef enum { PHASE_NONE, PHASE_STARTING, PHASE_READY, PHASE_STOPPING } Phase;

struct SparkLane {
    Daemon *daemon;
    Timer *watch;
    uint64_t last_arrival;
    bool has_waiting; /* some job may wait for an application */

    Phase phase;
    SparkApplication *application;
    char *application_id;
    int64_t busy_at_ms;

    /* The update that the application serves, or last served. */
    int64_t update_id;
    cJSON *record;
    int lost_starts;
    GError *refusal; /* why it gets no application */
};

/* Takes `details`, which may be NULL. */
static void add_event(SparkLane *lane, const Job *job, const char *state, const char *message, cJSON *details,
                      const GError *error)
{
    details = details ?: cJSON_CreateObject();
    json_add_string(details, "state", state);
    json_add_string(details, "application_id", lane->application_id);
    const EventOrigin origin = {
        json_string(lane->record, "pipeline_id"), json_string(json_get(lane->record, "config"), "name"),
        json_string(lane->record, "update_id"), job ? job->flow : NULL, job ? job->work.table : NULL};
    step_add_event(lane->daemon,
                   &(Event){origin, "spark_progress", error ? "WARN" : "INFO", message, details, error});
}

/* A canceled job has no listener, and its update may be gone. */
static bool is_served(const SparkLane *lane, const Job *job)
{
    return job->listener && job->record && job->update_id == lane->update_id;
}

static GPtrArray *jobs_of_update(const SparkLane *lane)
{
    GPtrArray *jobs = g_ptr_array_new();
    GHashTableIter all;
    g_hash_table_iter_init(&all, lane->daemon->jobs);
    for (void *job; g_hash_table_iter_next(&all, &job, NULL);)
        if (is_served(lane, job))
            g_ptr_array_add(jobs, job);
    return jobs;
}

void spark_lane_admit(SparkLane *lane, Job *job)
{
    job->spark_arrival = ++lane->last_arrival;
    lane->has_waiting = true;
}

static void on_ready(void *context, const char *id)
{
    SparkLane *lane = context;
    if (lane->phase != PHASE_STARTING)
        return;
    lane->phase = PHASE_READY;
    lane->application_id = g_strdup(id);
    lane->lost_starts = 0;
    g_autofree char *message = g_strdup_printf("Spark application %s is running.", id);
    step_begin(lane->daemon);
    add_event(lane, NULL, "RUNNING", message, NULL, NULL);
    (void)step_end(lane->daemon, NULL);
}

/* Running jobs fail by themselves, and are tried again. */
static void take_back_queued_jobs(SparkLane *lane)
{
    g_autoptr(GPtrArray) jobs = jobs_of_update(lane);
    FOR_EACH (Job, job, jobs)
        if (job->work.lane == LANE_SPARK && !job->worker && !job->spark_arrival) {
            step_tell_scheduler(lane->daemon, &(SchedulerEvent){JOB_LEFT, job});
            spark_lane_admit(lane, job);
        }
}

static void on_end(void *context, const GError *why)
{
    SparkLane *lane = context;
    step_begin(lane->daemon);
    if (lane->phase != PHASE_STOPPING) {
        g_autofree char *message = g_strdup_printf("The Spark application has FAILED. %s", why->message);
        add_event(lane, NULL, "FAILED", message, NULL, why);
        take_back_queued_jobs(lane);
    }
    if (lane->phase == PHASE_STARTING &&
        (error_code(why) != WEIR_ERROR_PASSING || ++lane->lost_starts >= MAX_LOST_STARTS))
        fail(&lane->refusal, WEIR_ERROR_INVALID, "Spark did not start: %s", why->message);
    lane->phase = PHASE_NONE;
    lane->busy_at_ms = timer_now_ms();
    g_clear_pointer(&lane->application, spark_application_free);
    g_clear_pointer(&lane->application_id, g_free);
    (void)step_end(lane->daemon, NULL);
}

static void start_application(SparkLane *lane)
{
    const DaemonOptions *options = &lane->daemon->options;
    if (!options->spark.home) {
        fail(&lane->refusal, WEIR_ERROR_INVALID,
             "this job is meant for Spark, but the daemon has none. Start it with --spark-home and "
             "--spark-master, or set engine to embedded");
        return;
    }
    g_autofree char *name = g_strconcat("weir-", json_string(lane->record, "update_id"), NULL);
    lane->application =
        spark_application_start(lane->daemon->loop, options->folder->path, &options->spark, name,
                                (SparkListener){on_ready, on_end, lane}, &lane->refusal);
    if (!lane->application) {
        g_prefix_error(&lane->refusal, "Spark did not start: ");
        return;
    }
    lane->phase = PHASE_STARTING;
    add_event(lane, NULL, "STARTING", "A Spark application is starting.", NULL, NULL);
    timer_set(lane->watch, WATCH_MS);
}

/* Of those that wait, the first to come; but any of a refused update before that. */
static Job *next_waiting(const SparkLane *lane)
{
    Job *first = NULL;
    GHashTableIter all;
    g_hash_table_iter_init(&all, lane->daemon->jobs);
    for (void *key; g_hash_table_iter_next(&all, &key, NULL);) {
        Job *job = key;
        if (job->spark_arrival && lane->refusal && is_served(lane, job))
            return job;
        if (job->spark_arrival && (!first || job->spark_arrival < first->spark_arrival))
            first = job;
    }
    return first;
}

static void serve_next_update(SparkLane *lane)
{
    for (Job *job; lane->phase == PHASE_NONE && (lane->has_waiting = (job = next_waiting(lane)) != NULL);) {
        /* A continuous update outlasts the cause of a refusal. */
        if (g_strcmp0(json_string(job->record, "update_id"), json_string(lane->record, "update_id")) != 0 ||
            timer_now_ms() - lane->busy_at_ms >= IDLE_MS) {
            lane->busy_at_ms = timer_now_ms();
            cJSON_Delete(lane->record);
            lane->record = cJSON_Duplicate(job->record, true);
            lane->update_id = job->update_id;
            lane->lost_starts = 0;
            g_clear_error(&lane->refusal);
        }
        if (lane->refusal)
            job_refuse(job, lane->refusal);
        else
            start_application(lane);
    }
}

static void serve_update(SparkLane *lane)
{
    int64_t now_ms = timer_now_ms();
    g_autoptr(GPtrArray) jobs = jobs_of_update(lane);
    FOR_EACH (Job, job, jobs) {
        if (job->work.lane == LANE_SPARK)
            lane->busy_at_ms = now_ms;
        if (job->spark_arrival && lane->phase == PHASE_READY) {
            job->spark_arrival = 0;
            step_tell_scheduler(lane->daemon, &(SchedulerEvent){JOB_SUBMITTED, job, job->work});
        }
    }
    if (jobs->len && now_ms - lane->busy_at_ms < IDLE_MS)
        return;
    lane->phase = PHASE_STOPPING;
    spark_application_stop(lane->application);
    add_event(lane, NULL, "RELEASED", "The Spark application is released.", NULL, NULL);
}

void spark_lane_step(SparkLane *lane)
{
    if (lane->phase == PHASE_STARTING || lane->phase == PHASE_READY)
        serve_update(lane);
    if (lane->has_waiting)
        serve_next_update(lane);
    if (lane->phase != PHASE_READY)
        pool_retire(lane->daemon->pool, LANE_SPARK);
}

void spark_lane_note_slice(SparkLane *lane, const Job *job, const cJSON *reply)
{
    const cJSON *work = json_get(reply, "spark");
    g_autoptr(GString) message = g_string_new(NULL);
    g_string_printf(message, "Flow '%s' ran %d of its statements on Spark.", job->flow,
                    (int)json_int(work, "statements"));
    if (json_int(work, "decoded_bytes"))
        g_string_append(message, " Its source files were decoded on the daemon's machine.");
    if (json_get(work, "kept_embedded"))
        g_string_append_printf(message, " It used the embedded engine, because %s.",
                               json_string(work, "kept_embedded"));
    add_event(lane, job, "COMMITTED", message->str, cJSON_Duplicate(work, true), NULL);
}

/* Slices on Spark are long, so their progress is recorded in between. */
static void watch(void *context)
{
    SparkLane *lane = context;
    Daemon *daemon = lane->daemon;
    if (lane->phase == PHASE_NONE)
        return;
    timer_set(lane->watch, WATCH_MS);
    step_begin(daemon);
    FOR_EACH (Job, job, daemon->running) {
        if (job->work.lane != LANE_SPARK || !is_served(lane, job) || job->progress <= 0)
            continue;
        g_autofree char *message =
            g_strdup_printf("Flow '%s' is RUNNING on Spark, %.0f%% done.", job->flow, job->progress * 100);
        cJSON *details = cJSON_CreateObject();
        cJSON_AddNumberToObject(details, "progress", job->progress);
        add_event(lane, job, "WORKING", message, details, NULL);
    }
    (void)step_end(daemon, NULL);
}

SparkLane *spark_lane_new(Daemon *daemon)
{
    spark_application_sweep(daemon->options.folder->path);
    SparkLane *lane = g_new(SparkLane, 1);
    *lane = (SparkLane){.daemon = daemon, .watch = timer_new(daemon->loop, watch, lane)};
    return lane;
}

void spark_lane_free(SparkLane *lane)
{
    if (!lane)
        return;
    spark_application_free(lane->application);
    timer_free(lane->watch);
    cJSON_Delete(lane->record);
    g_clear_error(&lane->refusal);
    g_free(lane->application_id);
    g_free(lane);
}
