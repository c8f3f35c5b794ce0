#include "engine/stream_files.h"

#include "base/error.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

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

bool stream_files_choose(const Chooser *chooser, Input *input, int source_number, GError **error)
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
            batch_leave(batch, store_rows_in_bytes(file->bytes));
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
