#include "engine/refresh_guard.h"

#include "base/error.h"
#include "engine/stream_batch.h"
#include "engine/tracking.h"

#include <sys/stat.h>

bool refresh_guard_refuse(const FlowRun *run, const char *path, const char *trouble, GError **error)
{
    return fail(error, WEIR_ERROR_DATA,
                "a full refresh of %s would lose rows: %s %s. Put that right, or force the refresh",
                run->flow->table_name, path, trouble);
}

/* The source may have been changed on purpose, so a file that it no longer lists need only be intact. */
static bool check_unlisted(const FlowRun *run, const ReadFile *stored, const FileRecord *record,
                           GError **error)
{
    struct stat status;
    if (!access_find_again(run->job->session->access, stored->path, &status))
        return refresh_guard_refuse(run, stored->path, "was read, and is gone", error);
    if (record->is_outside)
        return refresh_guard_refuse(run, stored->path, "was read, and has been rotated out of the source",
                                    error);
    SourceFile file = listing_describe(stored->path, &status);
    Likeness likeness;
    return file_record_compare(record, stored, &file, &likeness, error) &&
           (likeness.is_same ||
            refresh_guard_refuse(run, stored->path, "was read, and has changed since", error));
}

/* The set of each ReadFile that the refresh will read again, under whatever name. */
static GHashTable *find_listed(const FlowRun *run, guint source_number, GHashTable *read, GError **error)
{
    Job *job = run->job;
    const GPtrArray *streams = stream_batch_inputs(job);
    const FileSource *source =
        source_number < streams->len ? store_of(streams->pdata[source_number])->source : NULL;
    Listing listing = {0};
    Tracking tracking;
    if ((source && !listing_scan(job->arena, source, job->session->access, &listing, error)) ||
        !tracking_match(job->arena, job->session->access, listing.files, read, &tracking, error))
        return NULL;
    FOR_EACH (Arrival, arrival, tracking.arrivals)
        if (arrival->is_outside)
            g_hash_table_remove(tracking.found, arrival->known);
    return tracking.found;
}

static bool check_files_remain(const FlowRun *run, int source_number, GHashTable *read, GError **error)
{
    GHashTable *listed = g_hash_table_size(read) ? find_listed(run, source_number, read, error) : read;
    if (!listed)
        return false;
    GHashTableIter files;
    g_hash_table_iter_init(&files, read);
    for (ReadFile *stored; g_hash_table_iter_next(&files, NULL, (void **)&stored);) {
        FileRecord record = file_record_load(run->job->arena, stored);
        if (record.lost)
            return refresh_guard_refuse(run, record.lost, "was read, and has been overwritten", error);
        if (file_record_has_rows(&record) && !g_hash_table_contains(listed, stored) &&
            !check_unlisted(run, stored, &record, error))
            return false;
    }
    return true;
}

/* The old files may all be there while the query, through a typing error, no longer finds them. */
static bool check_something_is_found(const FlowRun *run, GError **error)
{
    Job *job = run->job;
    const char *empty = NULL;
    FOR_EACH (Input, input, job->inputs) {
        const FileSource *source = store_of(input)->source;
        const GPtrArray *files =
            source ? listing_read(job->arena, source, job->session->access, error) : NULL;
        if (source && (!files || files->len))
            return files != NULL;
        empty = source ? source->path : empty;
    }
    return !empty || refresh_guard_refuse(run, empty, "holds no files", error);
}

static gboolean is_in(void *path, G_GNUC_UNUSED void *stored, void *files)
{
    return g_hash_table_contains(files, path);
}

/* Passes over the files that `done`, which may be NULL, has read again. */
static bool check_sources(const FlowRun *run, const Checkpoint *done, GError **error)
{
    if (!run->live || json_bool(run->job->request, "force"))
        return true;
    bool has_read_files = false;
    for (int source = 0; source < cJSON_GetArraySize(json_get(run->live->state, "streams")); source++) {
        GHashTable *read = flow_run_files_read(run, run->live, source, error);
        GHashTable *read_again = read ? flow_run_files_read(run, done, source, error) : NULL;
        if (!read_again)
            return false;
        g_hash_table_foreach_remove(read, is_in, read_again);
        if (!check_files_remain(run, source, read, error))
            return false;
        has_read_files = has_read_files || g_hash_table_size(read);
    }
    return !has_read_files || check_something_is_found(run, error);
}

bool refresh_guard_check(const FlowRun *run, GError **error)
{
    return check_sources(run, NULL, error);
}

bool refresh_guard_check_rest(const FlowRun *run, GError **error)
{
    return check_sources(run, run->staged, error);
}
