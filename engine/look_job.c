#include "engine/jobs.h"

#include "engine/inference/inference.h"
#include "pipeline/glob.h"
#include "pipeline/waiting.h"

/* Where a file or folder that the listing did not enter would appear. */
static const char *nearest_folder(Arena *arena, const char *path)
{
    const char *pattern = NULL;
    const char *folder = glob_split(arena, path, &pattern);
    while (!g_file_test(folder, G_FILE_TEST_IS_DIR) && folder[1])
        folder = arena_own(arena, g_path_get_dirname(folder), g_free);
    return folder;
}

static bool look_at(Job *job, const FileSource *source, uint64_t *signature, cJSON *folders, GError **error)
{
    Listing listing;
    if (!listing_scan(job->arena, source, job->session->access, &listing, error))
        return false;
    *signature += listing_signature(listing.files);
    FOR_EACH (char, folder, listing.folders)
        cJSON_AddItemToArray(folders, cJSON_CreateString(folder));
    if (listing.folders->len == 0 && !g_str_equal(source->path, PUSHED_PATH))
        cJSON_AddItemToArray(folders, cJSON_CreateString(nearest_folder(job->arena, source->path)));
    return true;
}

/* FileSource. `flow` is NULL while it waits. */
static GPtrArray *watched_sources(Job *job, const Flow *flow)
{
    if (!flow)
        return arena_list_of(job->arena, (FileSource *)inference_awaited(job), NULL);
    store_bind_files(job, flow->query);
    GPtrArray *sources = arena_list(job->arena);
    FOR_EACH (Input, input, job->inputs) {
        const Store *store = store_of(input);
        /* A stream's static files matter only to rows that have yet to arrive. */
        if (store->source && (store->stream || !flow->streaming))
            g_ptr_array_add(sources, (FileSource *)store->source);
    }
    return sources;
}

bool look_job(Job *job, GError **error)
{
    Surroundings surroundings = store_surroundings(job);
    Flow *flow = flow_load(job->tree, json_get(job->request, "flow"), &surroundings, error);
    if (!flow && !error_is_waiting(*error))
        return false;
    g_clear_error(error);
    const GPtrArray *sources = watched_sources(job, flow);
    int64_t start_us = g_get_monotonic_time();
    uint64_t signature = 0;
    cJSON *folders = cJSON_AddArrayToObject(job->reply, "folders");
    FOR_EACH (FileSource, source, sources)
        if (!look_at(job, source, &signature, folders, error))
            return false;
    json_add_wide_int(job->reply, "signature", (int64_t)signature);
    json_add_int(job->reply, "listing_ms", (g_get_monotonic_time() - start_us) / 1000);
    cJSON_AddBoolToObject(job->reply, "volatile",
                          flow && !flow->streaming && plan_flow(job->tree, flow)->is_volatile);
    job_conclude(job, false, 1);
    return true;
}
