#include "engine/stream_batch.h"

#include "base/error.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* A second or so of work, and a Parquet file of a size that prunes well. */
enum { SLICE_ROWS = 2000000 };

typedef struct {
    FlowRun *run;
    const Checkpoint *from;
    int64_t slice_rows;
    bool sets_horizon;
    Batch *batch;
} Chooser;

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

static void leave(Batch *batch, int64_t rows)
{
    batch->left += rows;
    batch->has_more = true;
}

static bool is_full(const Chooser *chooser, const FileSource *source, const GPtrArray *files, int64_t bytes)
{
    return store_rows_in_bytes(bytes) >= chooser->slice_rows ||
           (source->max_files_per_slice && files->len >= source->max_files_per_slice) ||
           (source->max_bytes_per_slice && bytes >= source->max_bytes_per_slice);
}

static const char *sample_file(Arena *arena, const SourceFile *file, GError **error)
{
    enum { END_BYTES = 4096 };
    guchar ends[2][END_BYTES] = {{0}};
    int fd = open(file->path, O_RDONLY | O_CLOEXEC);
    bool is_read = (fd >= 0 && pread(fd, ends[0], END_BYTES, 0) >= 0 &&
                    pread(fd, ends[1], END_BYTES, MAX(file->bytes - END_BYTES, 0)) >= 0) ||
                   fail_errno(error, "cannot read %s", file->path);
    if (fd >= 0)
        (void)close(fd);
    return is_read
               ? arena_own(arena, g_compute_checksum_for_data(G_CHECKSUM_MD5, ends[0], sizeof ends), g_free)
               : NULL;
}

static bool check_unchanged(const Chooser *chooser, const SourceFile *file, const ReadFile *known,
                            GError **error)
{
    const char *sample = known->sample;
    if (known->modified_ns != file->modified_ns &&
        !(sample = sample_file(chooser->run->job->arena, file, error)))
        return false;
    return (known->bytes == file->bytes && g_str_equal(sample, known->sample)) ||
           fail(error, WEIR_ERROR_DATA,
                "%s has changed since %s read it. Put it back as it was and deliver new rows in a new file, "
                "or run a "
                "full refresh",
                file->path, chooser->run->flow->name);
}

static bool choose_source_files(const Chooser *chooser, Input *input, int source_number, GError **error)
{
    Job *job = chooser->run->job;
    Batch *batch = chooser->batch;
    const FileSource *source = store_of(input)->source;
    const GPtrArray *listed = listing_read(job->arena, source, job->session->access, error);
    GHashTable *read = listed ? flow_run_files_read(chooser->run, chooser->from, source_number, error) : NULL;
    if (!read)
        return false;
    GPtrArray *chosen = arena_list(job->arena);
    int64_t bytes = 0;
    FOR_EACH (SourceFile, file, listed) {
        const ReadFile *known = g_hash_table_lookup(read, file->path);
        if (known && !check_unchanged(chooser, file, known, error))
            return false;
        /* An empty file may be one that is about to be written. */
        if (known || file->bytes == 0 || (!chooser->sets_horizon && file->arrived_ns > batch->horizon_ns))
            continue;
        batch->horizon_ns = MAX(batch->horizon_ns, file->arrived_ns);
        if (is_full(chooser, source, chosen, bytes)) {
            leave(batch, store_rows_in_bytes(file->bytes));
            continue;
        }
        g_ptr_array_add(chosen, file);
        bytes += file->bytes;
        ReadFile *record = ARENA_NEW(job->arena, ReadFile);
        *record = (ReadFile){source_number, file->path, file->bytes, file->modified_ns,
                             sample_file(job->arena, file, error)};
        if (!record->sample)
            return false;
        g_ptr_array_add(chooser->run->next->newly_read, record);
    }
    store_set_source_files(input, chosen);
    return true;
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
            leave(chooser->batch, file_live_rows(file));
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
            leave(chooser->batch, files_live_rows(commit->inserted));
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
        if (!(store_of(input)->source ? choose_source_files(&chooser, input, (int)input_index, error)
                                      : choose_from_table(&chooser, input, error)))
            return false;
        batch->taken += input->rows;
    }
    return true;
}

bool stream_batch_verify(const Job *job, GError **error)
{
    const GPtrArray *streams = stream_batch_inputs(job);
    FOR_EACH (Input, input, streams)
        FOR_EACH (SourceFile, file, store_of(input)->source_files) {
            struct stat status;
            if (stat(file->path, &status) == 0 && status.st_size != file->bytes)
                return fail(error, WEIR_ERROR_PASSING, "%s changed while it was read", file->path);
        }
    return true;
}
