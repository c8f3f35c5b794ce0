#include "engine/stream_batch.h"

#include "engine/stream_files.h"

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

/* A stream starts with the files that its input has at one version, and then follows the commits. */
static int64_t take_first_files(const Chooser *chooser, const GPtrArray *files, Pin *pin, GPtrArray *chosen)
{
    int64_t rows = 0;
    bool is_whole = true;
    FOR_EACH (DataFile, file, files) {
        if (file->id <= pin->after_file)
            continue;
        if (rows >= chooser->slice_rows) {
            batch_leave(chooser->batch, file_live_rows(file));
            is_whole = false;
            continue;
        }
        g_ptr_array_add(chosen, file);
        rows += file_live_rows(file);
        pin->after_file = file->id;
    }
    if (is_whole)
        pin->after_file = -1;
    return rows;
}

static bool needs_full_refresh(const Chooser *chooser, const Input *input, const char *what, GError **error)
{
    FlowRun *run = chooser->run;
    return flow_run_needs_full_refresh(
        run, arena_printf(run->job->arena, "%s streams from %s, %s", run->flow->name, input->name, what),
        error);
}

static bool choose_table_files(const Chooser *chooser, Input *input, GError **error)
{
    Job *job = chooser->run->job;
    const Table *table = store_of(input)->table;
    Pin *pin = store_pin(job, input);
    pin->after_file = 0;
    const Pin *reached = checkpoint_pin(chooser->from, table->id);
    if (chooser->from && (!reached || reached->generation != table->live_generation))
        return needs_full_refresh(chooser, input, "which has been built anew", error);
    if (reached)
        *pin = *reached;

    GPtrArray *chosen = arena_list(job->arena);
    int64_t rows = 0;
    if (pin->after_file >= 0) {
        store_set_version(job, input, pin->version);
        rows = take_first_files(chooser, store_of(input)->now, pin, chosen);
    }
    const GPtrArray *commits =
        table_commits(job->arena, job->session->db, table, pin->version, table->version);
    FOR_EACH (Commit, commit, commits) {
        if (commit->kind == COMMIT_CHANGE)
            return needs_full_refresh(
                chooser, input,
                "whose rows have been updated or deleted; a materialized view could follow that", error);
        if (rows >= chooser->slice_rows) {
            batch_leave(chooser->batch, files_live_rows(commit->inserted));
            continue;
        }
        g_ptr_array_extend(chosen, commit->inserted, NULL, NULL);
        rows += files_live_rows(commit->inserted);
        pin->version = commit->version;
    }
    store_set_files(input, chosen);
    g_ptr_array_add(chooser->run->next->pins, pin);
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
