#include "engine/job.h"

#include "engine/spark/link.h"

#include <unistd.h>

enum {
    /* What a row costs in a hash table, with room for wide keys. */
    BYTES_PER_ROW = 100,
    /* About a second of work, however much memory a slot has. */
    MAX_LIGHT_ROWS = 4000000,
};

Job *job_new(Arena *arena, Session *session, const cJSON *request)
{
    Job *job = ARENA_NEW(arena, Job);
    *job = (Job){
        .session = session,
        .arena = arena,
        .tree = tree_new(arena),
        .request = request,
        .reply = arena_own(arena, cJSON_CreateObject(), (GDestroyNotify)cJSON_Delete),
        .inputs = arena_list(arena),
        .deleted = arena_own(arena, g_hash_table_new(NULL, NULL), (GDestroyNotify)g_hash_table_unref),
        .parsed_stats =
            arena_own(arena, g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)cJSON_Delete),
                      (GDestroyNotify)g_hash_table_unref),
        .masks = arena_list(arena),
        .sieves = arena_list(arena),
        .found = arena_list(arena),
        .wanted = arena_list(arena),
        .written = arena_list(arena),
    };
    job->tree->now_us = g_get_real_time();
    return session->job = job;
}

void job_clean_up(Job *job)
{
    for (int table = 1; table <= job->scratch_tables; table++)
        (void)duck_run(job->session->duck, arena_printf(job->arena, "DROP TABLE IF EXISTS scratch%d", table),
                       NULL);
    job->session->job = NULL;
}

void job_discard_files(Job *job)
{
    FOR_EACH (char, path, job->written)
        (void)unlink(path);
    g_ptr_array_set_size(job->written, 0);
    if (job->spark)
        g_hash_table_remove_all(job->spark->staged);
}

int64_t job_light_rows(const Job *job)
{
    return MIN(job->session->options->memory_bytes / BYTES_PER_ROW, MAX_LIGHT_ROWS);
}

static void set_text(Job *job, const char *key, const char *text)
{
    cJSON_DeleteItemFromObjectCaseSensitive(job->reply, key);
    json_add_string(job->reply, key, text);
}

bool job_promote_always(Job *job, const char *reason)
{
    if (job->session->options->heavy)
        return false;
    set_text(job, "outcome", "promote");
    set_text(job, "reason", reason);
    return true;
}

static bool promote_to_spark(Job *job, int64_t rows, const char *what)
{
    int64_t most_rows = json_wide_int(job->request, "spark_rows");
    bool is_heavy = job->session->options->heavy || rows > job_light_rows(job);
    if (job->spark || !is_heavy || !json_get(job->request, "spark_rows") || rows <= most_rows)
        return false;
    set_text(job, "outcome", "promote");
    set_text(job, "lane", "spark");
    set_text(job, "reason",
             arena_printf(job->arena, "%s of about %" G_GINT64_FORMAT " rows is one for Spark", what, rows));
    return true;
}

bool job_promote(Job *job, int64_t rows, const char *what)
{
    if (promote_to_spark(job, rows, what))
        return true;
    return rows > job_light_rows(job) &&
           job_promote_always(job, arena_printf(job->arena,
                                                "%s of about %" G_GINT64_FORMAT
                                                " rows is too much for a light slot",
                                                what, rows));
}

bool job_is_promoted(const Job *job)
{
    return g_strcmp0(json_string(job->reply, "outcome"), "promote") == 0;
}

void job_explain(Job *job, const char *strategy, const char *reason)
{
    set_text(job, "strategy", strategy);
    set_text(job, "reason", reason);
}

void job_set_progress(Job *job, double start, double end)
{
    g_atomic_int_set(&job->session->progress_start, (gint)(start * 1e6));
    g_atomic_int_set(&job->session->progress_span, (gint)((end - start) * 1e6));
}

void job_conclude(Job *job, bool more, double fraction_done)
{
    set_text(job, "outcome", more ? "more" : "done");
    cJSON_AddNumberToObject(job->reply, "fraction_done", more ? fraction_done : 1);
}
