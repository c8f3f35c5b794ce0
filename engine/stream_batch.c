#include "engine/stream_batch.h"

#include "base/error.h"
#include "engine/run.h"
#include "engine/stream_files.h"
#include "pipeline/stream_options.h"
#include "plan/shape.h"
#include "sql/analyse.h"

/* A second or so of work, and a Parquet file of a size that prunes well. */
enum { SLICE_ROWS = 2000000 };

static int by_name(const void *a, const void *b)
{
    return strcmp((*(Input *const *)a)->name, (*(Input *const *)b)->name);
}

GPtrArray *stream_batch_inputs(const Job *job)
{
    GPtrArray *streams = arena_list(job->arena);
    FOR_EACH (Input, input, job->inputs)
        if (store_of(input)->stream)
            g_ptr_array_add(streams, input);
    g_ptr_array_sort(streams, by_name);
    return streams;
}

/* A slice's share of one table. */
typedef struct {
    const Chooser *chooser;
    Input *input;
    const StreamOptions *options;
    Pin *pin;
    GPtrArray *files;
    int64_t rows, bytes;
} Take;

static bool is_full(const Take *take)
{
    const StreamOptions *options = take->options;
    return take->rows >= take->chooser->slice_rows ||
           (options->max_files && take->files->len >= options->max_files) ||
           (options->max_bytes && take->bytes >= options->max_bytes);
}

static void take_file(Take *take, DataFile *file)
{
    g_ptr_array_add(take->files, file);
    take->rows += file_live_rows(file);
    take->bytes += file->bytes;
}

/* A stream starts with the files that its input has at one version, and then follows the commits. */
static void take_first_files(Take *take)
{
    Pin *pin = take->pin;
    store_set_version(take->chooser->run->job, take->input, pin->version);
    bool is_whole = true;
    FOR_EACH (DataFile, file, store_of(take->input)->now) {
        if (file->id <= pin->after_file)
            continue;
        if (is_full(take)) {
            batch_leave(take->chooser->batch, file_live_rows(file));
            is_whole = false;
            continue;
        }
        take_file(take, file);
        pin->after_file = file->id;
    }
    if (is_whole)
        pin->after_file = -1;
}

static bool needs_full_refresh(const Take *take, const char *what, GError **error)
{
    FlowRun *run = take->chooser->run;
    return flow_run_needs_full_refresh(
        run,
        arena_printf(run->job->arena, "%s streams from %s, %s", run->flow->name, take->input->name, what),
        error);
}

static GPtrArray *commits_after(const Take *take, int64_t version)
{
    Job *job = take->chooser->run->job;
    const Table *table = store_of(take->input)->table;
    return table_commits(job->arena, job->session->db, table, version, table->version);
}

static bool take_commits(Take *take, GError **error)
{
    Batch *batch = take->chooser->batch;
    const GPtrArray *commits = commits_after(take, take->pin->version);
    FOR_EACH (Commit, commit, commits) {
        bool is_change = commit->kind == COMMIT_CHANGE;
        if (is_change && !take->options->skips_changes)
            return needs_full_refresh(
                take,
                "whose rows have been updated or deleted; a materialized view could follow "
                "that, and WITH (skipChangeCommits) would pass over it",
                error);
        const GPtrArray *files = is_change ? NULL : commit->inserted;
        if (is_full(take)) {
            batch_leave(batch, files_live_rows(files));
            continue;
        }
        FOR_EACH (DataFile, file, files)
            take_file(take, file);
        batch->skipped_commits += is_change;
        take->pin->version = commit->version;
    }
    return true;
}

/* Sets `version` to the first whose rows the options ask for, or to -1 for all that the table holds. */
static bool find_first_version(const Take *take, int64_t *version, GError **error)
{
    Job *job = take->chooser->run->job;
    const StreamOptions *options = take->options;
    const Table *table = store_of(take->input)->table;
    *version = options->starts_at_latest ? table->version + 1 : options->starting_version;
    if (!options->starting_time)
        return true;
    Expr *time = event_time_micros(job->tree, options->starting_time);
    GPtrArray *columns = arena_list_of(job->arena, column_new(job->tree, "time", time->type), NULL);
    const int64_t *time_us =
        run_numbers(job,
                    rel_values(job->tree, columns,
                               arena_list_of(job->arena, arena_list_of(job->arena, time, NULL), NULL)),
                    error);
    if (time_us)
        *version = table_version_at(job->session->db, table, (*time_us - 1) / 1000) + 1;
    return time_us != NULL;
}

static bool place_new_stream(Take *take, GError **error)
{
    const Table *table = store_of(take->input)->table;
    int64_t first = 0;
    take->pin->after_file = 0;
    if (!find_first_version(take, &first, error))
        return false;
    if (first < 0)
        return true;
    int64_t oldest = table_oldest_version(table), built = VERSION_NONE;
    const GPtrArray *commits = commits_after(take, MAX(first, oldest) - 1);
    FOR_EACH (Commit, commit, commits)
        if (commit->kind == COMMIT_REPLACE)
            built = commit->version;
    if (first < MAX(oldest, built) || first > table->version + 1)
        return fail_at(error, take->options->position,
                       "a stream cannot start at version %" G_GINT64_FORMAT
                       " of %s, only at %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT,
                       first, table->name, MAX(oldest, built), table->version + 1);
    /* A commit that built the table inserted all of its files. */
    take->pin->version = first == built ? first : first - 1;
    take->pin->after_file = first == built ? 0 : -1;
    return true;
}

static bool choose_table_files(const Chooser *chooser, Input *input, GError **error)
{
    Job *job = chooser->run->job;
    const Table *table = store_of(input)->table;
    Take take = {chooser, input, stream_options_of(chooser->run->flow->streams, input->name),
                 store_pin(job, input), arena_list(job->arena)};
    const Pin *reached = checkpoint_pin(chooser->from, table->id);
    if (chooser->from && (!reached || reached->generation != table->live_generation))
        return needs_full_refresh(&take, "which has been built anew", error);
    if (reached)
        *take.pin = *reached;
    else if (!place_new_stream(&take, error))
        return false;
    if (take.pin->after_file >= 0)
        take_first_files(&take);
    if (!take_commits(&take, error))
        return false;
    store_set_files(input, take.files);
    g_ptr_array_add(chooser->run->next->pins, take.pin);
    return true;
}

static bool choose_from_table(const Chooser *chooser, Input *input, GError **error)
{
    Db *db = chooser->run->job->session->db;
    db_begin(db);
    if (choose_table_files(chooser, input, error))
        return db_end(db, error);
    db_rollback(db);
    return false;
}

bool stream_batch_choose(FlowRun *run, const Checkpoint *from, int64_t horizon_ns, Batch *batch,
                         GError **error)
{
    *batch = (Batch){.horizon_ns = horizon_ns};
    int64_t slice_rows = flow_run_slice_rows(run, SLICE_ROWS) >> json_int(run->job->request, "split");
    Chooser chooser = {run, from, MAX(slice_rows, 1), horizon_ns == 0, batch};
    const GPtrArray *streams = stream_batch_inputs(run->job);
    FOR_EACH (Input, input, streams) {
        if (!(store_of(input)->source ? stream_files_choose(&chooser, input, (int)input_index, error)
                                      : choose_from_table(&chooser, input, error)))
            return false;
        batch->taken += input->rows;
    }
    return true;
}
