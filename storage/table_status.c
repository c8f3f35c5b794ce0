#include "storage/table_status.h"

#include "base/name_part.h"
#include "sql/type.h"
#include "storage/attempts.h"
#include "storage/table.h"

#define LIVE_FILES " FROM files WHERE table_id = t.id AND removed IS NULL AND added IS NOT NULL AND part = 0)"

// clang-format off
#define DONE_JOBS " FROM attempts WHERE table_name = t.name AND flow IS NOT NULL AND state = 'COMPLETED'"
#define NEWEST " ORDER BY id DESC LIMIT 1)"
/* The last job of the table's last update. A flow that had nothing to do must not hide another that wrote. */
#define TELLING_JOB                                                                                          \
    "(SELECT id" DONE_JOBS " AND id > coalesce("                                                             \
    " (SELECT id" DONE_JOBS " AND update_id IS NOT (SELECT update_id" DONE_JOBS NEWEST NEWEST ", 0)"         \
    " ORDER BY strategy IS 'skip', id DESC LIMIT 1)"

#define TABLE_OBJECT SQL_OBJECT(                                                                             \
    "'name', name, 'active', json(iif(hold = 'inactive', 'false', 'true')), 'version', nullif(version, -1)," \
    " 'rows', (SELECT coalesce(sum(rows - deleted_rows), 0)" LIVE_FILES ","                                  \
    " 'bytes', (SELECT coalesce(sum(bytes), 0)" LIVE_FILES ","                                               \
    " 'files', (SELECT count(*)" LIVE_FILES ","                                                              \
    " 'commit_time', (SELECT time_ms FROM commits WHERE table_id = t.id AND version = t.version),"           \
    " 'last_job', json((SELECT " SQL_JOB_OBJECT " FROM attempts WHERE id = " TELLING_JOB ")),"               \
    " 'expectations', json((SELECT expectations FROM attempts WHERE table_name = t.name"                    \
    "  AND expectations IS NOT NULL ORDER BY id DESC LIMIT 1))")
// clang-format on

cJSON *table_status_list(Db *db, const char *pipeline_id)
{
    return records_all(db_query(db,
                                "SELECT " TABLE_OBJECT " FROM tables t WHERE pipeline_id = ?1"
                                " AND (version >= 0 OR name NOT GLOB '*" QUARANTINE_SUFFIX "') ORDER BY name",
                                DB_TEXT(pipeline_id)));
}

static void add_columns(Arena *arena, const Table *table, cJSON *details)
{
    cJSON *columns = cJSON_AddArrayToObject(details, "columns");
    const Type *schema =
        table->metadata ? type_from_json(arena, json_get(table->metadata, "schema"), NULL) : NULL;
    if (!schema)
        return;
    FOR_EACH (Field, field, schema->fields) {
        cJSON *column = json_append_object(columns);
        json_add_string(column, "name", field->name);
        json_add_string(column, "type_text", type_name(arena, field->type));
        json_add_string(column, "comment", field->comment);
    }
}

static cJSON *checkpoints_of(Db *db, const Table *table)
{
    return records_all(db_query(
        db,
        "SELECT json_object('flow', flow, 'loading', json(iif(loading, 'true', 'false')),"
        " 'files_read', (SELECT count(*) FROM source_files WHERE checkpoint_id = c.id),"
        " 'bytes_read', (SELECT coalesce(sum((facts ->> 'to') - (facts ->> 'from')), 0)"
        "  FROM source_files WHERE checkpoint_id = c.id),"
        " 'inputs', json((SELECT json_group_array(json_object('table', name, 'version', pins.version,"
        "   'latest_version', tables.version, 'stream', json(iif(stream, 'true', 'false'))))"
        "  FROM pins JOIN tables ON tables.id = input_id WHERE checkpoint_id = c.id)))"
        " FROM checkpoints c WHERE generation_id = ?1 ORDER BY flow",
        DB_INT(table->live_generation)));
}

cJSON *table_status_details(Db *db, const char *name)
{
    enum { MOST_LISTED = 100 };
    g_autoptr(Arena) arena = arena_new();
    const Table *table = table_load(arena, db, name);
    if (!table)
        return NULL;
    cJSON *details =
        records_first(db_query(db, "SELECT " TABLE_OBJECT " FROM tables t WHERE id = ?1", DB_INT(table->id)));
    if (!details)
        return NULL;
    add_columns(arena, table, details);
    cJSON_AddItemToObject(
        details, "history",
        records_all(
            db_query(db,
                     "SELECT json_object('version', version, 'kind', kind, 'time', time_ms) FROM commits"
                     " WHERE table_id = ?1 AND version >= ?2 ORDER BY version DESC LIMIT ?3",
                     DB_INT(table->id), DB_INT(table_oldest_version(table)), DB_INT(MOST_LISTED))));
    cJSON_AddItemToObject(
        details, "quality",
        records_all(
            db_query(db,
                     "SELECT json_object('time', end_ms, 'expectations', json(expectations)) FROM attempts"
                     " WHERE table_name = ?1 AND expectations IS NOT NULL ORDER BY id DESC LIMIT ?2",
                     DB_TEXT(table->name), DB_INT(MOST_LISTED))));
    cJSON_AddItemToObject(details, "checkpoints", checkpoints_of(db, table));
    return details;
}
