#include "storage/continuity.h"

void continuity_trim(Db *db, int64_t update_id)
{
    db_run(db,
           "DELETE FROM attempts WHERE update_id = ?1 AND NOT unswept AND id <"
           " (SELECT id FROM attempts WHERE update_id = ?1 ORDER BY id DESC LIMIT 1 OFFSET ?2)",
           DB_INT(update_id), DB_INT(CONTINUOUS_JOBS_KEPT));
    /* The few events that say how the update began and what it runs stay. */
    db_run(db,
           "WITH this AS (SELECT uuid FROM updates WHERE id = ?1)"
           " DELETE FROM events WHERE update_uuid = (SELECT uuid FROM this)"
           " AND type IN ('flow_progress', 'planning_information') AND time_ms < (SELECT time_ms FROM events"
           " WHERE update_uuid = (SELECT uuid FROM this) ORDER BY time_ms DESC LIMIT 1 OFFSET ?2)",
           DB_INT(update_id), DB_INT(CONTINUOUS_EVENTS_KEPT));
    db_run(db,
           "WITH upkeep AS (SELECT id, time_ms FROM events WHERE type = 'maintenance_progress'"
           " AND pipeline_id = (SELECT pipeline_id FROM updates WHERE id = ?1))"
           " DELETE FROM events WHERE id IN (SELECT id FROM upkeep ORDER BY time_ms DESC LIMIT -1 OFFSET ?2)",
           DB_INT(update_id), DB_INT(CONTINUOUS_JOBS_KEPT));
}

void continuity_set_errors(Db *db, int64_t update_id, const cJSON *errors)
{
    g_autofree char *text = records_text(errors);
    db_run(db, "UPDATE updates SET errors = ?2 WHERE id = ?1", DB_INT(update_id), DB_TEXT(text));
}

/* A table that is dropped and made again has a new id. */
int64_t continuity_table_mark(Db *db, const char *table)
{
    return db_int(db, "SELECT (id << 40) + version FROM tables WHERE name = ?1 AND version >= 0",
                  DB_TEXT(table));
}

int continuity_failures(Db *db, const char *pipeline_id)
{
    g_autoptr(DbRows) rows = db_query(
        db, "SELECT state = 'FAILED' FROM updates WHERE pipeline_id = ?1 ORDER BY number DESC LIMIT 20",
        DB_TEXT(pipeline_id));
    int failures = 0;
    while (db_rows_next(rows) && db_rows_int(rows, 0))
        failures++;
    return failures;
}

int continuity_retries(Db *db, const char *pipeline_id)
{
    return (int)db_int(db,
                       "SELECT max(number) - ifnull((SELECT number FROM updates WHERE pipeline_id = ?1"
                       " AND request ->> 'cause' IS NOT 'RETRY_ON_FAILURE' ORDER BY number DESC LIMIT 1), 0)"
                       " FROM updates WHERE pipeline_id = ?1",
                       DB_TEXT(pipeline_id));
}

void continuity_plan_retry(Db *db, int64_t update_id, int64_t time_ms)
{
    db_run(db, "UPDATE updates SET retry_ms = ?2 WHERE id = ?1", DB_INT(update_id), DB_INT(time_ms));
}

void continuity_cancel_retry(Db *db, const char *pipeline_id)
{
    db_run(db,
           "UPDATE updates INDEXED BY updates_to_retry SET retry_ms = NULL"
           " WHERE pipeline_id = ?1 AND retry_ms IS NOT NULL",
           DB_TEXT(pipeline_id));
}

cJSON *continuity_next_retry(Db *db)
{
    return records_first(db_query(db, "SELECT json_object('time_ms', retry_ms, 'spec', json(config),"
                                      " 'request', json_set(request, '$.cause', 'RETRY_ON_FAILURE'))"
                                      " FROM updates INDEXED BY updates_to_retry WHERE retry_ms IS NOT NULL"
                                      " ORDER BY retry_ms LIMIT 1"));
}
