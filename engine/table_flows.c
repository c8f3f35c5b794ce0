#include "engine/table_flows.h"

#include "base/error.h"
#include "engine/refresh_guard.h"
#include "plan/shape.h"

/* Streams number their sources from 0. */
enum { BACKFILL_SOURCE = -1 };

static const Checkpoint *checkpoint_named(const GPtrArray *checkpoints, const char *key)
{
    FOR_EACH (Checkpoint, checkpoint, checkpoints)
        if (g_str_equal(checkpoint->flow, key))
            return checkpoint;
    return NULL;
}

static const Checkpoint *newest_of(const GPtrArray *checkpoints)
{
    return checkpoints->len ? checkpoints->pdata[0] : NULL;
}

void table_flows_find_own(FlowRun *run)
{
    run->live = checkpoint_named(run->all_live, run->next->flow);
    run->staged = checkpoint_named(run->all_staged, run->next->flow);
    /* A view must notice that it takes the place of a streaming table, whatever its flows were called. */
    if (!run->live && !run->flow->streaming)
        run->live = newest_of(run->all_live);
}

static bool is_of_this_update(const FlowRun *run, const Checkpoint *checkpoint)
{
    return checkpoint && g_strcmp0(json_string(checkpoint->state, "update_id"),
                                   json_string(run->job->request, "update_id")) == 0;
}

const Checkpoint *table_flows_choose_generation(FlowRun *run)
{
    const Checkpoint *live = newest_of(run->all_live), *staged = newest_of(run->all_staged);
    bool is_stream = live && json_bool(live->state, "streaming");
    bool is_under_way = is_of_this_update(run, staged);
    /* A full refresh of a table that was never built goes on in the generation that its first slice made
     * live. */
    bool is_asked_for = run->full_refresh && flow_allows_reset(run->flow) && !is_of_this_update(run, live);
    run->replaces = !is_stream || is_under_way || is_asked_for;
    if (run->replaces) {
        run->newest = is_under_way ? staged : NULL;
        return is_under_way ? run->staged : NULL;
    }
    run->newest = live;
    run->next->starts_over =
        run->live && json_bool(run->job->request, "reset_checkpoint") && !is_of_this_update(run, run->live);
    return run->next->starts_over ? NULL : run->live;
}

static const cJSON *defined_flows(const FlowRun *run)
{
    return json_get(json_get(run->job->request, "flow"), "table_flows");
}

bool table_flows_others_are_done(const FlowRun *run)
{
    const cJSON *key = NULL;
    cJSON_ArrayForEach (key, defined_flows(run)) {
        const Checkpoint *other = checkpoint_named(run->all_staged, key->valuestring);
        if (!g_str_equal(key->valuestring, run->next->flow) &&
            (!is_of_this_update(run, other) || other->loading))
            return false;
    }
    return true;
}

static bool is_gone(const FlowRun *run, const Checkpoint *checkpoint)
{
    const cJSON *key = NULL;
    cJSON_ArrayForEach (key, defined_flows(run))
        if (g_str_equal(key->valuestring, checkpoint->flow))
            return false;
    return true;
}

/* The rows that wait for a watermark are one flow's own, so each such flow takes a part that is free. */
static void place_waiting_rows(FlowRun *run, int parts_taken)
{
    const Checkpoint *own = run->replaces ? run->staged : run->live;
    int64_t earlier = own && run->newest ? json_int(own->state, "waiting_part") : 0;
    Stage *waiting = run->plan->stages->pdata[0];
    waiting->part = earlier ? (int)earlier : MAX(parts_taken, 1);
    json_add_int(run->next->state, "waiting_part", waiting->part);
}

/* By part number, for compaction, which has no plan. Part 0 is the last stage. */
void table_flows_note_parts(FlowRun *run)
{
    cJSON *parts =
        run->newest ? cJSON_Duplicate(json_get(run->newest->state, "parts"), true) : cJSON_CreateArray();
    cJSON_AddItemToObject(run->next->state, "parts", parts);
    if (run->flow->gate)
        place_waiting_rows(run, cJSON_GetArraySize(parts));
    FOR_EACH (Stage, stage, run->plan->stages) {
        cJSON *part = cJSON_CreateObject();
        cJSON_AddItemToObject(part, "columns",
                              type_to_json(columns_to_schema(run->job->tree, stage->query->columns)));
        json_add_int(part, "visible", stage->visible);
        while (cJSON_GetArraySize(parts) <= stage->part)
            cJSON_AddItemToArray(parts, cJSON_CreateNull());
        cJSON_ReplaceItemInArray(parts, stage->part, part);
    }
}

/* Flows can write one table if this is the same for them. NULL: the flow needs the table to itself. */
static const char *manner_of(const FlowRun *run)
{
    const Flow *flow = run->flow;
    return flow->capture ? change_capture_rules(run->job->arena, flow->capture)
           : flow->gate || !json_bool(run->next->state, "keeps_state") ? "append"
                                                                       : NULL;
}

static bool shares_a_stream(const Checkpoint *a, const Checkpoint *b)
{
    const cJSON *one = NULL, *other = NULL;
    cJSON_ArrayForEach (one, json_get(a->state, "streams"))
        cJSON_ArrayForEach (other, json_get(b->state, "streams"))
            if (g_str_equal(one->valuestring, other->valuestring))
                return true;
    return false;
}

/* Applying a change twice does no harm, but appending a row twice does. */
static bool would_repeat(const FlowRun *run, const Checkpoint *other)
{
    return is_gone(run, other) && !run->flow->capture && json_bool(other->state, "has_read") &&
           (shares_a_stream(other, run->next) || g_str_equal(other->fingerprint, run->next->fingerprint));
}

static bool has_pushed_rows(const FlowRun *run)
{
    FOR_EACH (Input, input, run->job->inputs)
        if (store_of(input)->source && list_length(store_of(input)->source->pushed))
            return true;
    return false;
}

bool table_flows_check_joining(FlowRun *run, const Checkpoint *from, GError **error)
{
    Arena *arena = run->job->arena;
    const char *manner = manner_of(run);
    json_add_string(run->next->state, "manner", manner);
    cJSON_AddBoolToObject(run->next->state, "has_pushed_rows", has_pushed_rows(run));
    if (from || run->replaces)
        return true;
    if (run->next->starts_over && !run->flow->capture && json_bool(run->live->state, "keeps_state"))
        return flow_run_needs_full_refresh(run, "the checkpoint of a flow that keeps groups cannot be reset",
                                           error);
    FOR_EACH (Checkpoint, other, run->all_live) {
        /* The flow of a table that nothing else feeds has no name. */
        if (!*other->flow && !json_bool(other->state, "has_read"))
            continue;
        if (is_gone(run, other) && json_bool(other->state, "has_pushed_rows") && has_pushed_rows(run))
            return flow_run_needs_full_refresh(
                run, "the table would take the rows that were pushed to it again", error);
        const char *name = *other->flow ? strrchr(other->flow, '.') + 1 : "of pushed rows";
        if (!manner || g_strcmp0(manner, json_string(other->state, "manner")) != 0)
            return flow_run_needs_full_refresh(
                run,
                arena_printf(arena, "the table holds rows that the flow %s kept in another manner", name),
                error);
        if (!json_bool(run->job->request, "reset_checkpoint") && would_repeat(run, other))
            return flow_run_needs_full_refresh(
                run,
                arena_printf(
                    arena,
                    "%s would add again what the flow %s, which is gone, has added. To go on where that "
                    "stopped, give it that name",
                    run->flow->name, name),
                error);
    }
    return true;
}

int64_t table_flows_rows_numbered(const FlowRun *run)
{
    int64_t earlier = run->newest ? json_int(run->newest->state, "rows_numbered") : 0;
    return earlier +
           (list_length(run->flow->numberings) ? target_part(run->target, 0)->input->inserted_rows : 0);
}

void table_flows_note_backfill(FlowRun *run)
{
    FOR_EACH (Input, input, run->job->inputs) {
        const GPtrArray *files = store_of(input)->stream ? NULL : store_of(input)->source_files;
        FOR_EACH (SourceFile, file, files) {
            ReadFile *read = ARENA_NEW(run->job->arena, ReadFile);
            *read = (ReadFile){BACKFILL_SOURCE, file->path, .facts = "{}"};
            g_ptr_array_add(run->next->newly_read, read);
        }
    }
}

static bool check_backfill_remains(const FlowRun *run, const Checkpoint *checkpoint, GError **error)
{
    GHashTable *read = flow_run_files_read(run, checkpoint, BACKFILL_SOURCE, error);
    if (!read)
        return false;
    GHashTableIter paths;
    g_hash_table_iter_init(&paths, read);
    for (const char *path; g_hash_table_iter_next(&paths, (void **)&path, NULL);)
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            return refresh_guard_refuse(run, path, "was read, and is gone", error);
    return true;
}

bool table_flows_guard_refresh(const FlowRun *run, GError **error)
{
    if (json_bool(run->job->request, "force"))
        return true;
    FOR_EACH (Checkpoint, checkpoint, run->all_live) {
        FlowRun former = *run;
        former.live = checkpoint;
        bool is_mine = checkpoint == run->live || (!run->newest && is_gone(run, checkpoint));
        if (is_mine &&
            !(refresh_guard_check(&former, error) && check_backfill_remains(run, checkpoint, error)))
            return false;
    }
    return true;
}
