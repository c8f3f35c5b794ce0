#include "engine/refresh_guard.h"

#include "base/error.h"

#include <sys/stat.h>

static bool refuse(const FlowRun *run, const char *path, const char *trouble, GError **error)
{
    return fail(error, WEIR_ERROR_DATA,
                "a full refresh of %s would lose rows: %s %s. Put that right, or force the refresh",
                run->flow->name, path, trouble);
}

static bool check_files_remain(const FlowRun *run, GHashTable *read, GError **error)
{
    GHashTableIter files;
    g_hash_table_iter_init(&files, read);
    for (ReadFile *file; g_hash_table_iter_next(&files, NULL, (void **)&file);) {
        struct stat status;
        if (stat(file->path, &status) != 0)
            return refuse(run, file->path, "was read, and is gone", error);
        if (status.st_size < file->bytes)
            return refuse(run, file->path, "was read, and has shrunk since", error);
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
    return !empty || refuse(run, empty, "holds no files", error);
}

bool refresh_guard_check(const FlowRun *run, GError **error)
{
    if (!run->live || json_bool(run->job->request, "force"))
        return true;
    bool has_read_files = false;
    for (int source = 0; source < cJSON_GetArraySize(json_get(run->live->state, "streams")); source++) {
        GHashTable *read = flow_run_files_read(run, run->live, source, error);
        if (!read || !check_files_remain(run, read, error))
            return false;
        has_read_files = has_read_files || g_hash_table_size(read);
    }
    return !has_read_files || check_something_is_found(run, error);
}
