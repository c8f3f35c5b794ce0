#include "storage/updates.h"

#define SELECT_UPDATE                                                                                        \
    "SELECT json_patch(request, json_object('pipeline_id', pipeline_id, 'update_id', uuid, 'state', state,"  \
    " 'creation_time', created_ms, 'end_time', ended_ms, 'errors', json(errors), 'config', json(config),"    \
    " 'key', json_object('id', id, 'number', number))) FROM updates"

#define FLOW_MEMBERS                                                                                         \
    "'name', name, 'table', table_name, 'state', state, 'progress', millionths_done / 1e6,"                  \
    " 'rows_out', rows_out, 'error', error"

static void forget_through(Db *db, const char *pipeline_id, int64_t number)
{
    db_run(db,
           "DELETE FROM attempts WHERE NOT unswept"
           " AND update_id IN (SELECT id FROM updates WHERE pipeline_id = ?1 AND number <= ?2)",
           DB_TEXT(pipeline_id), DB_INT(number));
    db_run(
        db,
        "DELETE FROM events WHERE pipeline_id = ?1 AND id <= (SELECT max(events.id) FROM updates"
        " CROSS JOIN events ON update_uuid = updates.uuid WHERE updates.pipeline_id = ?1 AND number <= ?2)",
        DB_TEXT(pipeline_id), DB_INT(number));
    db_run(db, "DELETE FROM updates WHERE pipeline_id = ?1 AND number <= ?2", DB_TEXT(pipeline_id),
           DB_INT(number));
}

cJSON *updates_add(Db *db, const cJSON *spec, const cJSON *request, const char *state, int64_t now_ms)
{
    const char *pipeline_id = json_string(spec, "id");
    g_autofree char *uuid = g_uuid_string_random();
    g_autofree char *request_text = json_print(request);
    g_autofree char *spec_text = json_print(spec);
    int64_t number =
        1 + db_int(db, "SELECT max(number) FROM updates WHERE pipeline_id = ?1", DB_TEXT(pipeline_id));
    db_run(db,
           "INSERT INTO updates (uuid, pipeline_id, number, state, created_ms, request, config)"
           " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
           DB_TEXT(uuid), DB_TEXT(pipeline_id), DB_INT(number), DB_TEXT(state), DB_INT(now_ms),
           DB_TEXT(request_text), DB_TEXT(spec_text));
    if (number > UPDATES_KEPT)
        forget_through(db, pipeline_id, number - UPDATES_KEPT);
    return updates_find(db, pipeline_id, uuid);
}

void updates_set_state(Db *db, int64_t id, const char *state)
{
    db_run(db, "UPDATE updates SET state = ?2 WHERE id = ?1", DB_INT(id), DB_TEXT(state));
}

void updates_end(Db *db, int64_t id, const char *state, const cJSON *errors, int64_t now_ms)
{
    g_autofree char *errors_text = records_text(errors);
    db_run(db, "UPDATE updates SET state = ?2, errors = ?3, ended_ms = max(?4, created_ms) WHERE id = ?1",
           DB_INT(id), DB_TEXT(state), DB_TEXT(errors_text), DB_INT(now_ms));
}

cJSON *updates_find(Db *db, const char *pipeline_id, const char *uuid)
{
    return records_first(db_query(db, SELECT_UPDATE " WHERE uuid = ?2 AND pipeline_id = ?1",
                                  DB_TEXT(pipeline_id), DB_TEXT(uuid)));
}

cJSON *updates_active_of(Db *db, const char *pipeline_id)
{
    return records_first(
        db_query(db, SELECT_UPDATE " WHERE pipeline_id = ?1 AND ended_ms IS NULL", DB_TEXT(pipeline_id)));
}

cJSON *updates_active(Db *db)
{
    return records_all(
        db_query(db, SELECT_UPDATE " INDEXED BY active_updates WHERE ended_ms IS NULL ORDER BY id"));
}

cJSON *updates_list(Db *db, const char *pipeline_id, int64_t newest, const ListPart *range)
{
    int64_t after = json_int(range->after, "number");
    int64_t above = range->backward ? after : 0;
    int64_t through = range->after && !range->backward ? MIN(newest, after - 1) : newest;
#define IN_RANGE " WHERE pipeline_id = ?1 AND number > ?2 AND number <= ?3 ORDER BY number"
    return records_all(db_query(
        db, range->backward ? SELECT_UPDATE IN_RANGE " LIMIT ?4" : SELECT_UPDATE IN_RANGE " DESC LIMIT ?4",
        DB_TEXT(pipeline_id), DB_INT(above), DB_INT(through), DB_INT(range->limit)));
}

cJSON *updates_latest(Db *db, const char *pipeline_id)
{
    static const char sql[] = "SELECT " SQL_OBJECT(
        "'update_id', uuid, 'state', state, 'errors', json(errors),"
        " 'runs_continuously', json(iif(state = 'RUNNING', request -> 'continuous', NULL)),"
        " 'creation_time', " SQL_ISO_TIME("created_ms")) //
        " FROM updates WHERE pipeline_id = ?1 ORDER BY number DESC LIMIT 5";
    return records_all(db_query(db, sql, DB_TEXT(pipeline_id)));
}

void updates_save_flow(Db *db, int64_t id, const FlowRecord *flow)
{
    g_autofree char *continuation = records_text(flow->continuation);
    db_run(db, "INSERT OR REPLACE INTO update_flows VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)",
           DB_INT(id), DB_INT(flow->position), DB_TEXT(flow->name), DB_TEXT(flow->table),
           DB_TEXT(flow->state), DB_INT(flow->full_refresh), DB_INT((int64_t)(flow->progress * 1e6)),
           DB_INT(flow->rows_out), DB_TEXT(flow->error), DB_TEXT(flow->lane), DB_TEXT(continuation));
}

#define OF_UPDATE " FROM update_flows WHERE update_id = ?1 ORDER BY position"

cJSON *updates_flows(Db *db, int64_t id)
{
    return records_all(db_query(db, "SELECT " SQL_OBJECT(FLOW_MEMBERS) OF_UPDATE, DB_INT(id)));
}

/* json_patch would take the nulls out of a continuation. */
cJSON *updates_flows_to_resume(Db *db, int64_t id)
{
    return records_all(db_query(db,
                                "SELECT json_object(" FLOW_MEMBERS ", 'lane', lane,"
                                " 'full_refresh', json(iif(full_refresh, 'true', 'false')),"
                                " 'continuation', json(continuation))" OF_UPDATE,
                                DB_INT(id)));
}
