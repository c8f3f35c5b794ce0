#include "daemon/schedule.h"

#include "base/error.h"
#include "daemon/duty.h"
#include "daemon/metrics.h"
#include "daemon/update.h"
#include "pipeline/trigger.h"
#include "storage/pipelines.h"
#include "storage/schedules.h"

enum { SHORTEST_MS = 1000, LONGEST_DAYS = 366 };

bool schedule_read(const cJSON *spec, int64_t *ms, GError **error)
{
    const cJSON *interval = json_get(json_get(spec, "trigger"), "interval");
    *ms = 0;
    if (!interval)
        return true;
    if (!cJSON_IsString(interval) || !trigger_interval_parse(interval->valuestring, ms, NULL) ||
        *ms < SHORTEST_MS || *ms > LONGEST_DAYS * G_TIME_SPAN_DAY / 1000)
        return fail(error, WEIR_ERROR_INVALID,
                    "'trigger.interval' must be a time such as '15 minutes', from 1 second to %d days.",
                    LONGEST_DAYS);
    return !json_bool(spec, "continuous") || fail(error, WEIR_ERROR_INVALID,
                                                  "A continuous pipeline is always running, so it takes no "
                                                  "'trigger.interval'. To slow its flows, "
                                                  "set '" TRIGGER_INTERVAL_KEY "' in 'configuration'.");
}

void schedule_follow_spec(Daemon *daemon, const cJSON *spec)
{
    int64_t interval_ms = 0;
    (void)schedule_read(spec, &interval_ms, NULL);
    schedules_set(daemon->db, json_string(spec, "id"), interval_ms, daemon->now_ms);
    duty_wake(daemon->schedules);
}

static void start(Daemon *daemon, const cJSON *spec)
{
    if (g_hash_table_contains(daemon->updates, json_string(spec, "id"))) {
        metrics_count_skipped_time(daemon, spec);
        return;
    }
    /* What Databricks calls the updates of a scheduled pipeline. */
    update_begin_plain(daemon, spec, "JOB_TASK");
}

int64_t schedule_start_due(Daemon *daemon)
{
    g_autoptr(cJSON) due = schedules_advance(daemon->db, daemon->now_ms);
    const cJSON *id;
    cJSON_ArrayForEach (id, due) {
        g_autoptr(cJSON) found = pipelines_find(daemon->db, id->valuestring);
        if (found->child)
            start(daemon, json_get(found->child, "spec"));
    }
    return schedules_next_ms(daemon->db, NULL);
}
