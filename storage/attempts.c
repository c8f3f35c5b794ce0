#include "storage/attempts.h"

int64_t attempts_start(Db *db, const AttemptStart *start, int64_t now_ms)
{
    db_run(db,
           "INSERT INTO attempts (uuid, update_id, flow, table_name, lane, reason, start_ms, state,"
           " unswept) VALUES (?1, nullif(?2, 0), ?3, ?4, ?5, ?6, ?7, 'RUNNING', 1)",
           DB_TEXT(start->uuid), DB_INT(start->update_id), DB_TEXT(start->flow), DB_TEXT(start->table),
           DB_TEXT(start->lane), DB_TEXT(start->reason), DB_INT(now_ms));
    /* RETURNING would open a temporary table, which takes longer than the insert. */
    return db_int(db, "SELECT last_insert_rowid()");
}

void attempts_end(Db *db, int64_t id, const AttemptEnd *end, int64_t now_ms)
{
    const cJSON *first = cJSON_GetArrayItem(end->expectations, 0);
    bool has_checked = json_int(first, "passed_records") || json_int(first, "failed_records");
    g_autofree char *counts = has_checked ? json_print(end->expectations) : NULL;
    db_run(db,
           "UPDATE attempts SET state = ?2, unswept = ?2 <> 'COMPLETED', strategy = ?3,"
           " reason = coalesce(?4, reason), error = ?5, rows_in = ?6, rows_out = ?7, peak_memory_bytes = ?8,"
           " end_ms = max(?9, start_ms), rows_quarantined = ?10, warning = ?11, expectations = ?12 WHERE id "
           "= ?1",
           DB_INT(id), DB_TEXT(end->state), DB_TEXT(end->strategy), DB_TEXT(end->reason), DB_TEXT(end->error),
           DB_INT(end->rows_in), DB_INT(end->rows_out), DB_INT(end->peak_memory_bytes), DB_INT(now_ms),
           DB_INT(end->rows_quarantined), DB_TEXT(end->warning), DB_TEXT(counts));
}

void attempts_forget(Db *db, int64_t id)
{
    db_run(db, "DELETE FROM attempts WHERE id = ?1", DB_INT(id));
}

#define IS_DEAD "unswept AND uuid NOT IN (SELECT value FROM json_each(?1))"

void attempts_abandon(Db *db, const cJSON *live, const char *why, int64_t end_ms)
{
    g_autofree char *uuids = json_print(live);
    db_run(db,
           "UPDATE attempts SET state = 'CANCELED', error = ?2, end_ms = max(?3, start_ms)"
           " WHERE state = 'RUNNING' AND " IS_DEAD,
           DB_TEXT(uuids), DB_TEXT(why), DB_INT(end_ms));
}

cJSON *attempts_unswept(Db *db, const cJSON *live, bool even_running)
{
    g_autofree char *uuids = json_print(live);
    return records_all(db_query(db,
                                "SELECT json_object('id', id, 'uuid', uuid, 'table', table_name)"
                                " FROM attempts WHERE (?2 OR state <> 'RUNNING') AND " IS_DEAD,
                                DB_TEXT(uuids), DB_INT(even_running)));
}

void attempts_mark_swept(Db *db, int64_t id)
{
    db_run(db, "UPDATE attempts SET unswept = 0 WHERE id = ?1", DB_INT(id));
}

void attempts_prune(Db *db, int64_t start_ms)
{
    db_run(db, "DELETE FROM attempts WHERE update_id IS NULL AND start_ms < ?1 AND NOT unswept",
           DB_INT(start_ms));
}

void attempts_trim_upkeep(Db *db, const char *table)
{
    enum { JOBS_KEPT = 1000 };
    db_run(db,
           "DELETE FROM attempts INDEXED BY attempts_by_table WHERE table_name = ?1 AND update_id IS NULL "
           "AND NOT unswept"
           " AND id < (SELECT id FROM attempts WHERE table_name = ?1 ORDER BY id DESC LIMIT 1 OFFSET ?2)",
           DB_TEXT(table), DB_INT(JOBS_KEPT));
}

cJSON *attempts_of_update(Db *db, int64_t update_id)
{
    return records_all(db_query(
        db, "SELECT " SQL_JOB_OBJECT " FROM attempts WHERE update_id = ?1 ORDER BY id", DB_INT(update_id)));
}

cJSON *attempts_ended_since(Db *db, int64_t time_ms)
{
    enum { MOST_LOOKED_AT = 2000 };
    static const char sql[] = "SELECT " SQL_OBJECT(
        "'kind', iif(flow IS NULL, 'upkeep', 'flow'), 'pipeline_id', pipelines.id, 'pipeline_name', "
        "pipelines.name,"
        " 'table', table_name, 'flow', flow, 'lane', lane, 'state', state, 'strategy', strategy,"
        " 'reason', reason, 'start_time', start_ms, 'end_time', end_ms") //
        " FROM attempts LEFT JOIN tables ON tables.name = table_name"
        " LEFT JOIN pipelines ON pipelines.id = pipeline_id"
        " WHERE attempts.id > (SELECT max(id) FROM attempts) - ?2 AND end_ms > ?1 ORDER BY attempts.id";
    return records_all(db_query(db, sql, DB_INT(time_ms), DB_INT(MOST_LOOKED_AT)));
}
