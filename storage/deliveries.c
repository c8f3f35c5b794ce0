#include "storage/deliveries.h"

int64_t deliveries_add(Db *db, const char *pipeline_id, const char *url, const cJSON *body, int64_t now_ms)
{
    g_autofree char *uuid = g_uuid_string_random(), *text = json_print(body);
    db_run(
        db,
        "INSERT INTO deliveries (uuid, pipeline_id, url, body, tries, due_ms) VALUES (?1, ?2, ?3, ?4, 0, ?5)",
        DB_TEXT(uuid), DB_TEXT(pipeline_id), DB_TEXT(url), DB_TEXT(text), DB_INT(now_ms));
    /* The oldest stays: it is being tried, and a newcomer in its place would start the back-off anew. */
    return db_run(db,
                  "WITH line AS (SELECT id FROM deliveries WHERE url = ?2 AND pipeline_id = ?1)"
                  " DELETE FROM deliveries WHERE id > (SELECT min(id) FROM line)"
                  " AND id IN (SELECT id FROM line ORDER BY id DESC LIMIT -1 OFFSET ?3 - 1)",
                  DB_TEXT(pipeline_id), DB_TEXT(url), DB_INT(DELIVERIES_KEPT));
}

cJSON *deliveries_next(Db *db)
{
    return records_all(db_query(
        db, "SELECT json_object('id', id, 'uuid', uuid, 'url', url, 'body', json(body), 'tries', tries,"
            " 'due_ms', due_ms) FROM deliveries WHERE id IN (SELECT min(id) FROM deliveries GROUP BY url)"
            " ORDER BY due_ms"));
}

void deliveries_put_off(Db *db, int64_t id, int64_t due_ms)
{
    db_run(db, "UPDATE deliveries SET tries = tries + 1, due_ms = ?2 WHERE id = ?1", DB_INT(id),
           DB_INT(due_ms));
}

void deliveries_remove(Db *db, int64_t id)
{
    db_run(db, "DELETE FROM deliveries WHERE id = ?1", DB_INT(id));
}

int64_t deliveries_count(Db *db)
{
    return db_int(db, "SELECT count(*) FROM deliveries");
}
