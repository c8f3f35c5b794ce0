#include "storage/table.h"

#include "base/error.h"

#define SELECT_FILES                                                                                         \
    "SELECT id, part, path, bytes, rows, width, stats, vector_path, vector_offset, vector_bytes, "           \
    "deleted_rows, types, checksum, modified_ns, vector_checksum"                                            \
    " FROM files WHERE table_id = ?1 AND "

static const char *const kind_names[] = {
    [COMMIT_APPEND] = "append",
    [COMMIT_CHANGE] = "change",
    [COMMIT_REORGANISE] = "reorganise",
    [COMMIT_REPLACE] = "replace",
};

const char *commit_kind_name(CommitKind kind)
{
    return kind_names[kind];
}

static CommitKind commit_kind_from_name(const char *name)
{
    CommitKind kind = COMMIT_APPEND;
    while (kind < COMMIT_REPLACE && !g_str_equal(kind_names[kind], name))
        kind++;
    return kind;
}

char *table_relative_folder(Arena *arena, const char *name)
{
    return g_strdelimit(arena_printf(arena, "tables/%s", name), ".", '/');
}

Table *table_load(Arena *arena, Db *db, const char *name)
{
    g_autoptr(DbRows) rows =
        db_query(db,
                 "SELECT id, uuid, version, revision, first_version, first_log_version,"
                 " (SELECT id FROM generations WHERE table_id = t.id AND state = 'live'),"
                 " (SELECT id FROM generations WHERE table_id = t.id AND state = 'staged'), pipeline_id"
                 " FROM tables t WHERE name = ?1",
                 DB_TEXT(name));
    if (!db_rows_next(rows))
        return NULL;
    Table *table = ARENA_NEW(arena, Table);
    *table = (Table){
        .id = db_rows_int(rows, 0),
        .name = arena_strdup(arena, name),
        .uuid = arena_strdup(arena, db_rows_text(rows, 1)),
        .pipeline_id = arena_strdup(arena, db_rows_text(rows, 8)),
        .folder = arena_printf(arena, "%s/%s", db_folder(db), table_relative_folder(arena, name)),
        .version = db_rows_int(rows, 2),
        .revision = db_rows_int(rows, 3),
        .first_version = db_rows_int(rows, 4),
        .first_log_version = db_rows_int(rows, 5),
        .live_generation = db_rows_int(rows, 6),
        .staged_generation = db_rows_int(rows, 7),
    };
    table->metadata = table_metadata_at(arena, db, table, table->version);
    return table;
}

const cJSON *table_metadata_at(Arena *arena, Db *db, const Table *table, int64_t version)
{
    g_autoptr(DbRows) rows = db_query(db,
                                      "SELECT metadata FROM commits INDEXED BY commits_with_metadata"
                                      " WHERE table_id = ?1 AND version <= ?2 AND metadata IS NOT NULL"
                                      " ORDER BY version DESC LIMIT 1",
                                      DB_INT(table->id), DB_INT(version));
    return db_rows_next(rows) ? arena_own(arena, db_rows_json(rows, 0), (GDestroyNotify)cJSON_Delete) : NULL;
}

int64_t table_oldest_version(const Table *table)
{
    return MAX(table->first_version, table->first_log_version);
}

int64_t table_version_at(Db *db, const Table *table, int64_t time_ms)
{
    g_autoptr(DbRows) rows = db_query(
        db, "SELECT version FROM commits WHERE table_id = ?1 AND time_ms <= ?2 ORDER BY time_ms DESC LIMIT 1",
        DB_INT(table->id), DB_INT(time_ms));
    return db_rows_next(rows) ? db_rows_int(rows, 0) : VERSION_NONE;
}

static GPtrArray *read_files(Arena *arena, DbRows *rows)
{
    GPtrArray *files = arena_list(arena);
    while (db_rows_next(rows)) {
        DataFile *file = ARENA_NEW(arena, DataFile);
        *file = (DataFile){
            .id = db_rows_int(rows, 0),
            .part = (int)db_rows_int(rows, 1),
            .path = arena_strdup(arena, db_rows_text(rows, 2)),
            .bytes = db_rows_int(rows, 3),
            .rows = db_rows_int(rows, 4),
            .width = (int)db_rows_int(rows, 5),
            .types = (int)db_rows_int(rows, 11),
            .stats = arena_strdup(arena, db_rows_text(rows, 6)),
            .vector = {arena_strdup(arena, db_rows_text(rows, 7)), db_rows_int(rows, 8), db_rows_int(rows, 9),
                       db_rows_int(rows, 10), db_rows_int(rows, 14)},
            .seal = {db_rows_int(rows, 12), db_rows_int(rows, 13)},
        };
        g_ptr_array_add(files, file);
    }
    db_rows_free(rows);
    return files;
}

GPtrArray *table_files(Arena *arena, Db *db, const Table *table, int64_t version)
{
    if (version == VERSION_STAGED)
        return read_files(arena, db_query(db, SELECT_FILES "added IS NULL ORDER BY id", DB_INT(table->id)));
    /* "+added" keeps SQLite on the index by removal, so that the cost follows the live files, not the
     * history. */
    return read_files(arena, db_query(db,
                                      SELECT_FILES "removed IS NULL AND +added <= ?2 UNION ALL " SELECT_FILES
                                                   "removed > ?2 AND +added <= ?2 ORDER BY id",
                                      DB_INT(table->id), DB_INT(version)));
}

GPtrArray *table_files_added(Arena *arena, Db *db, const Table *table, int64_t version)
{
    return read_files(arena, db_query(db, SELECT_FILES "added = ?2 AND part = 0 ORDER BY id",
                                      DB_INT(table->id), DB_INT(version)));
}

GPtrArray *table_files_removed(Arena *arena, Db *db, const Table *table, int64_t version)
{
    return read_files(arena, db_query(db, SELECT_FILES "removed = ?2 AND part = 0 ORDER BY id",
                                      DB_INT(table->id), DB_INT(version)));
}

static GPtrArray *change_files(Arena *arena, Db *db, const Table *table, int64_t version, int sign)
{
    return read_files(
        arena,
        db_query(
            db,
            "SELECT 0, 0, path, bytes, rows, width, NULL, NULL, 0, 0, 0, types, checksum,"
            " modified_ns, 0 FROM changes WHERE table_id = ?1 AND version = ?2 AND sign = ?3 ORDER BY rowid",
            DB_INT(table->id), DB_INT(version), DB_INT(sign)));
}

GPtrArray *table_commits(Arena *arena, Db *db, const Table *table, int64_t after, int64_t last)
{
    GPtrArray *commits = arena_list(arena);
    g_autoptr(DbRows) rows =
        db_query(db,
                 "SELECT version, time_ms, kind, has_changes, metadata IS NOT NULL FROM commits"
                 " WHERE table_id = ?1 AND version > ?2 AND version <= ?3 ORDER BY version",
                 DB_INT(table->id), DB_INT(after), DB_INT(last));
    while (db_rows_next(rows)) {
        Commit *commit = ARENA_NEW(arena, Commit);
        int64_t version = db_rows_int(rows, 0);
        *commit = (Commit){
            .version = version,
            .time_ms = db_rows_int(rows, 1),
            .kind = commit_kind_from_name(db_rows_text(rows, 2)),
            .has_changes = db_rows_int(rows, 3),
            .sets_metadata = db_rows_int(rows, 4),
            .inserted = change_files(arena, db, table, version, 1),
            .deleted = change_files(arena, db, table, version, -1),
        };
        g_ptr_array_add(commits, commit);
    }
    return commits;
}

bool table_has_readers(Db *db, const Table *table)
{
    return db_int(db, "SELECT 1 FROM pins WHERE input_id = ?1", DB_INT(table->id));
}

bool table_fail_damaged(const Table *table, const char *path, const char *problem, GError **error)
{
    return fail(
        error, WEIR_ERROR_DAMAGED,
        "%s %s. Put it back from a backup, or run a full refresh of %s. `weir check` lists all damage", path,
        problem, table->name);
}

GPtrArray *files_of_part(Arena *arena, const GPtrArray *files, int part)
{
    GPtrArray *chosen = arena_list(arena);
    FOR_EACH (DataFile, file, files)
        if (file->part == part)
            g_ptr_array_add(chosen, file);
    return chosen;
}

int64_t file_live_rows(const DataFile *file)
{
    return file->rows - file->vector.deleted_rows;
}

int64_t files_live_rows(const GPtrArray *files)
{
    int64_t rows = 0;
    FOR_EACH (DataFile, file, files)
        rows += file_live_rows(file);
    return rows;
}
