#include "daemon/daemon.h"

#include "base/clock.h"
#include "base/error.h"
#include "daemon/chores.h"
#include "daemon/destination.h"
#include "daemon/duty.h"
#include "daemon/job.h"
#include "daemon/log.h"
#include "daemon/mending.h"
#include "daemon/metrics.h"
#include "daemon/priority.h"
#include "daemon/publisher.h"
#include "daemon/run.h"
#include "daemon/schedule.h"
#include "daemon/spark_lane.h"
#include "daemon/statement.h"
#include "daemon/step.h"
#include "daemon/tables.h"
#include "daemon/timekeeper.h"
#include "daemon/update.h"
#include "daemon/webhooks.h"
#include "storage/attempts.h"
#include "storage/inbox.h"

#include <signal.h>
#include <sys/resource.h>

enum { CLIENT_WATCH_MS = 20, RECOVERY_MS = 500, RECOVERY_DOUBLINGS = 5, CALM_MS = 60 * 1000 };

static Scheduler *new_scheduler(const Budget *budget)
{
    return scheduler_new(budget->lanes[LANE_LIGHT].slots, budget->lanes[LANE_HEAVY].slots);
}

static void drop_work(Daemon *daemon, const GError *why)
{
    jobs_abandon(daemon, why);
    g_hash_table_remove_all(daemon->updates);
    scheduler_free(daemon->scheduler);
    daemon->scheduler = new_scheduler(&daemon->options.budget);
}

static void record_abandoned(Daemon *daemon, const char *why, int64_t end_ms)
{
    g_autoptr(cJSON) live = jobs_live_attempts(daemon);
    attempts_abandon(daemon->db, live, why, end_ms);
}

static bool resume(Daemon *daemon, const char *why, int64_t since_ms)
{
    tables_free_space(daemon);
    step_begin(daemon);
    db_probe(daemon->db);
    record_abandoned(daemon, why, since_ms);
    updates_resume(daemon);
    step_then(daemon, tables_sweep, NULL, NULL);
    return step_end(daemon, NULL);
}

void daemon_start_over(Daemon *daemon, const GError *why)
{
    log_warning("%s. Running jobs were stopped; updates resume once state.db can be written.", why->message);
    int64_t now_ms = clock_now_ms();
    daemon->outages = ABS(now_ms - daemon->outage_at_ms) < CALM_MS ? daemon->outages + 1 : 0;
    daemon->outage_at_ms = now_ms;
    g_clear_error(&daemon->outage);
    daemon->outage = g_error_copy(why);
    drop_work(daemon, why);
    timer_set(daemon->recovery, RECOVERY_MS << MIN(daemon->outages, RECOVERY_DOUBLINGS));
}

static void recover(void *context)
{
    Daemon *daemon = context;
    g_autoptr(GError) outage = g_steal_pointer(&daemon->outage);
    if (resume(daemon, outage->message, daemon->outage_at_ms))
        log_info("resuming from state.db");
}

void daemon_announce_end(Daemon *daemon, const char *id)
{
    if (daemon->on_end)
        daemon->on_end(daemon->listener, id);
}

static void on_signal(G_GNUC_UNUSED int number, G_GNUC_UNUSED short what, void *loop)
{
    (void)event_base_loopbreak(loop);
}

/* An update that has lost its last watcher is left to be resumed. */
static void watch_clients(void *context)
{
    Daemon *daemon = context;
    if (folder_shut_out_clients(daemon->options.folder) &&
        (g_hash_table_size(daemon->updates) > 0 || chores_are_done(daemon->chores)))
        (void)event_base_loopbreak(daemon->loop);
    timer_set(daemon->client_watch, CLIENT_WATCH_MS);
}

static void take_a_step(void *daemon)
{
    step_begin(daemon);
    (void)step_end(daemon, NULL);
}

static void make_loop(Daemon *daemon)
{
    struct event_config *config = event_config_new();
    (void)event_config_set_flag(config, EVENT_BASE_FLAG_PRECISE_TIMER | EVENT_BASE_FLAG_NO_CACHE_TIME);
    daemon->loop = event_base_new_with_config(config);
    event_config_free(config);
    daemon->next_step = timer_new(daemon->loop, take_a_step, daemon);
    daemon->background = background_new(daemon->loop);
    daemon->next_retry = timer_new(daemon->loop, updates_retry, daemon);
    daemon->recovery = timer_new(daemon->loop, recover, daemon);
    daemon->client_watch = timer_new(daemon->loop, watch_clients, daemon);
    for (size_t i = 0; i < G_N_ELEMENTS(daemon->signals); i++) {
        daemon->signals[i] = evsignal_new(daemon->loop, i ? SIGINT : SIGTERM, on_signal, daemon->loop);
        (void)evsignal_add(daemon->signals[i], NULL);
    }
}

static void prepare_process(void)
{
    priority_start_daemon();
    /* A closed pipe or a file size limit is a failed write, which is reported. */
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    /* Every waiting client holds a descriptor. */
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        (void)setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}

Daemon *daemon_new(const DaemonOptions *options, GError **error)
{
    if (!destinations_check(options->allowed_webhooks, error))
        return NULL;
    prepare_process();
    Db *db = db_open(options->folder->path, true, error);
    if (!db)
        return NULL;
    g_autoptr(Daemon) daemon = g_new(Daemon, 1);
    *daemon = (Daemon){
        .options = *options,
        .db = db,
        .scheduler = new_scheduler(&options->budget),
        .jobs = g_hash_table_new(NULL, NULL),
        .running = g_ptr_array_new(),
        .updates = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, update_free),
        .asked_for = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .light_job_ms = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .unpublished = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .push_lines = g_hash_table_new(g_str_hash, g_str_equal),
        .push_targets = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .statements = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, statement_free),
    };
    make_loop(daemon);
    daemon->publisher = publisher_new(daemon);
    daemon->pool = pool_new(daemon->loop, &(PoolOptions){.folder = options->folder->path,
                                                         .allowed_paths = options->allowed_paths,
                                                         .secret_paths = options->secret_paths,
                                                         .budget = &daemon->options.budget,
                                                         .stall_ms = options->stall_seconds * 1000,
                                                         .keep_warm = !options->is_private,
                                                         .on_reply = job_take_reply,
                                                         .on_progress = job_take_progress});
    daemon->spark = spark_lane_new(daemon);
    daemon->chores = chores_new(daemon);
    daemon->mending = mending_new(daemon);
    daemon->metrics = metrics_new();
    daemon->runs = duty_new(daemon, runs_advance);
    daemon->schedules = duty_new(daemon, schedule_start_due);
    daemon->webhooks = webhooks_new(daemon);
    if (!timekeeper_start(daemon, error) || !inbox_follow_folder(db, error) || !tables_recover(daemon, error))
        return NULL;
    (void)resume(daemon, "the daemon was killed", clock_now_ms());
    return g_steal_pointer(&daemon);
}

void daemon_run(Daemon *daemon)
{
    if (daemon->options.is_private)
        timer_set(daemon->client_watch, CLIENT_WATCH_MS);
    (void)event_base_dispatch(daemon->loop);
}

void daemon_stop(Daemon *daemon)
{
    g_autoptr(GError) why = g_error_new(WEIR_ERROR, WEIR_ERROR_PASSING, "the daemon was stopped");
    drop_work(daemon, why);
    step_begin(daemon);
    record_abandoned(daemon, why->message, daemon->now_ms);
    step_then(daemon, tables_sweep, NULL, NULL);
    (void)step_end(daemon, NULL);
    log_info("stopped");
}

void daemon_free(Daemon *daemon)
{
    if (!daemon)
        return;
    g_autoptr(GError) why = g_error_new(WEIR_ERROR, WEIR_ERROR_PASSING, "the daemon was stopped");
    drop_work(daemon, why);
    background_free(daemon->background);
    publisher_free(daemon->publisher);
    watcher_free(daemon->watcher);
    pool_free(daemon->pool);
    spark_lane_free(daemon->spark);
    chores_free(daemon->chores);
    mending_free(daemon->mending);
    webhooks_free(daemon->webhooks);
    duty_free(daemon->schedules);
    duty_free(daemon->runs);
    metrics_free(daemon->metrics);
    g_hash_table_unref(daemon->push_lines);
    g_hash_table_unref(daemon->push_targets);
    g_hash_table_unref(daemon->statements);
    g_hash_table_unref(daemon->light_job_ms);
    g_hash_table_unref(daemon->unpublished);
    g_hash_table_unref(daemon->asked_for);
    g_hash_table_unref(daemon->updates);
    g_hash_table_unref(daemon->jobs);
    g_ptr_array_unref(daemon->running);
    scheduler_free(daemon->scheduler);
    timer_free(daemon->next_step);
    timer_free(daemon->next_retry);
    timer_free(daemon->recovery);
    timer_free(daemon->client_watch);
    for (size_t i = 0; i < G_N_ELEMENTS(daemon->signals); i++)
        event_free(daemon->signals[i]);
    event_base_free(daemon->loop);
    db_close(daemon->db);
    g_clear_error(&daemon->outage);
    g_free(daemon);
}
