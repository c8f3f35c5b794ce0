#include "daemon/job.h"

#include "base/arena.h"
#include "base/clock.h"
#include "base/error.h"
#include "daemon/engine_choice.h"
#include "daemon/metrics.h"
#include "daemon/spark_lane.h"
#include "daemon/step.h"
#include "daemon/tables.h"
#include "storage/attempts.h"
#include "storage/commit.h"

enum { MAX_SPLITS = 8, MAX_CONFLICTS = 20, FIRST_RETRY_MS = 500, RETRY_DOUBLINGS = 7 };

static void set_member(cJSON *object, const char *key, cJSON *value)
{
    cJSON_DeleteItemFromObjectCaseSensitive(object, key);
    if (value)
        cJSON_AddItemToObject(object, key, value);
}

static void tell_owner(Job *job, const JobNews *news)
{
    if (job->listener)
        job->listener(job->owner, news);
}

static void ask_for_slot(Job *job)
{
    job->since_ms = MAX(timer_now_ms(), job->work.not_before_ms);
    if (job->work.lane == LANE_SPARK)
        spark_lane_admit(job->daemon->spark, job);
    else
        step_tell_scheduler(job->daemon, &(SchedulerEvent){JOB_SUBMITTED, job, job->work});
}

static void enqueue(Job *job, int64_t delay_ms)
{
    job->work.not_before_ms = timer_now_ms() + delay_ms;
    ask_for_slot(job);
}

static Lane lane_for(const Job *job, Lane wanted)
{
    return wanted == LANE_HEAVY && engine_choice_spark_rows(job->record) < 0 ? LANE_SPARK : wanted;
}

static void offer_spark(Job *job)
{
    int64_t rows = engine_choice_spark_rows(job->record);
    if (rows == INT64_MAX)
        return;
    json_add_wide_int(job->request, "spark_rows", rows);
    cJSON_AddItemToObject(job->request, "spark_settings", engine_choice_spark_settings(job->record));
}

Job *job_submit(Daemon *daemon, const Job *description, const char *reason)
{
    Job *job = g_memdup2(description, sizeof *job);
    job->daemon = daemon;
    job->reason = g_strdup(reason);
    job->work.lane = lane_for(job, job->work.lane);
    offer_spark(job);
    daemon->heavy_users += job->work.lane == LANE_HEAVY;
    g_hash_table_add(daemon->jobs, job);
    ask_for_slot(job);
    return job;
}

static void leave_lane(Job *job)
{
    job->worker = NULL;
    g_ptr_array_remove(job->daemon->running, job);
    step_tell_scheduler(job->daemon, &(SchedulerEvent){JOB_LEFT, job});
}

static void job_free(Job *job)
{
    job->daemon->heavy_users -= job->work.lane == LANE_HEAVY;
    g_hash_table_remove(job->daemon->jobs, job);
    cJSON_Delete(job->request);
    g_free(job->reason);
    g_free(job);
}

static void finish(Job *job, const JobNews *news)
{
    tell_owner(job, news);
    job_free(job);
}

void job_refuse(Job *job, const GError *why)
{
    leave_lane(job);
    finish(job, &(JobNews){JOB_FAILED, .error = why});
}

void job_start(Job *job)
{
    Daemon *daemon = job->daemon;
    metrics_count_start(job);
    job->since_ms = timer_now_ms();
    job->started_ms = daemon->now_ms;
    job->steady_start_ms = clock_steady_ms();
    g_ptr_array_add(daemon->running, job);
    if (job->work.table) {
        g_autofree char *uuid = g_uuid_string_random();
        set_member(job->request, "attempt", cJSON_CreateString(uuid));
        const AttemptStart start = {
            uuid, job->update_id, job->flow, job->work.table, lane_name(job->work.lane), job->reason};
        job->attempt_id = attempts_start(daemon->db, &start, daemon->now_ms);
    }
    tell_owner(job, &(JobNews){JOB_STARTED});
}

void job_send(Job *job)
{
    set_member(job->request, "split", job->splits ? cJSON_CreateNumber(job->splits) : NULL);
    job->worker = pool_run(job->daemon->pool, job->work.lane, job->request, job);
}

void job_take_progress(void *context, double progress)
{
    Job *job = context;
    job->progress = MAX(job->progress, progress);
}

static void end_attempt(Job *job, const AttemptEnd *end)
{
    if (job->attempt_id)
        attempts_end(job->daemon->db, job->attempt_id, end, job->daemon->now_ms);
}

static void sweep_afterwards(Job *job)
{
    if (job->attempt_id)
        step_then(job->daemon, tables_sweep, NULL, NULL);
}

void job_cancel(Job *job, const char *why)
{
    if (!job)
        return;
    if (!job->worker) {
        leave_lane(job);
        job_free(job);
        return;
    }
    pool_kill(job->worker);
    end_attempt(job, &(AttemptEnd){.state = "CANCELED", .error = why});
    job->listener = NULL;
}

static void promote(Job *job, Lane lane, const char *reason)
{
    g_free(job->reason);
    job->reason = g_strdup(reason);
    job->daemon->heavy_users -= job->work.lane == LANE_HEAVY;
    job->work.lane = lane_for(job, lane);
    job->daemon->heavy_users += job->work.lane == LANE_HEAVY;
    job->work.promoted = true;
}

/* Readies the job for another try, and returns how soon that is; or -1 if there is to be none. */
static int64_t plan_retry(Job *job, const GError *error, bool is_conflict)
{
    WeirError code = error_code(error);
    if (is_conflict && job->conflicts++ < MAX_CONFLICTS)
        return 0;
    /* A query may only borrow the heavy lane while nothing else wants it. */
    bool may_move = job->work.kind != WORK_QUERY || job->daemon->heavy_users == 0;
    if (code == WEIR_ERROR_OUT_OF_MEMORY && job->work.lane == LANE_LIGHT && may_move) {
        promote(job, LANE_HEAVY, "it ran out of memory in the light lane");
        return 0;
    }
    if (code == WEIR_ERROR_OUT_OF_MEMORY && job->work.kind == WORK_FLOW && job->splits < MAX_SPLITS) {
        job->splits++;
        return 0;
    }
    if (code != WEIR_ERROR_PASSING || job->retries >= job->max_retries)
        return -1;
    int doublings = MIN(job->retries, RETRY_DOUBLINGS);
    job->retries++;
    return (int64_t)FIRST_RETRY_MS << doublings;
}

static void take_failure(Job *job, const cJSON *reply, const GError *error, bool is_conflict)
{
    metrics_count_end(job, reply, false);
    end_attempt(job, &(AttemptEnd){.state = "FAILED",
                                   .error = error->message,
                                   .peak_memory_bytes = json_int(reply, "peak_memory_bytes")});
    sweep_afterwards(job);
    int64_t delay_ms = plan_retry(job, error, is_conflict);
    if (delay_ms < 0) {
        finish(job, &(JobNews){JOB_FAILED, reply, error});
        return;
    }
    tell_owner(job, &(JobNews){JOB_RETRYING, reply, error});
    enqueue(job, delay_ms);
}

/* Why the work was heavy, if it was, and then why the worker did it as it did. */
static char *full_reason(const Job *job, const char *workers_reason)
{
    if (!workers_reason || job->work.lane == LANE_LIGHT || strstr(workers_reason, job->reason))
        return g_strdup(workers_reason);
    return g_strdup_printf("%s; %s", job->reason, workers_reason);
}

static void take_success(Job *job, const cJSON *reply, bool has_more)
{
    metrics_count_end(job, reply, true);
    g_autofree char *reason = full_reason(job, json_string(reply, "reason"));
    end_attempt(job, &(AttemptEnd){.state = "COMPLETED",
                                   .strategy = json_string(reply, "strategy"),
                                   .reason = reason,
                                   .rows_in = json_int(reply, "rows_in"),
                                   .rows_out = json_int(reply, "rows_out"),
                                   .rows_quarantined = json_int(reply, "quarantined_records"),
                                   .warning = json_string(reply, "warning"),
                                   .expectations = json_get(reply, "expectations"),
                                   .peak_memory_bytes = json_int(reply, "peak_memory_bytes")});
    const char *quarantine = json_string(json_get(json_get(reply, "commit"), "quarantine"), "table");
    if (quarantine)
        tables_publish_afterwards(job->daemon, quarantine, true);
    if (json_get(reply, "commit"))
        tables_publish_afterwards(job->daemon, job->work.table, job->work.kind == WORK_FLOW);
    if (job->work.lane == LANE_SPARK)
        spark_lane_note_slice(job->daemon->spark, job, reply);
    if (!has_more) {
        finish(job, &(JobNews){JOB_DONE, reply});
        return;
    }
    job->retries = job->splits = job->conflicts = 0;
    job->work.continues = true;
    set_member(job->request, "continuation", cJSON_Duplicate(json_get(reply, "continuation"), true));
    tell_owner(job, &(JobNews){JOB_ADVANCED, reply});
    enqueue(job, 0);
}

/* Comes first in its step, so that a commit which breaks the transaction fails only its own job. */
static bool apply_commit(Daemon *daemon, const cJSON *reply, GError **error)
{
    const cJSON *commit = json_get(reply, "commit");
    if (!commit || commit_apply(daemon->db, commit, error))
        return true;
    db_rollback(daemon->db);
    db_begin(daemon->db);
    return false;
}

static void take_outcome(Job *job, const cJSON *reply)
{
    const char *outcome = json_string(reply, "outcome");
    bool has_more = g_str_equal(outcome, "more");
    Lane next_lane =
        g_strcmp0(json_string(reply, "lane"), lane_name(LANE_SPARK)) == 0 ? LANE_SPARK : LANE_HEAVY;
    g_autoptr(GError) error = NULL;
    if (has_more || g_str_equal(outcome, "done")) {
        if (apply_commit(job->daemon, reply, &error))
            take_success(job, reply, has_more);
        else
            take_failure(job, reply, error, error_code(error) == WEIR_ERROR_CONFLICT);
    } else if (g_str_equal(outcome, "promote") && job->work.lane < next_lane) {
        if (job->attempt_id)
            attempts_forget(job->daemon->db, job->attempt_id);
        promote(job, next_lane, json_string(reply, "reason") ?: "too much work for a light slot");
        enqueue(job, 0);
    } else {
        const cJSON *failure = json_get(reply, "error");
        fail(&error, error_code_from_name(json_string(failure, "code")), "%s",
             json_string(failure, "message") ?: "the worker's reply makes no sense");
        take_failure(job, reply, error, false);
    }
}

void job_take_reply(void *context, cJSON *reply)
{
    Job *job = context;
    Daemon *daemon = job->daemon;
    step_begin(daemon);
    leave_lane(job);
    job->work.promoted = false;
    job->progress = 0;
    if (job->listener) {
        take_outcome(job, reply);
    } else {
        sweep_afterwards(job);
        job_free(job);
    }
    (void)step_end(daemon, NULL);
    cJSON_Delete(reply);
}

void jobs_abandon(Daemon *daemon, const GError *why)
{
    pool_abandon_jobs(daemon->pool);
    g_ptr_array_set_size(daemon->running, 0);
    g_autoptr(GList) jobs = g_hash_table_get_keys(daemon->jobs);
    for (GList *job = jobs; job; job = job->next)
        finish(job->data, &(JobNews){JOB_ABANDONED, .error = why});
}

cJSON *jobs_live_attempts(const Daemon *daemon)
{
    cJSON *uuids = cJSON_CreateArray();
    FOR_EACH (Job, job, daemon->running)
        if (job->attempt_id)
            cJSON_AddItemToArray(uuids, cJSON_CreateString(json_string(job->request, "attempt")));
    return uuids;
}

int64_t jobs_oldest_start_ms(const Daemon *daemon)
{
    int64_t oldest_ms = clock_steady_ms();
    FOR_EACH (Job, job, daemon->running)
        oldest_ms = MIN(oldest_ms, job->steady_start_ms);
    return oldest_ms;
}

cJSON *job_build_request(const char *pipeline_id, cJSON *spec, const char *stamp)
{
    cJSON *request = cJSON_CreateObject();
    json_add_string(request, "kind", "build");
    json_add_string(request, "pipeline_id", pipeline_id);
    json_add_string(request, "stamp", stamp);
    cJSON_AddItemToObject(request, "spec", spec);
    return request;
}

cJSON *job_build_errors(const JobNews *news)
{
    const cJSON *errors = json_get(news->reply, "errors");
    const char *message = news->error->message;
    return cJSON_GetArraySize(errors) > 0 ? cJSON_Duplicate(errors, true)
                                          : cJSON_CreateStringArray(&message, 1);
}
