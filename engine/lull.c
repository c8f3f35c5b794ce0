#include "engine/lull.h"

#include "engine/store.h"

#define LULL "lull"

static void add_time(cJSON *listing, const char *key, bool is_set, int64_t time_us)
{
    if (is_set)
        json_add_wide_int(listing, key, time_us);
}

/* The listing of a source depends on no more of it than this. */
void lull_note_listing(FlowRun *run, const FileSource *source, const GPtrArray *files)
{
    /* No files at all may be a folder that is not mounted. Pushed rows are in no folder. */
    if (!list_length(files) || list_length(source->pushed))
        return;
    if (!run->listings)
        run->listings = arena_own(run->job->arena, cJSON_CreateArray(), (GDestroyNotify)cJSON_Delete);
    cJSON *listing = json_append_object(run->listings);
    json_add_string(listing, "path", source->path);
    if (source->name_patterns)
        cJSON_AddItemToObject(listing, "names",
                              cJSON_CreateStringArray((const char *const *)source->name_patterns->pdata,
                                                      (int)source->name_patterns->len));
    add_time(listing, "after_us", source->has_modified_after, source->modified_after_us);
    add_time(listing, "before_us", source->has_modified_before, source->modified_before_us);
    json_add_wide_int(listing, "signature", (int64_t)listing_signature(files));
}

static FileSource source_of(Arena *arena, const cJSON *listing)
{
    GPtrArray *patterns = json_get(listing, "names") ? arena_list(arena) : NULL;
    const cJSON *pattern;
    cJSON_ArrayForEach (pattern, json_get(listing, "names"))
        g_ptr_array_add(patterns, pattern->valuestring);
    return (FileSource){.path = json_string(listing, "path"),
                        .name_patterns = patterns,
                        .has_modified_after = json_get(listing, "after_us") != NULL,
                        .has_modified_before = json_get(listing, "before_us") != NULL,
                        .modified_after_us = json_wide_int(listing, "after_us"),
                        .modified_before_us = json_wide_int(listing, "before_us")};
}

/* A file that waits, or whose record is not yet settled, may be read later with no change to it. */
static bool was_idle(const FlowRun *run)
{
    const cJSON *reply = run->job->reply;
    return g_strcmp0(json_string(reply, "strategy"), "skip") == 0 &&
           g_strcmp0(json_string(reply, "outcome"), "done") == 0 && !json_get(reply, "waiting_files") &&
           !json_get(reply, "warning") && run->next->newly_read->len == 0 && !run->flow->gate;
}

void lull_record(FlowRun *run)
{
    if (!was_idle(run))
        return;
    int sources = 0;
    FOR_EACH (Input, input, run->job->inputs) {
        const Store *store = store_of(input);
        sources += store->source != NULL;
        if (store->source && !store->stream)
            lull_note_listing(run, store->source, store->source_files);
    }
    if (sources > 0 && cJSON_GetArraySize(run->listings) == sources)
        json_add_copy(run->next->state, LULL, run->listings);
}

static bool listing_holds(Job *job, const cJSON *then)
{
    g_autoptr(Arena) arena = arena_new();
    const FileSource source = source_of(arena, then);
    Listing now;
    return listing_scan(arena, &source, job->session->access, &now, NULL) && now.temporary->len == 0 &&
           (int64_t)listing_signature(now.files) == json_wide_int(then, "signature");
}

/* `verdicts` spares flows with the same source a listing each. */
static bool all_hold(Job *job, const cJSON *listings, GHashTable *verdicts)
{
    const cJSON *listing;
    cJSON_ArrayForEach (listing, listings) {
        char *text = arena_own(job->arena, json_print(listing), g_free);
        void *holds = NULL;
        if (!g_hash_table_lookup_extended(verdicts, text, NULL, &holds))
            g_hash_table_insert(verdicts, text, holds = listing_holds(job, listing) ? text : NULL);
        if (!holds)
            return false;
    }
    return true;
}

cJSON *lull_check(Job *job, const char *pipeline_id)
{
    Db *db = job->session->db;
    db_begin(db);
    g_autoptr(cJSON) flows = checkpoints_with_member(db, pipeline_id, LULL);
    cJSON *tables = cJSON_CreateObject();
    if (!db_end(db, NULL))
        return tables;
    g_autoptr(GHashTable) verdicts = g_hash_table_new(g_str_hash, g_str_equal);
    const cJSON *flow;
    cJSON_ArrayForEach (flow, flows) {
        const char *table = json_string(flow, "table");
        if (!json_bool(flow, "has_pushed_rows") && all_hold(job, json_get(flow, "member"), verdicts))
            cJSON_AddItemToArray(json_get(tables, table) ?: cJSON_AddArrayToObject(tables, table),
                                 cJSON_CreateString(json_string(flow, "flow")));
    }
    return tables;
}
