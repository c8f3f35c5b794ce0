#include "daemon/metrics.h"

#include "base/clock.h"
#include "daemon/process.h"
#include "storage/deliveries.h"
#include "storage/gauges.h"
#include "storage/runs.h"

#include <unistd.h>

#define COUNTER(variable, name, ...)                                                                         \
    static const Metric variable = {"weir_" name "_total", METRIC_COUNTER, __VA_ARGS__}
#define GAUGE(variable, name, ...) static const Metric variable = {"weir_" name, METRIC_GAUGE, __VA_ARGS__}
#define TIMES(variable, name, ...)                                                                           \
    static const Metric variable = {"weir_" name "_seconds", METRIC_HISTOGRAM, __VA_ARGS__}

TIMES(job_times, "job_duration", "How long each try at a job, or slice of one, ran.", {"lane", "kind"});
TIMES(job_waits, "job_wait", "How long it waited for its slot.", {"lane", "kind"});
COUNTER(job_failures, "job_failures", "Tries that failed.", {"lane", "kind"});
COUNTER(updates, "updates", "Updates that ended.", {"pipeline", "pipeline_id", "state"});
COUNTER(skipped_times, "schedule_skips", "Scheduled times at which an update was still active.",
        {"pipeline", "pipeline_id"});
COUNTER(table_time, "table_job_seconds", "Time that workers spent on the table's flows.",
        {"pipeline", "table"});
COUNTER(table_rows, "table_processed_rows",
        "Rows that the table's flows read, wrote, dropped or quarantined.", {"pipeline", "table", "action"});
COUNTER(expectation_rows, "expectation_rows", "Rows that passed or failed an expectation.",
        {"pipeline", "table", "expectation", "result"});
COUNTER(webhook_calls, "webhook_calls", "Calls that were delivered, retried or dropped.", {"outcome"});

GAUGE(build_info, "build_info", "Always 1.", {"version"});
GAUGE(start_time, "start_timestamp_seconds", "When the daemon started.");
GAUGE(degraded, "degraded", "1 while state.db cannot be written.");
GAUGE(lane_slots, "lane_slots", "Jobs that the lane runs at once.", {"lane"});
GAUGE(lane_running, "lane_running_jobs", "Jobs that hold a slot.", {"lane"});
GAUGE(lane_waiting, "lane_waiting_jobs", "Jobs that wait for a slot or for their next try.", {"lane"});
GAUGE(lane_wait, "lane_longest_wait_seconds", "How long the oldest of those has waited, upkeep aside.",
      {"lane"});
GAUGE(slot_memory, "lane_slot_memory_bytes", "What one of the lane's jobs may hold.", {"lane"});
GAUGE(lane_memory, "lane_memory_bytes", "Resident anonymous memory of the lane's workers.", {"lane"});
GAUGE(daemon_memory, "daemon_memory_bytes", "Resident anonymous memory of the daemon itself.");
GAUGE(memory_budget, "memory_budget_bytes", "What all processes together may hold.");
GAUGE(active_tasks, "run_tasks", "Tasks of the Jobs API's active runs.");
GAUGE(waiting_calls, "webhook_waiting_calls", "Calls that have yet to succeed.");

struct Metrics {
    Tally *counters;
    Gauges *gauges;
    int64_t started_ms;
};

Metrics *metrics_new(void)
{
    return g_memdup2(&(Metrics){tally_new(), gauges_new(), clock_now_ms()}, sizeof(Metrics));
}

void metrics_free(Metrics *metrics)
{
    if (!metrics)
        return;
    tally_free(metrics->counters);
    gauges_free(metrics->gauges);
    g_free(metrics);
}

static double seconds_since(int64_t timer_ms)
{
    return (double)MAX(timer_now_ms() - timer_ms, 0) / 1000;
}

void metrics_count_start(const Job *job)
{
    tally_add(job->daemon->metrics->counters, &job_waits, seconds_since(job->since_ms),
              lane_name(job->work.lane), work_kind_name(job->work.kind));
}

static void count_rows(Tally *counters, const char *pipeline, const char *table, const cJSON *reply)
{
    static const char *const actions[][2] = {{"read", "rows_in"},
                                             {"written", "rows_out"},
                                             {"dropped", "dropped_records"},
                                             {"quarantined", "quarantined_records"}};
    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++)
        tally_add(counters, &table_rows, json_int(reply, actions[i][1]), pipeline, table, actions[i][0]);
    const cJSON *counts;
    cJSON_ArrayForEach (counts, json_get(reply, "expectations")) {
        const char *name = json_string(counts, "name");
        tally_add(counters, &expectation_rows, json_int(counts, "passed_records"), pipeline, table, name,
                  "passed");
        tally_add(counters, &expectation_rows, json_int(counts, "failed_records"), pipeline, table, name,
                  "failed");
    }
}

void metrics_count_end(const Job *job, const cJSON *reply, bool succeeded)
{
    Tally *counters = job->daemon->metrics->counters;
    const char *lane = lane_name(job->work.lane), *kind = work_kind_name(job->work.kind);
    double seconds = seconds_since(job->since_ms);
    tally_add(counters, &job_times, seconds, lane, kind);
    tally_add(counters, &job_failures, !succeeded, lane, kind);
    if (!job->flow || !job->work.table)
        return;
    const char *pipeline = json_string(json_get(job->record, "config"), "name");
    tally_add(counters, &table_time, seconds, pipeline, job->work.table);
    if (succeeded)
        count_rows(counters, pipeline, job->work.table, reply);
}

/* A counter that first appears above 0 shows no rise. */
void metrics_count_update(Daemon *daemon, const EventOrigin *origin, const char *state)
{
    static const char *const ends[] = {"COMPLETED", "FAILED", "CANCELED"};
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++)
        tally_add(daemon->metrics->counters, &updates, g_str_equal(ends[i], state), origin->pipeline_name,
                  origin->pipeline_id, ends[i]);
}

void metrics_count_skipped_time(Daemon *daemon, const cJSON *spec)
{
    tally_add(daemon->metrics->counters, &skipped_times, 1, json_string(spec, "name"),
              json_string(spec, "id"));
}

void metrics_count_webhook(Daemon *daemon, const char *outcome)
{
    tally_add(daemon->metrics->counters, &webhook_calls, 1, outcome);
}

void metrics_forget_pipeline(Daemon *daemon, const char *name)
{
    tally_forget(daemon->metrics->counters, "pipeline", name);
}

static void read_lane(const Daemon *daemon, Lane lane, Tally *tally)
{
    int running = 0, waiting = 0;
    double longest_wait = 0;
    GHashTableIter jobs;
    g_hash_table_iter_init(&jobs, daemon->jobs);
    for (void *item; g_hash_table_iter_next(&jobs, &item, NULL);) {
        const Job *job = item;
        if (job->work.lane != lane)
            continue;
        ++*(job->worker ? &running : &waiting);
        if (!job->worker && job->work.kind != WORK_UPKEEP)
            longest_wait = MAX(longest_wait, seconds_since(job->since_ms));
    }
    const char *name = lane_name(lane);
    tally_add(tally, &lane_slots, daemon->options.budget.lanes[lane].slots, name);
    tally_add(tally, &lane_running, running, name);
    tally_add(tally, &lane_waiting, waiting, name);
    tally_add(tally, &lane_wait, longest_wait, name);
    tally_add(tally, &slot_memory, daemon->options.budget.lanes[lane].slot_bytes, name);
    tally_add(tally, &lane_memory, pool_memory_bytes(daemon->pool, lane), name);
}

static void read_daemon(const Daemon *daemon, Tally *tally)
{
    tally_add(tally, &build_info, 1, WEIR_VERSION);
    tally_add(tally, &start_time, (double)daemon->metrics->started_ms / 1000, NULL);
    tally_add(tally, &degraded, daemon->outage != NULL, NULL);
    tally_add(tally, &daemon_memory, process_memory_bytes(&(Process){getpid()}), NULL);
    tally_add(tally, &memory_budget, daemon->options.budget.total_bytes, NULL);
    for (Lane lane = 0; lane < LANE_COUNT; lane++)
        if (daemon->options.budget.lanes[lane].slots)
            read_lane(daemon, lane, tally);
}

char *metrics_print(Daemon *daemon, GError **error)
{
    g_autoptr(Tally) now = tally_new();
    read_daemon(daemon, now);
    db_begin(daemon->db);
    gauges_read(daemon->metrics->gauges, daemon->db, clock_now_ms(), now);
    tally_add(now, &active_tasks, runs_active_tasks(daemon->db), NULL);
    tally_add(now, &waiting_calls, deliveries_count(daemon->db), NULL);
    if (!db_end(daemon->db, error))
        return NULL;
    GString *text = g_string_new(NULL);
    tally_print(now, text);
    tally_print(daemon->metrics->counters, text);
    return g_string_free(text, false);
}
