#include "storage/events.h"

#include "base/error.h"

static void add_origin(cJSON *body, const EventOrigin *origin)
{
    cJSON *json = cJSON_AddObjectToObject(body, "origin");
    json_add_string(json, "pipeline_id", origin->pipeline_id);
    json_add_string(json, "pipeline_name", origin->pipeline_name);
    json_add_string(json, "update_id", origin->update_uuid);
    json_add_string(json, "flow_name", origin->flow);
    json_add_string(json, "dataset_name", origin->table);
}

static void add_error(cJSON *body, const GError *error, bool fatal)
{
    cJSON *json = cJSON_AddObjectToObject(body, "error");
    cJSON_AddBoolToObject(json, "fatal", fatal);
    cJSON *exception = json_append_object(cJSON_AddArrayToObject(json, "exceptions"));
    json_add_string(exception, "class_name", error_code_name(error_code(error)));
    json_add_string(exception, "message", error->message);
}

void events_add(Db *db, const Event *event, int64_t time_ms)
{
    const char *level = event->level ? event->level : "INFO";
    g_autoptr(cJSON) body = cJSON_CreateObject();
    json_add_string(body, "message", event->message);
    add_origin(body, &event->origin);
    cJSON_AddItemToObject(cJSON_AddObjectToObject(body, "details"), event->type, event->details);
    if (event->error)
        add_error(body, event->error, g_str_equal(level, "ERROR"));
    g_autofree char *text = json_print(body);
    g_autofree char *uuid = g_uuid_string_random();
    /* As one INSERT ... SELECT, this would first copy every page that it touches to a statement journal. */
    if (!db_int(db, "SELECT 1 FROM pipelines WHERE id = ?1", DB_TEXT(event->origin.pipeline_id)))
        return;
    db_run(db,
           "INSERT INTO events (uuid, pipeline_id, update_uuid, time_ms, level, type, body)"
           " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
           DB_TEXT(uuid), DB_TEXT(event->origin.pipeline_id), DB_TEXT(event->origin.update_uuid),
           DB_INT(time_ms), DB_TEXT(level), DB_TEXT(event->type), DB_TEXT(text));
}

#define SQL_EVENT_MATURITY "iif(type = 'planning_information', 'EVOLVING', 'STABLE')"

// clang-format off
#define SELECT_EVENT \
    "SELECT json_patch(json_object('id', uuid, 'sequence', json_object('control_plane_seq_no', id)," \
    " 'timestamp', " SQL_ISO_TIME("time_ms") ", 'event_type', type, 'level', level," \
    " 'maturity_level', " SQL_EVENT_MATURITY "," \
    " 'key', json_object('time', time_ms, 'id', id)), body) FROM events"
// clang-format on

#define IS_SOUGHT                                                                                            \
    "pipeline_id = ?1 AND time_ms BETWEEN ?3 AND ?4"                                                         \
    " AND (?2 -> 'level' IS NULL OR level IN (SELECT value FROM json_each(?2, '$.level')))"                  \
    " AND (?2 -> 'event_type' IS NULL OR type IN (SELECT value FROM json_each(?2, '$.event_type')))"         \
    " AND (?2 -> 'id' IS NULL OR uuid IN (SELECT value FROM json_each(?2, '$.id')))"                         \
    " AND (?2 -> 'update_id' IS NULL OR +update_uuid IN (SELECT value FROM json_each(?2, '$.update_id')))"

static char *list_statement(bool ascends, bool of_one_update)
{
    const char *direction = ascends ? "ASC" : "DESC";
    return g_strdup_printf("%s %s AND " IS_SOUGHT
                           " AND (NOT ?5 OR (time_ms, id) %s (?6, ?7)) ORDER BY time_ms %s, id %s LIMIT ?8",
                           SELECT_EVENT,
                           of_one_update
                               ? "INDEXED BY events_by_update WHERE update_uuid = ?2 ->> '$.update_id[0]'"
                               : "WHERE true",
                           ascends ? ">" : "<", direction, direction);
}

cJSON *events_list(Db *db, const EventSearch *search, const ListPart *range)
{
    bool ascends = search->oldest_first != range->backward;
    int64_t after_ms = json_int(range->after, "time");
    int64_t from_ms = range->after && ascends ? MAX(search->from_ms, after_ms) : search->from_ms;
    int64_t through_ms = range->after && !ascends ? MIN(search->through_ms, after_ms) : search->through_ms;
    g_autofree char *sql =
        list_statement(ascends, cJSON_GetArraySize(json_get(search->allowed, "update_id")) == 1);
    g_autofree char *allowed = records_text(search->allowed);
    return records_all(db_query(db, sql, DB_TEXT(search->pipeline_id), DB_TEXT(allowed), DB_INT(from_ms),
                                DB_INT(through_ms), DB_INT(range->after != NULL), DB_INT(after_ms),
                                DB_INT(json_int(range->after, "id")), DB_INT(range->limit)));
}

cJSON *events_after(Db *db, const EventSearch *search, int64_t number, int64_t limit)
{
    g_autofree char *allowed = records_text(search->allowed);
    return records_all(db_query(db,
                                SELECT_EVENT " INDEXED BY events_in_sequence WHERE " IS_SOUGHT
                                             " AND id > ?5 ORDER BY id LIMIT ?6",
                                DB_TEXT(search->pipeline_id), DB_TEXT(allowed), DB_INT(search->from_ms),
                                DB_INT(search->through_ms), DB_INT(number), DB_INT(limit)));
}

int64_t events_newest(Db *db)
{
    return db_int(db, "SELECT max(id) FROM events");
}

int64_t events_newest_ms(Db *db)
{
    return db_int(db, "SELECT time_ms FROM events ORDER BY id DESC LIMIT 1");
}

DbRows *events_as_rows(Db *db, const char *pipeline_id)
{
    return db_query(db,
                    "SELECT uuid, json_object('control_plane_seq_no', id), body -> 'origin', time_ms,"
                    " body ->> 'message', level, " SQL_EVENT_MATURITY
                    ", body -> 'error', body -> 'details', type"
                    " FROM events WHERE pipeline_id = ?1 ORDER BY id",
                    DB_TEXT(pipeline_id));
}
