#include "storage/runs.h"

static void forget_old(Db *db, int64_t newest_id, int64_t now_ms)
{
    db_run(db,
           "DELETE FROM runs WHERE ended_ms < ?2 OR (ended_ms IS NOT NULL"
           " AND number <= (SELECT number FROM runs WHERE id = ?1) - ?3)",
           DB_INT(newest_id), DB_INT(now_ms - RUN_DAYS_KEPT * G_TIME_SPAN_DAY / 1000), DB_INT(RUNS_KEPT));
}

/* The newest run is never forgotten, so no id is given twice. */
int64_t runs_add(Db *db, cJSON *record, const char *token)
{
    int64_t id = 1 + db_int(db, "SELECT last_id FROM runs ORDER BY id DESC LIMIT 1"), last_id = id;
    json_add_int(record, "run_id", id);
    cJSON *task;
    cJSON_ArrayForEach (task, json_get(record, "tasks"))
        json_add_int(task, "run_id", ++last_id);
    g_autofree char *text = json_print(record);
    db_run(db,
           "INSERT INTO runs VALUES (?1, ?2, (SELECT ifnull(max(number), 0) + 1 FROM runs), ?3, NULL, ?4)",
           DB_INT(id), DB_INT(last_id), DB_TEXT(token), DB_TEXT(text));
    forget_old(db, id, json_int(record, "start_time"));
    return id;
}

void runs_save(Db *db, const cJSON *record)
{
    g_autofree char *text = json_print(record);
    db_run(db, "UPDATE runs SET record = ?2, ended_ms = ?2 ->> 'end_time' WHERE id = ?1",
           DB_INT(json_int(record, "run_id")), DB_TEXT(text));
}

cJSON *runs_find(Db *db, int64_t id)
{
    return records_first(db_query(
        db, "SELECT record FROM runs WHERE id = (SELECT max(id) FROM runs WHERE id <= ?1) AND last_id >= ?1",
        DB_INT(id)));
}

int64_t runs_id_of_token(Db *db, const char *token)
{
    return db_int(db, "SELECT id FROM runs WHERE token = ?1", DB_TEXT(token));
}

cJSON *runs_active(Db *db)
{
    return records_all(db_query(db, "SELECT record FROM runs WHERE ended_ms IS NULL ORDER BY id"));
}

int64_t runs_active_tasks(Db *db)
{
    return db_int(db, "SELECT sum(last_id - id) FROM runs WHERE ended_ms IS NULL");
}
