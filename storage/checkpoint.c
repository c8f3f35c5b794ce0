#include "storage/checkpoint.h"

#include "storage/records.h"

Checkpoint *checkpoint_new(Arena *arena, const cJSON *flow)
{
    g_autofree char *definition = json_print(json_get(flow, "definition"));
    Checkpoint *checkpoint = ARENA_NEW(arena, Checkpoint);
    *checkpoint = (Checkpoint){
        .flow = json_string(flow, "key"),
        .fingerprint = json_string(flow, "fingerprint"),
        .wording = arena_own(arena, g_compute_checksum_for_string(G_CHECKSUM_SHA256, definition, -1), g_free),
        .state = arena_own(arena, cJSON_CreateObject(), (GDestroyNotify)cJSON_Delete),
        .pins = arena_list(arena),
        .newly_read = arena_list(arena),
    };
    return checkpoint;
}

static GPtrArray *load_pins(Arena *arena, Db *db, int64_t checkpoint_id)
{
    GPtrArray *pins = arena_list(arena);
    g_autoptr(DbRows) rows = db_query(db,
                                      "SELECT input_id, stream, generation_id, version, ifnull(after_file, "
                                      "-1) FROM pins WHERE checkpoint_id = ?1",
                                      DB_INT(checkpoint_id));
    while (db_rows_next(rows)) {
        Pin *pin = ARENA_NEW(arena, Pin);
        *pin = (Pin){db_rows_int(rows, 0), db_rows_int(rows, 1), db_rows_int(rows, 2), db_rows_int(rows, 3),
                     db_rows_int(rows, 4)};
        g_ptr_array_add(pins, pin);
    }
    return pins;
}

Checkpoint *checkpoint_load(Arena *arena, Db *db, int64_t generation, const char *flow)
{
    g_autoptr(DbRows) rows = db_query(db,
                                      "SELECT id, fingerprint, wording, loading, state FROM checkpoints "
                                      "WHERE generation_id = ?1 AND flow = ?2",
                                      DB_INT(generation), DB_TEXT(flow));
    if (!db_rows_next(rows))
        return NULL;
    Checkpoint *checkpoint = ARENA_NEW(arena, Checkpoint);
    *checkpoint = (Checkpoint){
        .id = db_rows_int(rows, 0),
        .flow = arena_strdup(arena, flow),
        .fingerprint = arena_strdup(arena, db_rows_text(rows, 1)),
        .wording = arena_strdup(arena, db_rows_text(rows, 2)),
        .loading = db_rows_int(rows, 3),
        .state = arena_own(arena, db_rows_json(rows, 4), (GDestroyNotify)cJSON_Delete),
        .pins = load_pins(arena, db, db_rows_int(rows, 0)),
    };
    return checkpoint;
}

GPtrArray *checkpoints_load(Arena *arena, Db *db, int64_t generation)
{
    GPtrArray *checkpoints = arena_list(arena);
    DbRows *rows = db_query(
        db, "SELECT flow FROM checkpoints WHERE generation_id = ?1 ORDER BY state ->> 'revision' DESC",
        DB_INT(generation));
    while (db_rows_next(rows))
        g_ptr_array_add(checkpoints, arena_strdup(arena, db_rows_text(rows, 0)));
    db_rows_free(rows);
    FOR_EACH (char, flow, checkpoints)
        checkpoints->pdata[flow_index] = checkpoint_load(arena, db, generation, flow);
    return checkpoints;
}

cJSON *checkpoints_with_member(Db *db, const char *pipeline_id, const char *name)
{
    return records_all(db_query(db,
                                "SELECT json_object('table', t.name, 'flow', c.flow, 'member', c.state -> ?2,"
                                " 'has_pushed_rows', json(iif(i.table_name IS NULL, 'false', 'true')))"
                                " FROM tables t JOIN generations g ON g.table_id = t.id AND g.state = 'live'"
                                " JOIN checkpoints c ON c.generation_id = g.id"
                                " LEFT JOIN inboxes i ON i.pipeline_id = ?1 AND i.table_name = t.name"
                                " WHERE t.pipeline_id = ?1 AND c.state -> ?2 IS NOT NULL",
                                DB_TEXT(pipeline_id), DB_TEXT(name)));
}

const Pin *checkpoint_pin(const Checkpoint *checkpoint, int64_t input_id)
{
    const GPtrArray *pins = checkpoint ? checkpoint->pins : NULL;
    FOR_EACH (Pin, pin, pins)
        if (pin->input_id == input_id)
            return pin;
    return NULL;
}

GHashTable *checkpoint_read_files(Arena *arena, Db *db, const Checkpoint *checkpoint, int source)
{
    GHashTable *files =
        arena_own(arena, g_hash_table_new(g_str_hash, g_str_equal), (GDestroyNotify)g_hash_table_unref);
    g_autoptr(DbRows) rows = db_query(db,
                                      "SELECT path, stamp, inode, modified_ns, facts FROM source_files WHERE "
                                      "checkpoint_id = ?1 AND source = ?2",
                                      DB_INT(checkpoint ? checkpoint->id : 0), DB_INT(source));
    while (db_rows_next(rows)) {
        ReadFile *file = ARENA_NEW(arena, ReadFile);
        *file = (ReadFile){source,
                           arena_strdup(arena, db_rows_text(rows, 0)),
                           db_rows_int(rows, 1),
                           db_rows_int(rows, 2),
                           db_rows_int(rows, 3),
                           arena_strdup(arena, db_rows_text(rows, 4))};
        g_hash_table_insert(files, (char *)file->path, file);
    }
    return files;
}

cJSON *checkpoint_to_json(const Checkpoint *checkpoint)
{
    cJSON *json = cJSON_CreateObject();
    json_add_string(json, "flow", checkpoint->flow);
    json_add_string(json, "fingerprint", checkpoint->fingerprint);
    json_add_string(json, "wording", checkpoint->wording);
    cJSON_AddBoolToObject(json, "loading", checkpoint->loading);
    cJSON_AddBoolToObject(json, "starts_over", checkpoint->starts_over);
    /* As text, so that its numbers are not printed a second time. */
    g_autofree char *state = json_print(checkpoint->state);
    json_add_string(json, "state", state);

    cJSON *pins = cJSON_AddArrayToObject(json, "pins");
    FOR_EACH (Pin, pin, checkpoint->pins) {
        cJSON *item = json_append_object(pins);
        json_add_int(item, "input", pin->input_id);
        cJSON_AddBoolToObject(item, "stream", pin->stream);
        json_add_int(item, "generation", pin->generation);
        json_add_int(item, "version", pin->version);
        json_add_int(item, "after_file", pin->after_file);
    }
    cJSON *files = cJSON_AddArrayToObject(json, "read");
    FOR_EACH (ReadFile, file, checkpoint->newly_read) {
        cJSON *item = json_append_object(files);
        json_add_int(item, "source", file->source);
        json_add_string(item, "path", file->path);
        json_add_wide_int(item, "stamp", file->stamp);
        json_add_wide_int(item, "inode", file->inode);
        json_add_wide_int(item, "modified_ns", file->modified_ns);
        json_add_string(item, "facts", file->facts);
    }
    return json;
}

static void save_files(Db *db, int64_t id, const cJSON *files)
{
    const cJSON *file;
    cJSON_ArrayForEach (file, files)
        if (!json_get(file, "facts"))
            db_run(db, "DELETE FROM source_files WHERE checkpoint_id = ?1 AND source = ?2 AND path = ?3",
                   DB_INT(id), DB_INT(json_int(file, "source")), DB_TEXT(json_string(file, "path")));
    cJSON_ArrayForEach (file, files)
        if (json_get(file, "facts"))
            db_run(db, "INSERT OR REPLACE INTO source_files VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)", DB_INT(id),
                   DB_INT(json_int(file, "source")), DB_TEXT(json_string(file, "path")),
                   DB_INT(json_wide_int(file, "stamp")), DB_INT(json_wide_int(file, "inode")),
                   DB_INT(json_wide_int(file, "modified_ns")), DB_TEXT(json_string(file, "facts")));
}

void checkpoint_save(Db *db, int64_t generation, const cJSON *checkpoint)
{
    if (json_bool(checkpoint, "starts_over"))
        db_run(db, "DELETE FROM checkpoints WHERE generation_id = ?1 AND flow = ?2", DB_INT(generation),
               DB_TEXT(json_string(checkpoint, "flow")));
    int64_t id =
        db_int(db,
               "INSERT INTO checkpoints (generation_id, flow, fingerprint, wording, loading, state)"
               " VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE"
               " SET fingerprint = ?3, wording = ?4, loading = ?5, state = ?6 RETURNING id",
               DB_INT(generation), DB_TEXT(json_string(checkpoint, "flow")),
               DB_TEXT(json_string(checkpoint, "fingerprint")), DB_TEXT(json_string(checkpoint, "wording")),
               DB_INT(json_bool(checkpoint, "loading")), DB_TEXT(json_string(checkpoint, "state")));
    db_run(db, "DELETE FROM pins WHERE checkpoint_id = ?1", DB_INT(id));
    const cJSON *item;
    cJSON_ArrayForEach (item, json_get(checkpoint, "pins"))
        db_run(db, "INSERT INTO pins VALUES (?1, ?2, ?3, ?4, ?5, nullif(?6, -1))", DB_INT(id),
               DB_INT(json_int(item, "input")), DB_INT(json_bool(item, "stream")),
               DB_INT(json_int(item, "generation")), DB_INT(json_int(item, "version")),
               DB_INT(json_int(item, "after_file")));
    save_files(db, id, json_get(checkpoint, "read"));
}
