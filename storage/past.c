#include "storage/past.h"

#include "base/name_part.h"

/* In these, ?1 is the table's id and ?2 a version. */
#define LIVE "(SELECT id FROM generations WHERE table_id = ?1 AND state = 'live')"
#define QUARANTINE_VERSION                                                                                   \
    "ifnull((SELECT q.version FROM tables t JOIN tables q ON q.name = t.name || '" QUARANTINE_SUFFIX "'"     \
    " WHERE t.id = ?1), -1)"
#define LIVE_FILES                                                                                           \
    " FROM checkpoints c JOIN source_files f ON f.checkpoint_id = c.id WHERE c.generation_id = " LIVE
#define NOTE_FILES                                                                                           \
    "INSERT OR IGNORE INTO past_source_files"                                                                \
    " SELECT ?1, ?2, flow, source, path, stamp, inode, modified_ns, facts" LIVE_FILES
#define NOTE_NO_FILE "INSERT OR IGNORE INTO past_source_files (table_id, version, flow, source, path) "
#define NOTE_NO_CHECKPOINT                                                                                   \
    "INSERT OR IGNORE INTO past_checkpoints (table_id, version, quarantine_version, flow)"                   \
    " SELECT ?1, ?2, " QUARANTINE_VERSION
/* Beside min(), SQLite takes the other columns from the row that has the least. */
#define CHECKPOINTS_THEN                                                                                     \
    "(SELECT min(version), flow, fingerprint, wording, loading, state, pins FROM past_checkpoints"           \
    " WHERE table_id = ?1 AND version >= ?2 GROUP BY flow)"
#define FILES_THEN                                                                                           \
    "(SELECT min(version), flow, source, path, stamp, inode, modified_ns, facts FROM past_source_files"      \
    " WHERE table_id = ?1 AND version >= ?2 GROUP BY flow, source, path)"

/* A `flow` of NULL stands for all. */
static void note_checkpoints(Db *db, const Table *table, const char *flow)
{
    db_run(db,
           "INSERT OR IGNORE INTO past_checkpoints SELECT ?1, ?2, flow, " QUARANTINE_VERSION
           ", fingerprint, wording, loading, state,"
           " (SELECT json_group_array(json_array(input_id, stream, pins.generation_id, version, after_file))"
           "  FROM pins WHERE checkpoint_id = c.id)"
           " FROM checkpoints c WHERE generation_id = " LIVE " AND flow = ifnull(?3, flow)",
           DB_INT(table->id), DB_INT(table->version), DB_TEXT(flow));
}

void past_note_checkpoint(Db *db, const Table *table, const cJSON *checkpoint)
{
    DbValue id = DB_INT(table->id), version = DB_INT(table->version);
    DbValue flow = DB_TEXT(json_string(checkpoint, "flow"));
    note_checkpoints(db, table, flow.text);
    db_run(db, NOTE_NO_CHECKPOINT ", ?3", id, version, flow);
    if (json_bool(checkpoint, "starts_over"))
        db_run(db, NOTE_FILES " AND flow = ?3", id, version, flow);
    const cJSON *file;
    cJSON_ArrayForEach (file, json_get(checkpoint, "read")) {
        DbValue source = DB_INT(json_int(file, "source")), path = DB_TEXT(json_string(file, "path"));
        if (!db_run(db, NOTE_FILES " AND flow = ?3 AND source = ?4 AND path = ?5", id, version, flow, source,
                    path))
            db_run(db, NOTE_NO_FILE "VALUES (?1, ?2, ?3, ?4, ?5)", id, version, flow, source, path);
    }
}

void past_note_old_generation(Db *db, const Table *table)
{
    note_checkpoints(db, table, NULL);
    db_run(db, NOTE_FILES, DB_INT(table->id), DB_INT(table->version));
}

void past_note_new_generation(Db *db, const Table *table)
{
    if (table->version == VERSION_NONE)
        return;
    DbValue id = DB_INT(table->id), version = DB_INT(table->version);
    db_run(db, NOTE_NO_CHECKPOINT ", flow FROM checkpoints WHERE generation_id = " LIVE, id, version);
    db_run(db, NOTE_NO_FILE "SELECT ?1, ?2, flow, source, path" LIVE_FILES, id, version);
}

void past_forget(Db *db, const Table *table)
{
#define TOO_OLD                                                                                              \
    " WHERE table_id = ?1 AND version < (SELECT max(first_version, first_log_version) FROM tables WHERE id " \
    "= ?1)"
    db_run(db, "DELETE FROM past_checkpoints" TOO_OLD, DB_INT(table->id));
    db_run(db, "DELETE FROM past_source_files" TOO_OLD, DB_INT(table->id));
}

void past_bring_back(Db *db, const Table *table, int64_t version, int64_t generation)
{
    const DbValue values[] = {DB_INT(table->id), DB_INT(version), DB_INT(generation), {DB_END}};
    static const char *const statements[] = {
        "INSERT INTO checkpoints (generation_id, flow, fingerprint, wording, loading, state)"
        " SELECT ?3, flow, fingerprint, wording, loading, state FROM " CHECKPOINTS_THEN
        " WHERE fingerprint IS NOT NULL",

        "INSERT INTO pins SELECT c.id, value ->> 0, value ->> 1, value ->> 2, value ->> 3, value ->> 4"
        " FROM " CHECKPOINTS_THEN
        " p JOIN checkpoints c ON c.generation_id = ?3 AND c.flow = p.flow, json_each(p.pins)",

        "INSERT INTO source_files SELECT c.id, source, path, stamp, inode, modified_ns, facts"
        " FROM " FILES_THEN
        " p JOIN checkpoints c ON c.generation_id = ?3 AND c.flow = p.flow WHERE facts IS NOT NULL",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(statements); i++)
        db_rows_drain(db_query_values(db, statements[i], values));
}

int64_t past_quarantine_version(Db *db, const Table *table, int64_t version, int64_t present)
{
    return db_int(db,
                  "SELECT ifnull(min(quarantine_version), ?3) FROM past_checkpoints WHERE table_id = ?1 AND "
                  "version >= ?2",
                  DB_INT(table->id), DB_INT(version), DB_INT(present));
}

GPtrArray *past_files_read_since(Arena *arena, Db *db, const Table *table, int64_t version)
{
    GPtrArray *files = arena_list(arena);
    g_autoptr(DbRows) rows = db_query(
        db,
        "SELECT f.source, f.path, f.stamp, f.inode, f.modified_ns, f.facts, p.facts FROM " FILES_THEN " p"
        " CROSS JOIN checkpoints c ON c.generation_id = " LIVE " AND c.flow = p.flow"
        " CROSS JOIN source_files f ON f.checkpoint_id = c.id AND f.source = p.source AND f.path = p.path"
        " WHERE f.facts IS NOT p.facts",
        DB_INT(table->id), DB_INT(version));
    while (db_rows_next(rows)) {
        ReadSince *file = ARENA_NEW(arena, ReadSince);
        *file = (ReadSince){{(int)db_rows_int(rows, 0), arena_strdup(arena, db_rows_text(rows, 1)),
                             db_rows_int(rows, 2), db_rows_int(rows, 3), db_rows_int(rows, 4),
                             arena_strdup(arena, db_rows_text(rows, 5))},
                            arena_strdup(arena, db_rows_text(rows, 6))};
        g_ptr_array_add(files, file);
    }
    return files;
}
