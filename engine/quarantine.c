#include "engine/quarantine.h"

#include "base/error.h"
#include "base/name_part.h"
#include "engine/quarantine_names.h"
#include "engine/quarantine_rows.h"
#include "engine/run.h"
#include "pipeline/quarantine_table.h"
#include "plan/rejected.h"
#include "plan/shape.h"
#include "storage/delta_log.h"

struct Quarantine {
    const Flow *flow;
    Rejects *rejects;
    Rel *added; /* scans of scratch tables, or NULL */
    Rel *withdrawn;
    bool withdraws_all;
};

void quarantine_begin(Job *job, const Flow *flow)
{
    const char *folder = arena_printf(job->arena, "%s/tmp", job->session->options->data_folder);
    job->quarantine = ARENA_NEW(job->arena, Quarantine);
    *job->quarantine =
        (Quarantine){flow, arena_own(job->arena, rejects_new(folder), (GDestroyNotify)rejects_free)};
}

Rejects *quarantine_rejects(const Job *job)
{
    return job->quarantine ? job->quarantine->rejects : NULL;
}

static bool add_records(Job *job, const Rel *records, GError **error)
{
    Rel *stored = run_into_scratch(job, records, error);
    if (stored && input_of(stored)->rows)
        job->quarantine->added = rel_append(job->tree, job->quarantine->added, stored);
    return stored != NULL;
}

bool quarantine_add_rows(Job *job, Rel *rows, const GPtrArray *columns, Expr *reason, GError **error)
{
    return add_records(job, rejected_rows(job->tree, rows, columns, reject_kind_name(REJECT_INVALID), reason),
                       error);
}

bool quarantine_add_dropped(Job *job, Rel *rows, const GPtrArray *texts, GError **error)
{
    return add_records(job,
                       rejected_describe(job->tree, rows, texts->pdata[0],
                                         reject_kind_name(REJECT_EXPECTATION), texts->pdata[1],
                                         texts->pdata[2]),
                       error);
}

void quarantine_withdraw(Job *job, Rel *rows)
{
    job->quarantine->withdrawn = rows;
}

void quarantine_withdraw_all(Job *job)
{
    job->quarantine->withdraws_all = true;
}

/* The quarantine is built anew with its table, and with a view that is computed again. */
static TableChange choose_change(const Quarantine *quarantine, const Table *table, const TableChange *owner)
{
    if (owner->kind == COMMIT_REPLACE)
        return (TableChange){.kind = COMMIT_REPLACE,
                             .restarts = owner->restarts || !table->staged_generation,
                             .swaps = owner->swaps};
    if (table->version == VERSION_NONE || (quarantine->withdraws_all && !quarantine->flow->streaming))
        return (TableChange){.kind = COMMIT_REPLACE, .restarts = true, .swaps = true};
    return (TableChange){.kind = COMMIT_APPEND};
}

static cJSON *describe_table(Job *job, const Table *table, const cJSON *owners)
{
    const Flow *flow = job->quarantine->flow;
    cJSON *metadata = arena_own(job->arena, cJSON_CreateObject(), (GDestroyNotify)cJSON_Delete);
    cJSON_AddItemToObject(metadata, "schema", type_to_json(quarantine_schema(job->arena)));
    json_add_copy(metadata, "properties", json_get(owners, "properties"));
    json_add_string(metadata, "comment", arena_printf(job->arena, "What was kept out of %s", flow->table));
    cJSON_AddTrueToObject(metadata, "quarantine");
    json_add_copy(metadata, "append_only", json_get(owners, "append_only"));
    json_add_copy(metadata, "deletion_vectors", json_get(table->metadata, "deletion_vectors"));
    return metadata;
}

static bool withdraw_rows(Part *part, GError **error)
{
    Job *job = part->target->job;
    const Quarantine *quarantine = job->quarantine;
    if (part->input->rows == 0 || !(quarantine->withdrawn || quarantine->withdraws_all))
        return true;
    Rel *dropped = quarantine_rows_dropped(job->tree, rel_scan_placed(job->tree, part->columns, part->input),
                                           quarantine->flow->name,
                                           quarantine->withdraws_all ? NULL : quarantine->withdrawn);
    Rel *placed = run_into_scratch(job, dropped, error);
    return placed && part_delete(part, placed, error) && part_settle(part, error);
}

/* Without STREAM, a file is read again for each batch of a stream and each slice of a view. */
static bool reads_files_again(const Job *job)
{
    FOR_EACH (Input, input, job->inputs)
        if (store_of(input)->source && !store_of(input)->stream)
            return true;
    return false;
}

static bool insert_rows(Part *part, GError **error)
{
    Job *job = part->target->job;
    const Quarantine *quarantine = job->quarantine;
    const char *flow = quarantine->flow->name;
    Rel *rows = NULL;
    if (rejects_count(quarantine->rejects) && !(rows = quarantine_rows_load(job, quarantine->rejects, error)))
        return false;
    if (rows && part->input->rows && reads_files_again(job))
        rows = quarantine_rows_not_in(job->tree, rows,
                                      rel_scan(job->tree, part->columns, part->input, SCAN_NOW), flow);
    rows = rel_append(job->tree, rows, quarantine->added);
    return !rows || part_insert(part, quarantine_rows_stamp(job, rows, flow), error);
}

static bool write_change(Target *target, TableChange change, cJSON *metadata, GError **error)
{
    Job *job = target->job;
    GPtrArray *columns = columns_from_schema(job->tree, quarantine_schema(job->arena));
    Part *part = target_add_part(target, 0, ARENA_NEW(job->arena, Input), columns, columns->len);
    if (!delta_log_check_latest(job->session->db, target->table, error) || !withdraw_rows(part, error) ||
        !insert_rows(part, error))
        return false;
    cJSON *commit = target_describe(target, change, metadata, error);
    if (!commit)
        return false;
    cJSON_AddItemToObject(json_get(job->reply, "commit"), "quarantine", commit);
    json_add_int(job->reply, "quarantined_records", part->input->inserted_rows);
    const char *example = rejects_example(job->quarantine->rejects);
    if (example && part->input->inserted_rows && !json_get(job->reply, "warning"))
        json_add_string(job->reply, "warning",
                        arena_printf(job->arena, "Malformed records are in %s, such as %s",
                                     target->table->name, example));
    return true;
}

static bool has_news(const Quarantine *quarantine)
{
    return quarantine->added || rejects_count(quarantine->rejects);
}

/* An empty quarantine that stays so is left alone, even by a full refresh. */
static bool is_unchanged(const Job *job, const Table *table, const TableChange *change, const cJSON *metadata)
{
    const Quarantine *quarantine = job->quarantine;
    const cJSON *properties = json_get(metadata, "properties");
    if (properties && !cJSON_Compare(properties, json_get(table->metadata, "properties"), true))
        return false;
    if (has_news(quarantine) || table->staged_generation || table->version == VERSION_NONE)
        return false;
    bool may_lose_rows = change->kind == COMMIT_REPLACE || quarantine->withdrawn || quarantine->withdraws_all;
    return !may_lose_rows || table_files(job->arena, job->session->db, table, table->version)->len == 0;
}

/* NULL if the quarantine needs no commit. Call inside a transaction. */
static Target *open_target(Job *job, const Table *table, const TableChange *change, const cJSON *metadata)
{
    Db *db = job->session->db;
    if (is_unchanged(job, table, change, metadata))
        return NULL;
    int64_t version = change->restarts                 ? VERSION_NONE
                      : change->kind == COMMIT_REPLACE ? VERSION_STAGED
                                                       : table->version;
    Target *target = target_new(job, table, table_files(job->arena, db, table, version), metadata);
    target->records_changes = version >= 0 && table_has_readers(db, table);
    return target;
}

static bool check_names(const Job *job, const Table *owner, const Table *table, bool is_wanted,
                        GError **error)
{
    Position position = job->quarantine->flow->position;
    if (json_bool(owner->metadata, "quarantine"))
        return fail_at(error, position, "%s is the quarantine of another table: choose another name",
                       owner->name);
    if (is_wanted && !table)
        return fail(error, WEIR_ERROR_NOT_FOUND, "the quarantine of %s has been dropped", owner->name);
    if (is_wanted && table->metadata && !json_bool(table->metadata, "quarantine"))
        return fail_at(error, position,
                       "%s needs the name %s for its quarantine, but an earlier table has it: drop that, or "
                       "choose another name",
                       owner->name, table->name);
    return true;
}

bool quarantine_commit(Job *job, const TableChange *change, const cJSON *metadata, GError **error)
{
    const Quarantine *quarantine = job->quarantine;
    Db *db = job->session->db;
    const Table *owner = change->table;
    const cJSON *flow = json_get(job->request, "flow");
    bool is_wanted =
        has_news(quarantine) || (json_get(flow, "waits") ? quarantine_is_needed(job->tree, quarantine->flow)
                                                         : json_get(flow, "quarantine") != NULL);
    json_add_int(job->reply, "rescued_records", rejects_rescued(quarantine->rejects));

    db_begin(db);
    const Table *table =
        table_load(job->arena, db, arena_printf(job->arena, "%s" QUARANTINE_SUFFIX, owner->name));
    TableChange own_change = {0};
    cJSON *own_metadata = NULL;
    Target *target = NULL;
    if (table && (is_wanted || json_bool(table->metadata, "quarantine"))) {
        own_change = choose_change(quarantine, table, change);
        own_metadata = describe_table(job, table, metadata);
        target = open_target(job, table, &own_change, own_metadata);
    }
    return db_end(db, error) && check_names(job, owner, table, is_wanted, error) &&
           (!target || write_change(target, own_change, own_metadata, error));
}
