#pragma once
#include "daemon/daemon.h"

/* One request to a worker, seen through to its end: through slices, promotion to the heavy lane, and retries.
 * If it writes a table, each try is recorded as an attempt, and its commit is applied and published. */
typedef struct Job Job;

typedef struct {
    enum {
        JOB_STARTED,  /* a try begins. The listener may change its request, but not submit or cancel jobs. */
        JOB_ADVANCED, /* a slice is committed */
        JOB_RETRYING,
        /* After any of the following the job is gone. */
        JOB_DONE,
        JOB_FAILED,
        JOB_ABANDONED, /* the only one that comes outside a step */
    } kind;
    const cJSON *reply;  /* the worker's, where there is one */
    const GError *error; /* for RETRYING, FAILED and ABANDONED */
} JobNews;

/* For queries and validation. Even an idle worker may be dying as it gets a request. */
enum { JOB_RETRIES_WHILE_WAITED_FOR = 1 };

typedef void (*JobListener)(void *owner, const JobNews *news);

struct Job {
    /* The submitter sets these. The strings are borrowed until the job is gone or canceled. */
    Work work;
    cJSON *request; /* taken */
    JobListener listener;
    void *owner;
    int max_retries;
    int64_t update_id; /* these two are its attempts' */
    const char *flow;
    const cJSON *record; /* of a flow's update, for its choice of engine */

    Daemon *daemon;
    char *reason;           /* why it is in its lane */
    Worker *worker;         /* while it runs */
    uint64_t spark_arrival; /* its place among those that wait for a Spark application, or 0 */
    int64_t started_ms, steady_start_ms;
    int64_t since_ms; /* the timer_now_ms at which it began to wait, or to run */
    int64_t attempt_id;
    double progress; /* of the whole flow: the most that the worker has claimed in this try */
    int retries;     /* these three count from the last commit */
    int splits;
    int conflicts;
};

/* These three are called within a step. */
Job *job_submit(Daemon *daemon, const Job *description, const char *reason);
/* Its listener hears no more. Its slot and table are free once its worker has been reaped. Accepts NULL. */
void job_cancel(Job *job, const char *why);

/* Fails a job that is not running, for good. */
void job_refuse(Job *job, const GError *why);

/* Kills all workers that have jobs and drops every job, recording nothing. */
void jobs_abandon(Daemon *daemon, const GError *why);
/* The uuids of the attempts that workers are busy with. */
cJSON *jobs_live_attempts(const Daemon *daemon);
/* When the oldest running job began, or now, by the steady clock. */
int64_t jobs_oldest_start_ms(const Daemon *daemon);

/* A build request. `stamp` and `pipeline_id` may be NULL; `spec` is taken. */
cJSON *job_build_request(const char *pipeline_id, cJSON *spec, const char *stamp);
/* Every message of a failed build. */
cJSON *job_build_errors(const JobNews *news);

/* For the step and the pool. */
void job_start(Job *job);
void job_send(Job *job);
void job_take_reply(void *context, cJSON *reply);
void job_take_progress(void *context, double progress);
