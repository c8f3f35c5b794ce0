#include "daemon/step.h"

#include "base/arena.h"
#include "daemon/spark_lane.h"
#include "daemon/tables.h"
#include "daemon/timekeeper.h"

enum { EVENTS_GATHERED_MS = 20 };

typedef struct {
    void (*call)(Daemon *daemon, void *data);
    void *data;
    GDestroyNotify destroy;
} Sequel;

static void sequel_free(void *data)
{
    Sequel *sequel = data;
    if (sequel->destroy)
        sequel->destroy(sequel->data);
    g_free(sequel);
}

void step_begin(Daemon *daemon)
{
    timekeeper_read_clock(daemon);
    db_begin(daemon->db);
}

static void send_jobs(const GPtrArray *jobs, WorkKind kind)
{
    FOR_EACH (Job, job, jobs)
        if (job->work.kind == kind)
            job_send(job);
}

static void send_job(G_GNUC_UNUSED Daemon *daemon, void *job)
{
    job_send(job);
}

bool step_end(Daemon *daemon, GError **error)
{
    spark_lane_step(daemon->spark);
    int64_t now_ms = timer_now_ms();
    SchedulerActions actions = scheduler_step(daemon->scheduler, now_ms);
    FOR_EACH (Job, job, actions.start) {
        job_start(job);
        /* Upkeep leaves a table alone while its log lacks a commit, which may be this step's. */
        if (job->work.kind == WORK_UPKEEP) {
            tables_hasten_publishing(daemon, job->work.table);
            step_then(daemon, send_job, job, NULL);
        }
    }
    if (actions.wake_at_ms)
        timer_set(daemon->next_step, actions.wake_at_ms - now_ms);
    else
        timer_cancel(daemon->next_step);

    /* Builds and queries write nothing, so they need not wait for the sync. */
    send_jobs(actions.start, WORK_BUILD);
    send_jobs(actions.start, WORK_QUERY);
    g_autoptr(GError) failure = NULL;
    bool committed = db_end(daemon->db, &failure);
    daemon->last_event_ms = daemon->event_ms;
    if (!committed) {
        g_queue_clear_full(&daemon->sequels, sequel_free);
        daemon_start_over(daemon, failure);
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    send_jobs(actions.start, WORK_FLOW);
    if (daemon->heavy_users == 0)
        pool_retire(daemon->pool, LANE_HEAVY);
    for (Sequel *sequel; (sequel = g_queue_pop_head(&daemon->sequels)); sequel_free(sequel))
        sequel->call(daemon, sequel->data);
    return true;
}

void step_then(Daemon *daemon, void (*sequel)(Daemon *daemon, void *data), void *data, GDestroyNotify destroy)
{
    g_queue_push_tail(&daemon->sequels, g_memdup2(&(Sequel){sequel, data, destroy}, sizeof(Sequel)));
}

/* Clients follow events by asking for those after the last time they saw, so no two steps share a time. */
void step_add_event(Daemon *daemon, const Event *event)
{
    daemon->event_ms = MAX(daemon->now_ms, daemon->last_event_ms + 1);
    events_add(daemon->db, event, daemon->event_ms);
    step_wake_followers(daemon);
}

void step_wake_followers(Daemon *daemon)
{
    if (daemon->after_events)
        timer_set_unless_pending(daemon->after_events, EVENTS_GATHERED_MS);
}

void step_tell_scheduler(Daemon *daemon, const SchedulerEvent *event)
{
    scheduler_tell(daemon->scheduler, event, timer_now_ms());
}
