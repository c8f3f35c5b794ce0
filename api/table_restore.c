#include "api/arguments.h"
#include "api/routes.h"
#include "base/error.h"
#include "daemon/job.h"
#include "daemon/step.h"
#include "daemon/tables.h"
#include "storage/pipelines.h"
#include "storage/rewind.h"

/* A request that waits while a worker checks that the table's files can be read again. */
typedef struct {
    Request *request;
    char *table;
    int64_t version;
    cJSON *result;
    GError *error;
    bool is_committed;
} Restore;

static cJSON *rehearse(Request *request, const char *table, int64_t version, GError **error)
{
    Db *db = request->daemon->db;
    db_begin(db);
    cJSON *result = rewind_table(db, table, version, json_bool(request->arguments, "force"), error);
    db_rollback(db);
    return result;
}

static void add_event(Daemon *daemon, const Restore *restore)
{
    g_autoptr(cJSON) owner = pipelines_owner_of(daemon->db, restore->table);
    if (!owner)
        return;
    cJSON *details = cJSON_CreateObject();
    json_add_string(details, "action", "RESTORE");
    json_add_string(details, "user_name", g_get_user_name());
    g_autofree char *message = g_strdup_printf("Table '%s' was restored to version %" G_GINT64_FORMAT ".",
                                               restore->table, restore->version);
    const EventOrigin origin = {json_string(owner, "pipeline_id"), json_string(owner, "name"),
                                .table = restore->table};
    step_add_event(daemon, &(Event){origin, "user_action", .message = message, .details = details});
}

static void note_commit(G_GNUC_UNUSED Daemon *daemon, void *restore)
{
    ((Restore *)restore)->is_committed = true;
}

static void answer(void *data)
{
    Restore *restore = data;
    if (!restore->error && !restore->is_committed)
        fail(&restore->error, WEIR_ERROR_PASSING, "state.db could not be written, so nothing was restored.");
    request_answer(restore->request, restore->error ? NULL : g_steal_pointer(&restore->result),
                   restore->error);
    cJSON_Delete(restore->result);
    g_clear_error(&restore->error);
    g_free(restore->table);
    g_free(restore);
}

/* Within a step. */
static void carry_out(Restore *restore)
{
    Request *request = restore->request;
    Daemon *daemon = request->daemon;
    bool is_real = !json_bool(request->arguments, "dry_run");
    restore->result = is_real ? rewind_table(daemon->db, restore->table, restore->version,
                                             json_bool(request->arguments, "force"), &restore->error)
                              : rehearse(request, restore->table, restore->version, &restore->error);
    if (restore->result && is_real) {
        add_event(daemon, restore);
        tables_publish_afterwards(daemon, restore->table, false);
        if (json_get(restore->result, "quarantine"))
            tables_publish_afterwards(daemon, json_string(restore->result, "quarantine"), false);
    }
    step_then(daemon, note_commit, restore, answer);
}

static void on_news(void *owner, const JobNews *news)
{
    Restore *restore = owner;
    if (news->kind == JOB_DONE) {
        carry_out(restore);
    } else if (news->kind > JOB_DONE) {
        restore->error = g_error_copy(news->error);
        answer(restore);
    }
}

static bool choose_version(Request *request, const char *name, int64_t *version, GError **error)
{
    static const Field fields[] = {{"version", FIELD_INTEGER},
                                   {"time", FIELD_INTEGER},
                                   {"force", FIELD_BOOLEAN},
                                   {"dry_run", FIELD_BOOLEAN},
                                   {0}};
    cJSON *arguments = request->arguments;
    if (!arguments_check(arguments, fields, true, error))
        return false;
    if (!json_get(arguments, "version") == !json_get(arguments, "time"))
        return fail(error, WEIR_ERROR_INVALID, "Give either 'version' or 'time'.");
    *version = json_int(arguments, "version");
    Db *db = request->daemon->db;
    g_autoptr(Arena) arena = arena_new();
    db_begin(db);
    const Table *table = json_get(arguments, "time") ? table_load(arena, db, name) : NULL;
    if (table)
        *version = table_version_at(db, table, json_int(arguments, "time"));
    return db_end(db, error) &&
           (!table || *version >= table_oldest_version(table) ||
            fail(error, WEIR_ERROR_INVALID, "%s keeps no version from as early as that.", name));
}

static void submit_check(Daemon *daemon, Restore *restore)
{
    cJSON *request = cJSON_CreateObject();
    json_add_string(request, "kind", "reread");
    json_add_string(request, "of", restore->table);
    json_add_int(request, "version", restore->version);
    const Job job = {{WORK_BUILD},
                     .request = request,
                     .listener = on_news,
                     .owner = restore,
                     .max_retries = JOB_RETRIES_WHILE_WAITED_FOR};
    job_submit(daemon, &job, "check before a restore");
}

cJSON *restore_table(Request *request, GError **error)
{
    g_autoptr(cJSON) pipeline = find_pipeline(request, error);
    g_autofree char *name = pipeline ? find_table(request, pipeline, error) : NULL;
    int64_t version = 0;
    g_autoptr(cJSON) foreseen = name && choose_version(request, name, &version, error)
                                    ? rehearse(request, name, version, error)
                                    : NULL;
    if (!foreseen)
        return NULL;
    Restore *restore = g_memdup2(&(Restore){request, g_steal_pointer(&name), version}, sizeof *restore);
    Daemon *daemon = request->daemon;
    request_defer(request);
    step_begin(daemon);
    if (json_bool(request->arguments, "force"))
        carry_out(restore);
    else
        submit_check(daemon, restore);
    /* If the step fails, the listener or the sequel hears of it. */
    (void)step_end(daemon, NULL);
    return NULL;
}
