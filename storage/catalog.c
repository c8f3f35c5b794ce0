#include "storage/catalog.h"

#include "base/error.h"
#include "base/fs.h"
#include "base/name_part.h"
#include "storage/checkpoint.h"
#include "storage/trash.h"

static bool remove_from_disk(Db *db, const char *relative_path, GError **error)
{
    g_autofree char *path = g_build_filename(db_folder(db), relative_path, NULL);
    return fs_remove_for_good(path, error);
}

static bool record_table(Db *db, const char *name, const char *pipeline_id, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    const char *folder = table_relative_folder(arena, name);
    bool was_dropped = db_run(db, "DELETE FROM trash WHERE path = ?1", DB_TEXT(folder));
    if (was_dropped && !remove_from_disk(db, folder, error))
        return false;
    const char *log = arena_printf(arena, "%s/%s/_delta_log", db_folder(db), folder);
    if (g_file_test(log, G_FILE_TEST_EXISTS))
        return fail(
            error, WEIR_ERROR_DAMAGED,
            "state.db does not know %s, but %s exists. Nothing was deleted: restore the matching state.db, "
            "or move the table's folder away to build it again",
            name, log);
    g_autofree char *uuid = g_uuid_string_random();
    db_run(db, "INSERT INTO tables (name, uuid, pipeline_id) VALUES (?1, ?2, ?3)", DB_TEXT(name),
           DB_TEXT(uuid), DB_TEXT(pipeline_id));
    return true;
}

static bool claim(Db *db, const char *name, const char *pipeline_id, GError **error)
{
    g_autoptr(DbRows) rows =
        db_query(db,
                 "SELECT p.name FROM tables t LEFT JOIN pipelines p ON p.id = t.pipeline_id AND p.id != ?2"
                 " AND (hold = 'firm' OR hold = 'provisional'"
                 " AND EXISTS (SELECT 1 FROM updates WHERE pipeline_id = p.id AND ended_ms IS NULL))"
                 " WHERE t.name = ?1",
                 DB_TEXT(name), DB_TEXT(pipeline_id));
    bool exists = db_rows_next(rows);
    if (exists && !db_rows_is_null(rows, 0))
        return fail(
            error, WEIR_ERROR_CONFLICT,
            "table %s belongs to pipeline '%s': give it another name or schema, or take it out of that "
            "pipeline and update that first",
            name, db_rows_text(rows, 0));
    /* A failed read must not pass for a table that is new. */
    db_begin(db);
    if (!db_end(db, error) || (!exists && !record_table(db, name, pipeline_id, error)))
        return false;
    db_run(db,
           "UPDATE tables SET pipeline_id = ?2,"
           " hold = iif(pipeline_id IS ?2 AND hold != 'provisional', 'firm', 'provisional') WHERE name = ?1",
           DB_TEXT(name), DB_TEXT(pipeline_id));
    return true;
}

void catalog_loosen(Db *db, const char *pipeline_id)
{
    db_run(db, "UPDATE tables SET hold = 'inactive' WHERE pipeline_id = ?1 AND hold = 'firm'",
           DB_TEXT(pipeline_id));
}

void catalog_confirm(Db *db, const char *table)
{
    db_run(db, "UPDATE tables SET hold = 'firm' WHERE name = ?1 AND hold = 'provisional'", DB_TEXT(table));
}

bool catalog_claim(Db *db, const char *table, const char *pipeline_id, GError **error)
{
    db_begin(db);
    if (claim(db, table, pipeline_id, error))
        return db_end(db, error);
    db_rollback(db);
    return false;
}

bool catalog_release(Db *db, const char *pipeline_id, GError **error)
{
    db_begin(db);
    db_run(db, "UPDATE views SET pipeline_id = NULL WHERE pipeline_id = ?1", DB_TEXT(pipeline_id));
    db_run(db, "UPDATE tables SET pipeline_id = NULL WHERE pipeline_id = ?1", DB_TEXT(pipeline_id));
    return db_end(db, error);
}

/* Takes the names of tables that are being deleted, and returns them as a JSON array. */
static cJSON *trash_tables(Db *db, DbRows *rows)
{
    g_autoptr(Arena) arena = arena_new();
    cJSON *names = cJSON_CreateArray();
    while (db_rows_next(rows)) {
        const char *name = db_rows_text(rows, 0);
        trash_forget_table(arena, db, &(Table){.name = name});
        db_run(db, "INSERT OR IGNORE INTO trash VALUES (?1)", DB_TEXT(table_relative_folder(arena, name)));
        cJSON_AddItemToArray(names, cJSON_CreateString(name));
    }
    db_rows_free(rows);
    return names;
}

bool catalog_drop(Db *db, const char *pipeline_id, GError **error)
{
    db_begin(db);
    cJSON_Delete(trash_tables(
        db, db_query(db, "DELETE FROM tables WHERE pipeline_id = ?1 AND hold != 'provisional' RETURNING name",
                     DB_TEXT(pipeline_id))));
    db_run(db, "DELETE FROM views WHERE pipeline_id = ?1", DB_TEXT(pipeline_id));
    (void)catalog_release(db, pipeline_id, NULL);
    return db_end(db, error);
}

cJSON *catalog_drop_inactive(Db *db, const char *pipeline_id, const cJSON *in_use)
{
    g_autofree char *names = json_print(in_use);
    return trash_tables(
        db, db_query(db,
                     "DELETE FROM tables WHERE pipeline_id = ?1 AND hold = 'inactive' AND name NOT IN"
                     " (SELECT value FROM json_each(?2) UNION ALL"
                     " SELECT value || '" QUARANTINE_SUFFIX "' FROM json_each(?2)) RETURNING name",
                     DB_TEXT(pipeline_id), DB_TEXT(names)));
}

static GPtrArray *read_texts(Db *db, const char *sql, GError **error)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    db_begin(db);
    DbRows *rows = db_query(db, sql);
    while (db_rows_next(rows))
        g_ptr_array_add(texts, g_strdup(db_rows_text(rows, 0)));
    db_rows_free(rows);
    return db_end(db, error) ? g_steal_pointer(&texts) : NULL;
}

bool catalog_empty_trash(Db *db, GError **error)
{
    /* Folders only. Files in a table's folder are left to its upkeep, which first checks the log. */
    g_autoptr(GPtrArray) paths =
        read_texts(db, "SELECT path FROM trash WHERE path NOT GLOB 'tables/*/*/*/*'", error);
    if (!paths)
        return false;
    FOR_EACH (char, path, paths)
        if (!remove_from_disk(db, path, error))
            return false;
    db_begin(db);
    FOR_EACH (char, path, paths)
        db_run(db, "DELETE FROM trash WHERE path = ?1", DB_TEXT(path));
    return db_end(db, error);
}

GPtrArray *catalog_table_names(Db *db, GError **error)
{
    return read_texts(db, "SELECT name FROM tables WHERE version >= 0 ORDER BY name", error);
}

static bool inputs_have_moved(Db *db, const Checkpoint *checkpoint)
{
    return db_int(db,
                  "SELECT 1 FROM pins LEFT JOIN tables ON tables.id = input_id WHERE checkpoint_id = ?1"
                  " AND (pins.version IS NOT tables.version OR after_file IS NOT NULL)",
                  DB_INT(checkpoint->id));
}

static FlowNeed need_because(FlowNeed need, const char *text, const char **reason)
{
    *reason = text;
    return need;
}

static FlowNeed find_need(Arena *arena, Db *db, const cJSON *flow, bool in_lull, const char **reason)
{
    const Checkpoint *wanted = checkpoint_new(arena, flow);
    const Table *table = table_load(arena, db, json_string(flow, "table"));
    const Checkpoint *reached =
        table ? checkpoint_load(arena, db, table->live_generation, wanted->flow) : NULL;
    if (json_get(flow, "waits") && !(reached && reached->loading))
        return need_because(FLOW_MAY_HAVE_WORK, "what it waited for may have come", reason);
    if (!reached)
        return need_because(FLOW_NEEDS_SNAPSHOT,
                            table && table->live_generation ? "the flow has never run"
                                                            : "the table has never been built",
                            reason);
    if (reached->loading)
        return need_because(FLOW_NEEDS_SNAPSHOT, "its first load is under way", reason);
    bool is_view = g_str_equal(json_string(flow, "type"), "MATERIALIZED_VIEW");
    if (is_view && !g_str_equal(reached->fingerprint, wanted->fingerprint))
        return need_because(FLOW_NEEDS_SNAPSHOT, "its definition has changed", reason);
    if ((json_bool(flow, "always_runs") && !in_lull) || table->staged_generation ||
        !g_str_equal(reached->wording, wanted->wording) || inputs_have_moved(db, reached))
        return need_because(FLOW_MAY_HAVE_WORK, "its inputs may have changed", reason);
    return need_because(FLOW_IS_CURRENT,
                        in_lull && !is_view ? "nothing new has arrived" : "no input has changed", reason);
}

bool catalog_flow_need(Db *db, const cJSON *flow, bool in_lull, FlowNeed *need, const char **reason,
                       GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    db_begin(db);
    *need = find_need(arena, db, flow, in_lull, reason);
    return db_end(db, error);
}
