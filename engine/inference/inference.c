#include "engine/inference/inference.h"

#include "base/error.h"
#include "engine/inference/source_schema.h"
#include "pipeline/waiting.h"

#define STATE_KEY "inferred"

struct Inference {
    Arena *arena;
    GHashTable *schemas; /* key to SourceSchema */
    const cJSON *stored; /* by key; NULL until it is needed */
    bool afresh, thorough;
    bool infers, starts_again;
    const FileSource *awaited;
    const char *refusal; /* why waiting for that source is in vain, or NULL */
};

static bool is_of_this_update(const Job *job, const Checkpoint *checkpoint)
{
    return checkpoint && g_strcmp0(json_string(checkpoint->state, "update_id"),
                                   json_string(job->request, "update_id")) == 0;
}

static const cJSON *load_for_flow(const Job *job, const cJSON *flow)
{
    Inference *inference = job->inference;
    Arena *arena = inference->arena;
    Db *db = job->session->db;
    const Table *table = table_load(arena, db, json_string(flow, "table"));
    if (!table)
        return NULL;
    const char *name = checkpoint_new(arena, flow)->flow;
    const Checkpoint *checkpoint = checkpoint_load(arena, db, table->staged_generation, name);
    if (!is_of_this_update(job, checkpoint))
        checkpoint = checkpoint_load(arena, db, table->live_generation, name);
    inference->afresh = json_bool(job->request, "full_refresh") && !is_of_this_update(job, checkpoint) &&
                        !json_bool(flow, "keeps_rows");
    return checkpoint ? json_get(checkpoint->state, STATE_KEY) : NULL;
}

/* A build only checks definitions, so any of the pipeline's flows that reads the same files will do. */
static const cJSON *load_for_build(const Job *job)
{
    g_autoptr(DbRows) rows = db_query(
        job->session->db,
        "SELECT json_group_object(found.key, json(found.value)) FROM checkpoints c"
        " JOIN generations g ON g.id = generation_id AND g.state = 'live' JOIN tables t ON t.id = table_id"
        " JOIN json_each(c.state, '$." STATE_KEY "') found WHERE ifnull(pipeline_id = ?1, true)",
        DB_TEXT(json_string(job->request, "pipeline_id")));
    return db_rows_next(rows)
               ? arena_own(job->inference->arena, db_rows_json(rows, 0), (GDestroyNotify)cJSON_Delete)
               : NULL;
}

static bool load_stored(const Job *job, GError **error)
{
    static const cJSON none = {0};
    if (job->inference->stored)
        return true;
    const cJSON *flow = json_get(job->request, "flow");
    db_begin(job->session->db);
    job->inference->stored = (flow ? load_for_flow(job, flow) : load_for_build(job)) ?: &none;
    return db_end(job->session->db, error);
}

bool inference_find_schema(void *context, Tree *tree, FileSource *source, bool streams, GError **error)
{
    const Job *job = context;
    Inference *inference = job->inference;
    const char *key = source_schema_key(inference->arena, source, streams);
    SourceSchema *schema = g_hash_table_lookup(inference->schemas, key);
    inference->infers |= source->is_inferred;
    if (!schema) {
        if (!load_stored(job, error))
            return false;
        SchemaStart start = {json_get(inference->stored, key), streams, inference->afresh,
                             inference->thorough};
        if (!(schema = source_schema_new(inference->arena, job->session, source, start, error)))
            return false;
        g_hash_table_insert(inference->schemas, (char *)key, schema);
    }
    if (source_schema_apply(schema, tree, source, error))
        return true;
    inference->awaited = error && error_is_waiting(*error) ? source : NULL;
    inference->refusal = source_schema_refusal(schema);
    return false;
}

const FileSource *inference_awaited(const Job *job)
{
    return job->inference->awaited;
}

bool inference_study(Job *job, const Input *input, GError **error)
{
    Inference *inference = job->inference;
    const Store *store = store_of(input);
    const FileSource *source = store->source;
    SourceSchema *schema =
        g_hash_table_lookup(inference->schemas, source_schema_key(inference->arena, source, store->stream));
    if (source->is_inferred && input->rows > job_light_rows(job) &&
        source_schema_has_work(schema, source, store->source_files) &&
        job_promote_always(job, "its files are too large to look through in a light slot"))
        return fail(error, WEIR_ERROR_CONFLICT, "the job is promoted");
    return source_schema_study(schema, source, store->source_files, &inference->starts_again, error) &&
           (!inference->starts_again || fail(error, WEIR_ERROR_CONFLICT, "the files need other columns"));
}

void inference_save(const Job *job, cJSON *state)
{
    cJSON *schemas = cJSON_AddObjectToObject(state, STATE_KEY);
    GHashTableIter all;
    g_hash_table_iter_init(&all, job->inference->schemas);
    for (void *key, *schema; g_hash_table_iter_next(&all, &key, &schema);) {
        cJSON_AddItemToObject(schemas, key, source_schema_to_json(schema));
        if (!json_get(job->reply, "warning"))
            json_add_string(job->reply, "warning", source_schema_doubt(schema));
    }
}

static void start_again(Job *job)
{
    job_discard_files(job);
    g_ptr_array_set_size(job->inputs, 0);
    while (job->reply->child)
        cJSON_DeleteItemFromArray(job->reply, 0);
    job->inference->starts_again = false;
}

/* A query may name a column that only files beyond the sample have, or files that have yet to be read. */
static bool should_look_further(Inference *inference, const GError *failure)
{
    if (!inference->infers || inference->thorough ||
        (error_code(failure) != WEIR_ERROR_INVALID && !inference->awaited))
        return false;
    g_hash_table_remove_all(inference->schemas);
    inference->awaited = NULL;
    return inference->thorough = true;
}

bool inference_run(Job *job, bool (*attempt)(Job *job, GError **error), GError **error)
{
    Arena *arena = arena_own(job->arena, arena_new(), (GDestroyNotify)arena_free);
    Inference *inference = job->inference = ARENA_NEW(arena, Inference);
    *inference = (Inference){arena, arena_own(arena, g_hash_table_new(g_str_hash, g_str_equal),
                                              (GDestroyNotify)g_hash_table_unref)};
    g_autoptr(GError) failure = NULL;
    while (!attempt(job, &failure) && (inference->starts_again || should_look_further(inference, failure))) {
        g_clear_error(&failure);
        start_again(job);
    }
    if (!failure || job_is_promoted(job))
        return true;
    if (!error_is_waiting(failure)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    if (inference->awaited && inference->refusal)
        return fail(error, WEIR_ERROR_DATA, "%s", inference->refusal);
    const char *text = arena_own(job->arena, g_utf8_make_valid(failure->message, -1), g_free);
    job_explain(job, "skip", arena_printf(job->arena, "it waits for %s", text));
    json_add_string(job->reply, "warning", arena_printf(job->arena, WAITING_WARNING "%s.", text));
    job_conclude(job, false, 1);
    return true;
}
