#include "engine/jobs.h"

#include "base/error.h"
#include "base/fs.h"
#include "engine/index/folder.h"
#include "engine/log_checkpoint.h"
#include "plan/shape.h"
#include "storage/delta_log.h"
#include "storage/upkeep.h"

/* The columns of a part's files are in the checkpoint of the flow that ran last. A quarantine has none. */
static Part *open_part(Target *target, int number, GError **error)
{
    Job *job = target->job;
    const Table *table = target->table;
    db_begin(job->session->db);
    const GPtrArray *checkpoints = checkpoints_load(job->arena, job->session->db, table->live_generation);
    if (!db_end(job->session->db, error))
        return NULL;
    const Checkpoint *checkpoint = checkpoints->len ? checkpoints->pdata[0] : NULL;
    const cJSON *layout =
        checkpoint ? cJSON_GetArrayItem(json_get(checkpoint->state, "parts"), number) : NULL;
    const Type *schema =
        type_from_json(job->arena, json_get(layout, "columns") ?: json_get(table->metadata, "schema"), error);
    return schema ? target_add_part(target, number, ARENA_NEW(job->arena, Input),
                                    columns_from_schema(job->tree, schema),
                                    layout ? json_int(layout, "visible") : schema->fields->len)
                  : NULL;
}

static bool compact(Target *target, const GPtrArray *chosen, GError **error)
{
    Job *job = target->job;
    Part *part = open_part(target, ((DataFile *)chosen->pdata[0])->part, error);
    if (!part)
        return false;
    g_autoptr(GHashTable) ids = g_hash_table_new(g_int64_hash, g_int64_equal);
    FOR_EACH (DataFile, file, chosen)
        g_hash_table_add(ids, &file->id);
    GPtrArray *files = arena_list(job->arena);
    FOR_EACH (DataFile, file, target->found)
        if (g_hash_table_contains(ids, &file->id))
            g_ptr_array_add(files, file);
    job_explain(job, "compact",
                files->len > 1 ? arena_printf(job->arena, "%u small files are merged", files->len)
                               : "a file is rewritten without its deleted rows");
    json_add_int(job->reply, "rows_in", files_live_rows(files));
    json_add_int(job->reply, "rows_out", files_live_rows(files));
    return part_rewrite(part, files, error);
}

static bool tidy(Job *job, const Table *table, Upkeep *upkeep, GError **error)
{
    if (!fs_remove_all_for_good(upkeep->trash, error))
        return false;
    if (upkeep->checkpoint)
        job_explain(job, "checkpoint", "the Delta log is due a checkpoint");
    else if (upkeep->trash->len || upkeep->first_version || upkeep->first_log_version)
        job_explain(job, "vacuum", "files and log entries have outlived their retention");
    else
        job_explain(job, "skip", "nothing is due");
    return (!upkeep->checkpoint || log_checkpoint_write(job, table, &upkeep->checkpoint_seal, error)) &&
           delta_log_clean(table, upkeep->first_log_version, error);
}

bool upkeep_job(Job *job, GError **error)
{
    Db *db = job->session->db;
    const char *name = json_string(job->request, "table");
    const UpkeepTime time = {json_int(job->request, "now_ms"), json_int(job->request, "oldest_reader_ms")};
    db_begin(db);
    const Table *table = table_load(job->arena, db, name);
    Upkeep upkeep = table ? upkeep_plan(job->arena, db, table, time) : (Upkeep){0};
    GPtrArray *files = table ? table_files(job->arena, db, table, table->version) : NULL;
    if (!db_end(db, error))
        return false;
    if (!table)
        return fail(error, WEIR_ERROR_NOT_FOUND, "%s has been dropped", name);
    if (job_promote(job, files_live_rows(upkeep.compact), "a compaction"))
        return true;

    Target *target = target_new(job, table, files, table->metadata);
    if (!delta_log_check_latest(db, table, error) || !index_folder_sweep(job->arena, table, files, error) ||
        !tidy(job, table, &upkeep, error) ||
        (list_length(upkeep.compact) && !compact(target, upkeep.compact, error)))
        return false;
    g_autoptr(cJSON) done = upkeep_to_json(&upkeep);
    job_conclude(job, false, 1);
    return target_commit(target, (TableChange){.upkeep = done}, NULL, error);
}
