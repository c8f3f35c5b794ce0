#include "engine/source_loss.h"

#include "base/error.h"
#include "engine/refresh_guard.h"

/* In a checkpoint's state: the paths of the sources that are read whole, and that had files. */
#define FILLED "filled_sources"

static bool is_forced(const FlowRun *run)
{
    return json_bool(run->job->request, "force");
}

bool source_loss_check_stream(const FlowRun *run, const FileSource *source, int source_number, GError **error)
{
    if (!run->replaces || !run->live || is_forced(run))
        return true;
    const cJSON *before = cJSON_GetArrayItem(json_get(run->live->state, "streams"), source_number);
    if (g_strcmp0(cJSON_GetStringValue(before), source->path) != 0)
        return true;
    GHashTable *read = flow_run_files_read(run, run->live, source_number, error);
    return read &&
           (!g_hash_table_size(read) || refresh_guard_refuse(run, source->path, "holds no files", error));
}

static bool has_files(const Store *store)
{
    FOR_EACH (SourceFile, file, store->source_files)
        if (!store->source->ignore_missing_files || g_file_test(file->path, G_FILE_TEST_EXISTS))
            return true;
    return false;
}

static bool check_whole_sources(const FlowRun *run, GError **error)
{
    const cJSON *before = run->live && !is_forced(run) ? json_get(run->live->state, FILLED) : NULL;
    cJSON *filled = NULL;
    FOR_EACH (Input, input, run->job->inputs) {
        const Store *store = store_of(input);
        if (!store->source || store->stream)
            continue;
        /* A stream does not list what it joins while it has no new rows. */
        bool was_filled = json_get(before, input->name),
             is_filled = store->source_files ? has_files(store) : was_filled;
        if (was_filled && !is_filled)
            return fail(
                error, WEIR_ERROR_DATA,
                "%s held files when %s last read it, and now holds none. The table is left as it was. "
                "Bring them back or, if it is meant to be empty, force the update",
                input->name, run->flow->name);
        if (is_filled) {
            filled = filled ?: cJSON_AddObjectToObject(run->next->state, FILLED);
            cJSON_AddTrueToObject(filled, input->name);
        }
    }
    return true;
}

bool source_loss_check_commit(const FlowRun *run, GError **error)
{
    bool ends_sliced_refresh =
        run->flow->streaming && run->replaces && run->staged && run->staged->loading && !run->next->loading;
    return check_whole_sources(run, error) && (!ends_sliced_refresh || refresh_guard_check_rest(run, error));
}
