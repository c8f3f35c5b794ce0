#include "daemon/mending.h"

#include "base/error.h"
#include "daemon/chores.h"
#include "daemon/log.h"
#include "daemon/step.h"
#include "daemon/tables.h"
#include "storage/pipelines.h"

enum { FIRST_RETRY_MS = 500, RETRY_DOUBLINGS = 5 };

struct Mending {
    Daemon *daemon;
    GHashTable *lagging; /* the tables whose last publish failed */
    GHashTable *news;    /* those that have no event yet, each to its error */
    int rounds;          /* since the last that went well */
    bool has_failed;     /* since this round began */
    Timer *next_round, *next_report;
};

static void retry_later(Mending *mending, const GError *error)
{
    if (error_code(error) != WEIR_ERROR_PASSING)
        return;
    mending->has_failed = true;
    timer_set_unless_pending(mending->next_round, FIRST_RETRY_MS << MIN(mending->rounds, RETRY_DOUBLINGS));
}

static void report(Daemon *daemon, const char *table, const GError *error)
{
    step_begin(daemon);
    g_autoptr(cJSON) owner = pipelines_owner_of(daemon->db, table);
    g_autofree char *message =
        error ? g_strdup_printf("The Delta log of '%s' lags behind the table: %s", table, error->message)
              : g_strdup_printf("The Delta log of '%s' has caught up.", table);
    if (owner) {
        cJSON *details = cJSON_CreateObject();
        json_add_string(details, "status", error ? "FAILED" : "COMPLETED");
        json_add_string(details, "strategy", "publish");
        step_add_event(daemon, &(Event){.origin = {json_string(owner, "pipeline_id"),
                                                   json_string(owner, "name"), .table = table},
                                        .type = "maintenance_progress",
                                        .level = error ? "WARN" : "INFO",
                                        .message = message,
                                        .details = details,
                                        .error = error});
    }
    (void)step_end(daemon, NULL);
}

static void report_news(void *context)
{
    Mending *mending = context;
    g_autoptr(GList) tables = g_hash_table_get_keys(mending->news);
    for (GList *table = tables; table; table = table->next) {
        report(mending->daemon, table->data, g_hash_table_lookup(mending->news, table->data));
        g_hash_table_remove(mending->news, table->data);
    }
}

void mending_note_removal(Mending *mending, const GError *error)
{
    log_warning("unused files stay for now: %s", error->message);
    retry_later(mending, error);
}

void mending_note_publish(Mending *mending, const char *table, const GError *error)
{
    log_warning("%s", error->message);
    retry_later(mending, error);
    if (error_code(error) != WEIR_ERROR_PASSING || g_hash_table_contains(mending->lagging, table))
        return;
    g_hash_table_add(mending->lagging, g_strdup(table));
    g_hash_table_insert(mending->news, g_strdup(table), g_error_copy(error));
    timer_set(mending->next_report, 0);
}

static void publish_again(Mending *mending, const char *table)
{
    if (!tables_publish(mending->daemon, table, NULL))
        return;
    report(mending->daemon, table, NULL);
    chores_consider(mending->daemon->chores, table);
    g_hash_table_remove(mending->lagging, table);
}

static void make_round(void *context)
{
    Mending *mending = context;
    report_news(mending);
    mending->rounds++;
    mending->has_failed = false;
    g_autoptr(GList) tables = g_hash_table_get_keys(mending->lagging);
    for (GList *table = tables; table; table = table->next) {
        g_autofree char *name = g_strdup(table->data);
        publish_again(mending, name);
    }
    tables_sweep(mending->daemon, NULL);
    if (g_hash_table_size(mending->daemon->unpublished) == 0)
        tables_empty_trash(mending->daemon, NULL);
    if (!mending->has_failed)
        mending->rounds = 0;
}

Mending *mending_new(Daemon *daemon)
{
    Mending *mending = g_new(Mending, 1);
    *mending = (Mending){
        .daemon = daemon,
        .lagging = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .news = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_error_free),
        .next_report = timer_new(daemon->loop, report_news, mending),
        .next_round = timer_new(daemon->loop, make_round, mending)};
    return mending;
}

void mending_free(Mending *mending)
{
    g_hash_table_unref(mending->lagging);
    g_hash_table_unref(mending->news);
    timer_free(mending->next_report);
    timer_free(mending->next_round);
    g_free(mending);
}
