#include "storage/schedules.h"

void schedules_set(Db *db, const char *pipeline_id, int64_t interval_ms, int64_t now_ms)
{
    db_run(db, "DELETE FROM schedules WHERE pipeline_id = ?1 AND interval_ms <> ?2", DB_TEXT(pipeline_id),
           DB_INT(interval_ms));
    if (interval_ms)
        db_run(db, "INSERT OR IGNORE INTO schedules VALUES (?1, ?2, ?3 + ?2)", DB_TEXT(pipeline_id),
               DB_INT(interval_ms), DB_INT(now_ms));
}

cJSON *schedules_advance(Db *db, int64_t now_ms)
{
    cJSON *due = records_all(
        db_query(db, "SELECT json_quote(pipeline_id) FROM schedules WHERE due_ms <= ?1 ORDER BY due_ms",
                 DB_INT(now_ms)));
    /* SQLite's remainder has the sign of the dividend. */
    db_run(db,
           "UPDATE schedules SET due_ms = ?1 + interval_ms"
           " - ((?1 - due_ms) % interval_ms + interval_ms) % interval_ms"
           " WHERE due_ms <= ?1 OR due_ms > ?1 + 2 * interval_ms",
           DB_INT(now_ms));
    return due;
}

int64_t schedules_next_ms(Db *db, const char *pipeline_id)
{
    return pipeline_id
               ? db_int(db, "SELECT due_ms FROM schedules WHERE pipeline_id = ?1", DB_TEXT(pipeline_id))
               : db_int(db, "SELECT min(due_ms) FROM schedules");
}
