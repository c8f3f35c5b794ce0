#include "daemon/statement.h"

#include "base/error.h"
#include "base/fs.h"
#include "daemon/log.h"
#include "daemon/step.h"

enum {
    RESULT_KEPT_MS = 60 * 60 * 1000,
    STATE_KEPT_MS = 12 * 60 * 60 * 1000,
    STATEMENTS_KEPT = 10000,
    UNFINISHED_MAX = 1000,
    UNFINISHED_BYTES_MAX = 32 << 20,
    MESSAGE_BYTES_MAX = 2000,
    WATCH_MS = 250,
    GIVE_WAY_MS = 3000,
};

static void remove_files(const Statement *statement)
{
    g_autoptr(GError) error = NULL;
    if (!fs_remove_tree(statement->folder, &error))
        log_warning("%s", error->message);
}

void statement_free(void *data)
{
    Statement *statement = data;
    remove_files(statement);
    timer_free(statement->timer);
    cJSON_Delete(statement->reply);
    g_clear_error(&statement->error);
    g_free(statement->folder);
    g_free(statement->id);
    g_free(statement);
}

static void close_result(Statement *statement)
{
    remove_files(statement);
    g_clear_pointer(&statement->reply, cJSON_Delete);
    if (statement->state == STATEMENT_SUCCEEDED)
        statement->state = STATEMENT_CLOSED;
}

/* What all the daemon's statements add up to. */
typedef struct {
    int unfinished;
    int64_t unfinished_bytes, result_bytes;
    Statement *oldest_ended, *oldest_result;
} Census;

static Statement *older(Statement *one, Statement *other)
{
    return one && one->since_ms <= other->since_ms ? one : other;
}

static Census take_census(const Daemon *daemon)
{
    Census census = {0};
    GHashTableIter statements;
    g_hash_table_iter_init(&statements, daemon->statements);
    for (void *item; g_hash_table_iter_next(&statements, NULL, &item);) {
        Statement *statement = item;
        if (statement->job) {
            census.unfinished++;
            census.unfinished_bytes += statement->request_bytes;
        } else {
            census.oldest_ended = older(census.oldest_ended, statement);
        }
        if (statement->result_bytes && statement->state == STATEMENT_SUCCEEDED) {
            census.result_bytes += statement->result_bytes;
            census.oldest_result = older(census.oldest_result, statement);
        }
    }
    return census;
}

/* Whoever runs a private daemon has the machine to themselves, and can press Ctrl-C. */
static int64_t limit(const Daemon *daemon, int64_t configured)
{
    return daemon->options.is_private ? 0 : configured;
}

static void make_room_for(const Daemon *daemon, int64_t bytes)
{
    int64_t most = limit(daemon, daemon->options.query_disk_bytes);
    for (Census census;
         most && (census = take_census(daemon)).oldest_result && census.result_bytes + bytes > most;)
        close_result(census.oldest_result);
}

static void end(Statement *statement, StatementState state)
{
    statement->state = state;
    statement->job = NULL;
    statement->since_ms = timer_now_ms();
    /* A killed worker may still be writing, so what it leaves goes a little later. */
    timer_set(statement->timer, state == STATEMENT_SUCCEEDED ? RESULT_KEPT_MS : WATCH_MS);
    daemon_announce_end(statement->daemon, statement->id);
}

static void take_start(Statement *statement)
{
    if (statement->state == STATEMENT_PENDING)
        statement->since_ms = timer_now_ms();
    statement->state = STATEMENT_RUNNING;
    /* Heavy workers have a low priority, so queries on every core would all but stop them. */
    Job *job = statement->job;
    cJSON_DeleteItemFromObjectCaseSensitive(job->request, "one_thread");
    cJSON_AddBoolToObject(job->request, "one_thread",
                          job->work.lane == LANE_LIGHT && job->daemon->heavy_users > 0);
}

static void take_failure(Statement *statement, const GError *error)
{
    bool lacked_room = error_code(error) == WEIR_ERROR_OUT_OF_MEMORY;
    bool was_kept_light = lacked_room && statement->job->work.lane == LANE_LIGHT;
    fail(&statement->error, error_code(error), "%s%.*s",
         was_kept_light ? "The query needs more room than a light slot has, and the heavy lane is in use: "
                        : "",
         MESSAGE_BYTES_MAX, error->message);
    end(statement, STATEMENT_FAILED);
}

static void on_news(void *owner, const JobNews *news)
{
    Statement *statement = owner;
    if (news->kind == JOB_STARTED) {
        take_start(statement);
    } else if (news->kind == JOB_DONE) {
        statement->reply = cJSON_Duplicate(news->reply, true);
        statement->result_bytes = json_int(news->reply, "bytes");
        make_room_for(statement->daemon, statement->result_bytes);
        end(statement, STATEMENT_SUCCEEDED);
    } else if (news->kind > JOB_DONE) {
        take_failure(statement, news->error);
    }
}

static void stop(Statement *statement, StatementState state)
{
    step_begin(statement->daemon);
    job_cancel(statement->job, "the statement was stopped");
    end(statement, state);
    (void)step_end(statement->daemon, NULL);
}

/* The scheduler keeps one light slot from queries, unless there is only one. */
static bool holds_up_an_update(const Job *query)
{
    const Daemon *daemon = query->daemon;
    Lane lane = query->work.lane;
    if (!query->worker || (lane == LANE_LIGHT && daemon->options.budget.lanes[lane].slots > 1))
        return false;
    GHashTableIter jobs;
    g_hash_table_iter_init(&jobs, daemon->jobs);
    for (void *item; g_hash_table_iter_next(&jobs, &item, NULL);) {
        const Job *job = item;
        if (job->work.lane == lane && !job->worker && job->work.kind <= WORK_FLOW &&
            timer_now_ms() - MAX(job->since_ms, query->since_ms) >= GIVE_WAY_MS)
            return true;
    }
    return false;
}

static void watch(Statement *statement)
{
    int64_t seconds = limit(statement->daemon, statement->daemon->options.query_seconds);
    statement->has_timed_out = seconds && timer_now_ms() - statement->since_ms >= seconds * 1000;
    if (statement->has_timed_out)
        fail(&statement->error, WEIR_ERROR_OUT_OF_MEMORY,
             "The query %s for %" G_GINT64_FORMAT
             " s, which is all that the daemon's --query-seconds allows.",
             statement->state == STATEMENT_PENDING ? "waited" : "ran", seconds);
    else if (holds_up_an_update(statement->job))
        fail(&statement->error, WEIR_ERROR_OUT_OF_MEMORY,
             "The query gave way to an update that needs the %s lane.", lane_name(statement->job->work.lane));
    if (statement->error)
        stop(statement, STATEMENT_FAILED);
    else
        timer_set(statement->timer, WATCH_MS);
}

static void on_time(void *context)
{
    Statement *statement = context;
    int64_t left_ms = statement->since_ms + STATE_KEPT_MS - timer_now_ms();
    if (statement->job) {
        watch(statement);
    } else if (left_ms > 0) {
        close_result(statement);
        timer_set(statement->timer, left_ms);
    } else {
        statement_forget(statement);
    }
}

static bool admit(const Daemon *daemon, int64_t request_bytes, GError **error)
{
    Census census = take_census(daemon);
    if (census.unfinished >= UNFINISHED_MAX || census.unfinished_bytes + request_bytes > UNFINISHED_BYTES_MAX)
        return fail(error, WEIR_ERROR_OUT_OF_MEMORY,
                    "Too many statements are unfinished. Send this one again later.");
    if (g_hash_table_size(daemon->statements) >= STATEMENTS_KEPT)
        statement_forget(census.oldest_ended);
    return true;
}

/* Takes `request`. */
static void submit(Statement *statement, cJSON *request)
{
    Daemon *daemon = statement->daemon;
    int64_t disk_bytes = limit(daemon, daemon->options.query_disk_bytes);
    json_add_string(request, "kind", "query");
    json_add_string(request, "folder", statement->folder);
    if (disk_bytes)
        json_add_int(request, "spill_bytes", disk_bytes);
    if (disk_bytes && (!json_get(request, "most_bytes") || json_int(request, "most_bytes") > disk_bytes)) {
        cJSON_DeleteItemFromObjectCaseSensitive(request, "most_bytes");
        cJSON_DeleteItemFromObjectCaseSensitive(request, "remedy");
        json_add_int(request, "most_bytes", disk_bytes);
        json_add_string(request, "remedy", "That is all that the daemon's --query-disk allows.");
    }
    const Job job = {{WORK_QUERY},
                     .request = request,
                     .listener = on_news,
                     .owner = statement,
                     .max_retries = JOB_RETRIES_WHILE_WAITED_FOR};
    step_begin(daemon);
    statement->job = job_submit(daemon, &job, "query");
    /* If the step fails, so does the statement. */
    (void)step_end(daemon, NULL);
}

Statement *statement_start(Daemon *daemon, cJSON *query, GError **error)
{
    g_autoptr(cJSON) request = query;
    int64_t bytes = (int64_t)json_weight(request);
    if (!admit(daemon, bytes, error))
        return NULL;
    g_autofree char *id = g_uuid_string_random();
    g_autofree char *folder = g_strdup_printf("%s/tmp/result-%s", daemon->options.folder->path, id);
    if (g_mkdir_with_parents(folder, 0700) != 0) {
        fail_errno(error, "cannot create %s", folder);
        return NULL;
    }
    Statement *statement = g_new(Statement, 1);
    *statement = (Statement){daemon,
                             g_steal_pointer(&id),
                             g_steal_pointer(&folder),
                             .since_ms = timer_now_ms(),
                             .request_bytes = bytes,
                             .timer = timer_new(daemon->loop, on_time, statement)};
    g_hash_table_insert(daemon->statements, statement->id, statement);
    timer_set(statement->timer, WATCH_MS);
    submit(statement, g_steal_pointer(&request));
    return statement;
}

Statement *statement_find(Daemon *daemon, const char *id, GError **error)
{
    Statement *statement = g_hash_table_lookup(daemon->statements, id);
    if (!statement)
        fail(error, WEIR_ERROR_NOT_FOUND, "The statement '%s' was not found.", id);
    return statement;
}

void statement_cancel(Statement *statement)
{
    if (statement->job)
        stop(statement, STATEMENT_CANCELED);
}

void statement_forget(Statement *statement)
{
    statement_cancel(statement);
    g_hash_table_remove(statement->daemon->statements, statement->id);
}
