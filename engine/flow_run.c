#include "engine/flow_run.h"

#include "base/error.h"
#include "engine/expectation_counts.h"
#include "engine/file_uses.h"
#include "engine/inference/inference.h"
#include "engine/lull.h"
#include "engine/quarantine.h"
#include "engine/source_loss.h"
#include "engine/spark/spark.h"
#include "engine/table_flows.h"
#include "pipeline/column_list.h"
#include "plan/expectations.h"
#include "plan/shape.h"
#include "storage/delta_log.h"

/* A cluster needs much work at a time to be kept busy, and spills what its memory cannot hold. */
enum { SPARK_SLICE_ROWS = 200 * 1000 * 1000 };

/* Below this a scan takes a millisecond or two. */
enum { INDEX_AT_ROWS = 50000 };

static bool load_table(FlowRun *run, GError **error)
{
    Job *job = run->job;
    Db *db = job->session->db;
    db_begin(db);
    const Table *table = run->table = table_load(job->arena, db, run->flow->table);
    if (table) {
        run->all_live = checkpoints_load(job->arena, db, table->live_generation);
        run->all_staged = checkpoints_load(job->arena, db, table->staged_generation);
        run->has_readers = table_has_readers(db, table);
    }
    if (!db_end(db, error))
        return false;
    return table ? delta_log_check_latest(db, table, error)
                 : fail(error, WEIR_ERROR_NOT_FOUND, "%s has been dropped", run->flow->table);
}

FlowRun *flow_run_open(Job *job, GError **error)
{
    const cJSON *definition = json_get(job->request, "flow");
    Surroundings surroundings = store_surroundings(job);
    FlowRun *run = ARENA_NEW(job->arena, FlowRun);
    *run = (FlowRun){
        .job = job,
        .flow = flow_load(job->tree, definition, &surroundings, error),
        .full_refresh = json_bool(job->request, "full_refresh"),
        .next = checkpoint_new(job->arena, definition),
    };
    if (!run->flow || !load_table(run, error))
        return NULL;
    /* The graph has none for a flow that was waiting when it was built. */
    run->next->fingerprint = run->flow->fingerprint;
    table_flows_find_own(run);
    json_add_int(run->next->state, "revision", run->table->revision);
    job->position = run->flow->position;
    job->least_indexed_rows = json_wide_int(run->flow->configuration, "weir.indexAtRows") ?: INDEX_AT_ROWS;
    file_uses_note(job->tree, run->flow->query);
    store_bind_files(job, run->flow->query);
    json_add_string(run->next->state, "update_id", json_string(job->request, "update_id"));
    cJSON_AddBoolToObject(run->next->state, "streaming", run->flow->streaming);
    return run;
}

static cJSON *describe_table(const FlowRun *run)
{
    const Flow *flow = run->flow;
    const cJSON *old = run->table->metadata;
    const Stage *last = run->plan->stages->pdata[run->plan->stages->len - 1];
    cJSON *metadata = arena_own(run->job->arena, cJSON_CreateObject(), (GDestroyNotify)cJSON_Delete);
    cJSON_AddItemToObject(metadata, "schema", type_to_json(flow->schema));
    cJSON *properties = cJSON_AddObjectToObject(metadata, "properties");
    FOR_EACH (Property, property, flow->properties)
        json_add_string(properties, property->key, property->value);
    json_add_string(metadata, "comment", flow->comment);
    cJSON_AddBoolToObject(metadata, "append_only", flow->streaming && last->output.append_only);
    /* Delta has no simple way to take a feature back. */
    cJSON_AddBoolToObject(metadata, "timestamp_ntz",
                          json_bool(old, "timestamp_ntz") || type_contains(flow->schema, TYPE_TIMESTAMP_NTZ));
    json_add_copy(metadata, "deletion_vectors", json_get(old, "deletion_vectors"));
    return metadata;
}

void flow_run_plan(FlowRun *run)
{
    run->plan = plan_flow(run->job->tree, run->flow);
    spark_review_plan(run->job, run->plan);
    run->metadata = describe_table(run);
    json_add_string(run->next->state, "layout", run->plan->layout);
    table_flows_note_parts(run);
}

bool flow_run_begin(FlowRun *run, int64_t version, GError **error)
{
    Job *job = run->job;
    job_discard_files(job);
    expectation_counts_reset(job, run->flow);
    quarantine_begin(job, run->flow);
    db_begin(job->session->db);
    run->target = target_new(job, run->table, table_files(job->arena, job->session->db, run->table, version),
                             run->metadata);
    run->target->records_changes = run->has_readers && version >= 0;
    target_add_stages(run->target, run->plan);
    return db_end(job->session->db, error);
}

bool flow_run_staged_by_this_update(const FlowRun *run)
{
    return run->staged && g_strcmp0(json_string(run->staged->state, "update_id"),
                                    json_string(run->job->request, "update_id")) == 0;
}

GHashTable *flow_run_files_read(const FlowRun *run, const Checkpoint *checkpoint, int source, GError **error)
{
    Db *db = run->job->session->db;
    db_begin(db);
    GHashTable *files = checkpoint_read_files(run->job->arena, db, checkpoint, source);
    return db_end(db, error) ? files : NULL;
}

bool flow_run_needs_full_refresh(const FlowRun *run, const char *why, GError **error)
{
    bool is_barred = !flow_allows_reset(run->flow);
    return fail(error, WEIR_ERROR_INVALID, "%s: %s. %s a full refresh of %s",
                position_place(run->job->arena, run->flow->position), why,
                is_barred ? "Undo that, or set pipelines.reset.allowed to true and run" : "Run",
                run->flow->table_name);
}

bool flow_run_insert(FlowRun *run, const Stage *stage, Rel *rows, GError **error)
{
    Part *part = target_part(run->target, stage->part);
    Rel *kept = stage->part ? rows
                            : column_list_number(run->job->tree, expectations_check(run->plan, rows),
                                                 run->flow->numberings, table_flows_rows_numbered(run));
    if (part_insert(part, kept, error))
        return true;
    expectation_counts_explain(run->job, run->plan, rows, error);
    return false;
}

void flow_run_count_input(FlowRun *run, const Stage *stage, int64_t slices)
{
    const GPtrArray *leaves = rel_leaves(run->job->tree, stage->query);
    FOR_EACH (Rel, leaf, leaves)
        run->rows_in += store_rows_read(input_of(leaf)) /
                        (leaf->kind == REL_FILES && stage->kind == STAGE_ROWS ? 1 : slices);
}

int64_t flow_run_slice_rows(const FlowRun *run, int64_t usual_rows)
{
    int64_t configured = json_wide_int(run->flow->configuration, "weir.sliceRows");
    return configured > 0 ? configured : run->job->spark ? SPARK_SLICE_ROWS : usual_rows;
}

bool flow_run_commit(FlowRun *run, TableChange change, GError **error)
{
    cJSON *reply = run->job->reply;
    const Input *output = target_part(run->target, 0)->input;
    int64_t bytes = 0;
    FOR_EACH (DataFile, file, store_of(output)->inserted)
        bytes += file->bytes;
    json_add_int(reply, "rows_in", run->rows_in);
    json_add_int(reply, "rows_out", output->inserted_rows);
    json_add_int(reply, "rows_deleted", output->deleted_rows);
    json_add_int(reply, "bytes_out", bytes);
    expectation_counts_report(run->job);
    inference_save(run->job, run->next->state);
    lull_record(run);
    change.checkpoint = run->next;
    change.table = run->table;
    return source_loss_check_commit(run, error) && target_commit(run->target, change, run->metadata, error) &&
           quarantine_commit(run->job, &change, run->metadata, error);
}
