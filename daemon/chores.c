#include "daemon/chores.h"

#include "base/arena.h"
#include "base/clock.h"
#include "daemon/job.h"
#include "daemon/log.h"
#include "daemon/publisher.h"
#include "daemon/step.h"
#include "daemon/tables.h"
#include "storage/attempts.h"
#include "storage/catalog.h"
#include "storage/pipelines.h"
#include "storage/upkeep.h"

enum {
    LOOK_DELAY_MS = 20, /* keeps the look out of the way of the update that prompted it */
    ROUND_MS = 60 * 60 * 1000,
    FIRST_RETRY_MS = 5000,
    RETRY_DOUBLINGS = 10,
    ATTEMPTS_KEPT_HOURS = 30 * 24,
};

/* A table whose upkeep has a job, or failed the last time. */
typedef struct {
    Chores *chores;
    char *table;
    Job *job;
    int failures;
} Chore;

struct Chores {
    Daemon *daemon;
    GHashTable *by_table;
    GHashTable *to_look_at;
    Timer *look;
    Timer *round;
};

static void chore_free(void *data)
{
    g_free(((Chore *)data)->table);
    g_free(data);
}

void chores_consider(Chores *chores, const char *table)
{
    g_hash_table_add(chores->to_look_at, g_strdup(table));
    timer_set_unless_pending(chores->look, LOOK_DELAY_MS);
}

static void add_event(const Chore *chore, const JobNews *news)
{
    Daemon *daemon = chore->chores->daemon;
    g_autoptr(cJSON) owner = pipelines_owner_of(daemon->db, chore->table);
    if (!owner)
        return;
    cJSON *details = cJSON_CreateObject();
    json_add_string(details, "status", news->error ? "FAILED" : "COMPLETED");
    json_add_string(details, "lane", lane_name(chore->job->work.lane));
    static const char *const copied[] = {"strategy", "reason", "rows_in", "rows_out"};
    for (size_t i = 0; i < G_N_ELEMENTS(copied); i++)
        json_add_copy(details, copied[i], json_get(news->reply, copied[i]));
    g_autofree char *message =
        g_strdup_printf("Upkeep of '%s' %s: %s", chore->table, news->error ? "failed" : "is done",
                        news->error ? news->error->message : json_string(news->reply, "reason"));
    step_add_event(daemon, &(Event){.origin = {json_string(owner, "pipeline_id"), json_string(owner, "name"),
                                               .table = chore->table},
                                    .type = "maintenance_progress",
                                    .level = news->error ? "WARN" : "INFO",
                                    .message = message,
                                    .details = details,
                                    .error = news->error});
}

static UpkeepTime upkeep_time(const Daemon *daemon)
{
    return (UpkeepTime){clock_steady_ms(), jobs_oldest_start_ms(daemon)};
}

static void set_time(cJSON *request, const char *key, int64_t time_ms)
{
    cJSON_DeleteItemFromObjectCaseSensitive(request, key);
    json_add_int(request, key, time_ms);
}

static void on_news(void *owner, const JobNews *news)
{
    Chore *chore = owner;
    Chores *chores = chore->chores;
    if (news->kind == JOB_STARTED) {
        const UpkeepTime time = upkeep_time(chores->daemon);
        set_time(chore->job->request, "now_ms", time.now_ms);
        set_time(chore->job->request, "oldest_reader_ms", time.oldest_reader_ms);
        return;
    }
    if (news->kind != JOB_ABANDONED)
        add_event(chore, news);
    if (news->kind == JOB_ADVANCED || news->kind == JOB_RETRYING)
        return;
    chore->job = NULL;
    if (news->kind == JOB_DONE) {
        attempts_trim_upkeep(chores->daemon->db, chore->table);
        if (g_strcmp0(json_string(news->reply, "strategy"), "skip") != 0)
            chores_consider(chores, chore->table);
        g_hash_table_remove(chores->by_table, chore->table);
        return;
    }
    if (news->kind == JOB_FAILED)
        log_warning("upkeep of %s failed: %s", chore->table, news->error->message);
    chore->failures++;
    if (!chores->daemon->options.is_private)
        chores_consider(chores, chore->table);
}

static void submit(Chores *chores, const char *table)
{
    Chore *chore = g_hash_table_lookup(chores->by_table, table);
    if (!chore) {
        chore = g_memdup2(&(Chore){chores, g_strdup(table)}, sizeof *chore);
        g_hash_table_insert(chores->by_table, chore->table, chore);
    }
    int64_t delay_ms =
        chore->failures ? (int64_t)FIRST_RETRY_MS << MIN(chore->failures - 1, RETRY_DOUBLINGS) : 0;
    cJSON *request = cJSON_CreateObject();
    json_add_string(request, "kind", "upkeep");
    json_add_string(request, "table", table);
    const Job job = {.work = {WORK_UPKEEP, .table = chore->table, .not_before_ms = timer_now_ms() + delay_ms},
                     .request = request,
                     .listener = on_news,
                     .owner = chore};
    chore->job = job_submit(chores->daemon, &job, "upkeep is due");
}

static bool wants_job(Chores *chores, const char *table)
{
    Daemon *daemon = chores->daemon;
    const Chore *chore = g_hash_table_lookup(chores->by_table, table);
    /* A private daemon would have to stay for the back-off. */
    if (chore && (chore->job || daemon->options.is_private))
        return false;
    g_autoptr(GError) error = NULL;
    bool due = false;
    if (tables_publish(daemon, table, NULL) &&
        !upkeep_is_due(daemon->db, table, upkeep_time(daemon), &due, &error))
        log_warning("no upkeep for %s: %s", table, error->message);
    return due;
}

static void look(void *context)
{
    Chores *chores = context;
    g_autoptr(GPtrArray) due = g_ptr_array_new_with_free_func(g_free);
    GHashTableIter tables;
    g_hash_table_iter_init(&tables, chores->to_look_at);
    for (void *table; g_hash_table_iter_next(&tables, &table, NULL);) {
        if (publisher_has(chores->daemon->publisher, table)) {
            timer_set(chores->look, LOOK_DELAY_MS);
            continue;
        }
        if (wants_job(chores, table))
            g_ptr_array_add(due, g_strdup(table));
        g_hash_table_iter_remove(&tables);
    }
    step_begin(chores->daemon);
    FOR_EACH (char, table, due)
        submit(chores, table);
    (void)step_end(chores->daemon, NULL);
}

static void make_round(void *context)
{
    Chores *chores = context;
    Daemon *daemon = chores->daemon;
    timer_set(chores->round, ROUND_MS);
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) tables = catalog_table_names(daemon->db, &error);
    if (!tables)
        log_warning("%s", error->message);
    FOR_EACH (char, table, tables)
        chores_consider(chores, table);
    step_begin(daemon);
    attempts_prune(daemon->db, daemon->now_ms - (int64_t)ATTEMPTS_KEPT_HOURS * G_TIME_SPAN_HOUR / 1000);
    (void)step_end(daemon, NULL);
}

Chores *chores_new(Daemon *daemon)
{
    Chores *chores = g_new(Chores, 1);
    *chores = (Chores){.daemon = daemon,
                       .by_table = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, chore_free),
                       .to_look_at = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                       .look = timer_new(daemon->loop, look, chores),
                       .round = timer_new(daemon->loop, make_round, chores)};
    if (!daemon->options.is_private)
        timer_set(chores->round, 0);
    return chores;
}

void chores_free(Chores *chores)
{
    g_hash_table_unref(chores->by_table);
    g_hash_table_unref(chores->to_look_at);
    timer_free(chores->look);
    timer_free(chores->round);
    g_free(chores);
}

void chores_cancel(Chores *chores, const char *table)
{
    const Chore *chore = g_hash_table_lookup(chores->by_table, table);
    job_cancel(chore ? chore->job : NULL, "the table was dropped");
    g_hash_table_remove(chores->by_table, table);
    g_hash_table_remove(chores->to_look_at, table);
}

static gboolean has_job(G_GNUC_UNUSED void *table, void *chore, G_GNUC_UNUSED void *unused)
{
    return ((Chore *)chore)->job != NULL;
}

bool chores_are_done(const Chores *chores)
{
    return g_hash_table_size(chores->to_look_at) == 0 && !g_hash_table_find(chores->by_table, has_job, NULL);
}
