#include "daemon/statement.h"

#include "base/error.h"
#include "base/fs.h"
#include "daemon/log.h"
#include "daemon/step.h"

void statement_free(void *data)
{
    Statement *statement = data;
    g_autoptr(GError) error = NULL;
    if (!fs_remove_tree(statement->folder, &error))
        log_warning("%s", error->message);
    timer_free(statement->expiry);
    cJSON_Delete(statement->reply);
    g_clear_error(&statement->error);
    g_free(statement->folder);
    g_free(statement->id);
    g_free(statement);
}

static void end(Statement *statement, StatementState state)
{
    statement->state = state;
    statement->job = NULL;
    timer_set(statement->expiry, STATEMENT_KEPT_MS);
    daemon_announce_end(statement->daemon, statement->id);
}

static void on_news(void *owner, const JobNews *news)
{
    Statement *statement = owner;
    if (news->kind == JOB_STARTED) {
        statement->state = STATEMENT_RUNNING;
    } else if (news->kind == JOB_DONE) {
        statement->reply = cJSON_Duplicate(news->reply, true);
        end(statement, STATEMENT_SUCCEEDED);
    } else if (news->kind > JOB_DONE) {
        statement->error = g_error_copy(news->error);
        end(statement, STATEMENT_FAILED);
    }
}

static void expire(void *statement)
{
    statement_forget(statement);
}

Statement *statement_start(Daemon *daemon, const cJSON *query, GError **error)
{
    if (g_hash_table_size(daemon->statements) >= STATEMENTS_MAX) {
        fail(error, WEIR_ERROR_OUT_OF_MEMORY,
             "The daemon holds %d statements. Delete those that you have read.", STATEMENTS_MAX);
        return NULL;
    }
    g_autofree char *id = g_uuid_string_random();
    g_autofree char *folder = g_strdup_printf("%s/tmp/result-%s", daemon->options.folder->path, id);
    if (g_mkdir_with_parents(folder, 0700) != 0) {
        fail_errno(error, "cannot create %s", folder);
        return NULL;
    }
    Statement *statement = g_new(Statement, 1);
    *statement = (Statement){daemon, g_steal_pointer(&id), g_steal_pointer(&folder),
                             .expiry = timer_new(daemon->loop, expire, statement)};
    g_hash_table_insert(daemon->statements, statement->id, statement);

    cJSON *request = cJSON_Duplicate(query, true);
    json_add_string(request, "kind", "query");
    json_add_string(request, "folder", statement->folder);
    step_begin(daemon);
    statement->job = job_submit(daemon,
                                &(Job){{WORK_QUERY},
                                       .request = request,
                                       .listener = on_news,
                                       .owner = statement,
                                       .max_retries = JOB_RETRIES_WHILE_WAITED_FOR},
                                "query");
    /* If the step fails, so does the statement. */
    (void)step_end(daemon, NULL);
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
    if (!statement->job)
        return;
    step_begin(statement->daemon);
    job_cancel(statement->job, "the statement was canceled");
    end(statement, STATEMENT_CANCELED);
    (void)step_end(statement->daemon, NULL);
}

void statement_forget(Statement *statement)
{
    statement_cancel(statement);
    g_hash_table_remove(statement->daemon->statements, statement->id);
}
