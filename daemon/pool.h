#pragma once
#include "base/json.h"
#include "daemon/budget.h"

#include <event2/event.h>

/* The worker processes, and the lines of engine/protocol.h that pass to and from them. */
typedef struct Pool Pool;
typedef struct Worker Worker;

typedef struct {
    const char *folder; /* this and the next three are borrowed */
    char **allowed_paths, **secret_paths;
    const Budget *budget;
    int64_t stall_ms; /* how long a worker may hang before it is killed; 0: for ever */
    bool keep_warm;   /* start a light worker before it is needed */
    /* Called from the event loop only. Each request gets one reply, which the callee takes. If the worker was
     * lost or killed, hung or outgrew its slot, it is a failure made up here once the process can do no more.
     */
    void (*on_reply)(void *job, cJSON *reply);
    void (*on_progress)(void *job, double progress);
} PoolOptions;

Pool *pool_new(struct event_base *loop, const PoolOptions *options);
/* Returns when every worker has ended. No more replies come. Accepts NULL. */
void pool_free(Pool *pool);

/* Gives the request to an idle worker or a new one; the caller keeps count of the slots. The result is valid
 * until the reply. */
Worker *pool_run(Pool *pool, Lane lane, const cJSON *request, void *job);
void pool_kill(Worker *worker);
/* What the lane's workers hold now. */
int64_t pool_memory_bytes(const Pool *pool, Lane lane);
/* Lets the lane's idle workers exit. */
void pool_retire(Pool *pool, Lane lane);
/* Kills every worker that has a job and waits for its end. Those jobs get no reply. */
void pool_abandon_jobs(Pool *pool);
