#include "daemon/lane_status.h"

#include "base/arena.h"
#include "base/clock.h"
#include "daemon/job.h"
#include "storage/attempts.h"
#include "storage/pipelines.h"

enum { MOST_WAITING_LISTED = 200 };

static char *obstacle(const Daemon *daemon, const Job *job)
{
    int64_t delay_ms = job->work.not_before_ms - timer_now_ms();
    if (delay_ms > 0)
        return g_strdup_printf("its next try, in %" G_GINT64_FORMAT " s", (delay_ms + 999) / 1000);
    const Job *holder = NULL;
    int busy = 0;
    FOR_EACH (Job, other, daemon->running) {
        if (job->work.table && g_strcmp0(other->work.table, job->work.table) == 0)
            return g_strdup_printf("another job that is writing %s", job->work.table);
        if (other->work.lane == job->work.lane) {
            holder = other;
            busy++;
        }
    }
    const char *lane = lane_name(job->work.lane);
    if (holder && busy >= daemon->options.budget.lanes[job->work.lane].slots)
        return busy > 1 ? g_strdup_printf("one of the %s lane's %d slots", lane, busy)
                        : g_strdup_printf("the %s lane, where %s is running", lane,
                                          holder->flow ?: work_kind_name(holder->work.kind));
    return g_strdup(job->work.kind == WORK_UPKEEP  ? "a pause in updates"
                    : job->work.lane == LANE_SPARK ? "a Spark application"
                                                   : "another query, since one slot is kept for updates");
}

static void add_job(Daemon *daemon, const Job *job, cJSON *jobs)
{
    cJSON *item = json_append_object(jobs);
    g_autoptr(cJSON) pipelines = job->work.pipeline ? pipelines_find(daemon->db, job->work.pipeline) : NULL;
    const cJSON *pipeline = cJSON_GetArrayItem(pipelines, 0);
    json_add_string(item, "kind", work_kind_name(job->work.kind));
    json_add_string(item, "pipeline_id", json_string(pipeline, "pipeline_id"));
    json_add_string(item, "pipeline_name", json_string(pipeline, "name"));
    json_add_string(item, "table", job->work.table);
    json_add_string(item, "flow", job->flow);
    json_add_string(item, "lane", lane_name(job->work.lane));
    json_add_string(item, "state", job->worker ? "RUNNING" : "QUEUED");
    json_add_string(item, "reason", job->reason);
    if (job->worker) {
        json_add_int(item, "start_time", job->started_ms);
        cJSON_AddNumberToObject(item, "progress", job->progress);
        return;
    }
    g_autofree char *waits_for = obstacle(daemon, job);
    json_add_string(item, "waits_for", waits_for);
}

static int compare_urgency(const void *left, const void *right)
{
    const Work *a = &((const Job *)left)->work, *b = &((const Job *)right)->work;
    return a->lane != b->lane                   ? (int)b->lane - (int)a->lane
           : a->kind != b->kind                 ? (int)a->kind - (int)b->kind
           : a->branch_order != b->branch_order ? a->branch_order - b->branch_order
                                                : g_strcmp0(a->table, b->table);
}

cJSON *lane_status(Daemon *daemon, int64_t last_ms)
{
    int64_t now_ms = clock_now_ms();
    int running[LANE_COUNT] = {0}, waiting[LANE_COUNT] = {0};
    cJSON *jobs = attempts_ended_since(daemon->db, now_ms - last_ms);
    g_autoptr(GList) live = g_list_sort(g_hash_table_get_keys(daemon->jobs), compare_urgency);
    for (const GList *place = live; place; place = place->next) {
        const Job *job = place->data;
        int count = ++(job->worker ? running : waiting)[job->work.lane];
        if (job->worker || count <= MOST_WAITING_LISTED)
            add_job(daemon, job, jobs);
    }
    cJSON *status = cJSON_CreateObject();
    json_add_int(status, "time", now_ms);
    cJSON *lanes = cJSON_AddArrayToObject(status, "lanes");
    for (Lane lane = 0; lane < LANE_COUNT; lane++) {
        const LaneBudget *budget = &daemon->options.budget.lanes[lane];
        if (!budget->slots)
            continue;
        cJSON *item = json_append_object(lanes);
        json_add_string(item, "name", lane_name(lane));
        json_add_int(item, "slots", budget->slots);
        json_add_int(item, "slot_bytes", budget->slot_bytes);
        json_add_int(item, "running", running[lane]);
        json_add_int(item, "waiting", waiting[lane]);
    }
    cJSON_AddItemToObject(status, "jobs", jobs);
    return status;
}
