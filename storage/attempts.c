#include "storage/attempts.h"

int64_t attempts_start(Db *db, const AttemptStart *start, int64_t now_ms)
{
    return db_int(db,
                  "INSERT INTO attempts (uuid, update_id, flow, table_name, lane, reason, start_ms, state,"
                  " unswept) VALUES (?1, nullif(?2, 0), ?3, ?4, ?5, ?6, ?7, 'RUNNING', 1) RETURNING id",
                  DB_TEXT(start->uuid), DB_INT(start->update_id), DB_TEXT(start->flow), DB_TEXT(start->table),
                  DB_TEXT(start->lane), DB_TEXT(start->reason), DB_INT(now_ms));
}

void attempts_end(Db *db, int64_t id, const AttemptEnd *end, int64_t now_ms)
{
    db_run(db,
           "UPDATE attempts SET state = ?2, unswept = ?2 <> 'COMPLETED', strategy = ?3,"
           " reason = coalesce(?4, reason), error = ?5, rows_in = ?6, rows_out = ?7, peak_memory_bytes = ?8,"
           " end_ms = ?9, rows_quarantined = ?10, warning = ?11 WHERE id = ?1",
           DB_INT(id), DB_TEXT(end->state), DB_TEXT(end->strategy), DB_TEXT(end->reason), DB_TEXT(end->error),
           DB_INT(end->rows_in), DB_INT(end->rows_out), DB_INT(end->peak_memory_bytes), DB_INT(now_ms),
           DB_INT(end->rows_quarantined), DB_TEXT(end->warning));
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

cJSON *attempts_unswept(Db *db, const cJSON *live)
{
    g_autofree char *uuids = json_print(live);
    return records_all(db_query(db,
                                "SELECT json_object('id', id, 'uuid', uuid, 'table', table_name)"
                                " FROM attempts WHERE state <> 'RUNNING' AND " IS_DEAD,
                                DB_TEXT(uuids)));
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

cJSON *attempts_of_update(Db *db, int64_t update_id)
{
    static const char sql[] = "SELECT " SQL_OBJECT(
        "'flow', flow, 'lane', iif(lane = 'spark', 'heavy', lane),"
        " 'engine', iif(lane = 'spark', 'spark', 'embedded'), 'strategy', strategy, 'reason', reason,"
        " 'state', state, 'start_time', start_ms, 'end_time', end_ms,"
        " 'rows_in', rows_in, 'rows_out', rows_out, 'rows_quarantined', rows_quarantined,"
        " 'peak_memory_bytes', peak_memory_bytes, 'error', error, 'warning', warning") //
        " FROM attempts WHERE update_id = ?1 ORDER BY start_ms, id";
    return records_all(db_query(db, sql, DB_INT(update_id)));
}
