#include "storage/commit.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/fs.h"
#include "base/name_part.h"
#include "storage/delta_log.h"
#include "storage/past.h"
#include "storage/trash.h"
#include "storage/upkeep.h"

static void describe_files(cJSON *commit, const char *key, const GPtrArray *files)
{
    cJSON *list = cJSON_AddArrayToObject(commit, key);
    FOR_EACH (DataFile, file, files) {
        cJSON *item = json_append_object(list);
        json_add_int(item, "id", file->id);
        json_add_int(item, "part", file->part);
        json_add_string(item, "path", file->path);
        json_add_int(item, "bytes", file->bytes);
        json_add_int(item, "rows", file->rows);
        json_add_int(item, "width", file->width);
        json_add_int(item, "types", file->types);
        json_add_wide_int(item, "checksum", file->seal.checksum);
        json_add_wide_int(item, "modified_ns", file->seal.modified_ns);
        json_add_string(item, "stats", file->stats);
        json_add_string(item, "vector_path", file->vector.path);
        json_add_int(item, "vector_offset", file->vector.offset);
        json_add_int(item, "vector_bytes", file->vector.bytes);
        json_add_int(item, "vector_checksum", file->vector.checksum);
        json_add_int(item, "deleted_rows", file->vector.deleted_rows);
    }
}

cJSON *commit_describe(const TableChange *change)
{
    cJSON *commit = cJSON_CreateObject();
    json_add_string(commit, "table", change->table->name);
    json_add_int(commit, "table_id", change->table->id);
    json_add_int(commit, "revision", change->table->revision);
    json_add_int(commit, "kind", change->kind);
    cJSON_AddBoolToObject(commit, "restarts", change->restarts);
    cJSON_AddBoolToObject(commit, "swaps", change->swaps);
    cJSON_AddBoolToObject(commit, "restores", change->restores);
    cJSON_AddBoolToObject(commit, "has_changes", change->has_changes);
    json_add_copy(commit, "metadata", change->metadata);
    describe_files(commit, "added", change->added);
    describe_files(commit, "removed", change->removed);
    describe_files(commit, "inserted", change->inserted);
    describe_files(commit, "deleted", change->deleted);
    if (change->checkpoint)
        cJSON_AddItemToObject(commit, "checkpoint", checkpoint_to_json(change->checkpoint));
    json_add_copy(commit, "upkeep", change->upkeep);
    return commit;
}

static void add_files(Db *db, const Table *table, const cJSON *commit, DbValue version)
{
    const cJSON *file;
    cJSON_ArrayForEach (file, json_get(commit, "added"))
        db_run(
            db,
            "INSERT INTO files (table_id, part, path, bytes, rows, width, stats, vector_path, vector_offset,"
            " vector_bytes, deleted_rows, added, types, checksum, modified_ns, vector_checksum)"
            " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16)",
            DB_INT(table->id), DB_INT(json_int(file, "part")), DB_TEXT(json_string(file, "path")),
            DB_INT(json_int(file, "bytes")), DB_INT(json_int(file, "rows")), DB_INT(json_int(file, "width")),
            DB_TEXT(json_string(file, "stats")), DB_TEXT(json_string(file, "vector_path")),
            DB_INT(json_int(file, "vector_offset")), DB_INT(json_int(file, "vector_bytes")),
            DB_INT(json_int(file, "deleted_rows")), version, DB_INT(json_int(file, "types")),
            DB_INT(json_wide_int(file, "checksum")), DB_INT(json_wide_int(file, "modified_ns")),
            DB_INT(json_int(file, "vector_checksum")));
}

static void add_changes(Db *db, const Table *table, const cJSON *files, int sign)
{
    const cJSON *file;
    cJSON_ArrayForEach (file, files)
        db_run(db, "INSERT INTO changes VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)", DB_INT(table->id),
               DB_INT(table->version + 1), DB_INT(sign), DB_TEXT(json_string(file, "path")),
               DB_INT(json_int(file, "bytes")), DB_INT(json_int(file, "rows")),
               DB_INT(json_int(file, "width")), DB_INT(json_int(file, "types")),
               DB_INT(json_wide_int(file, "checksum")), DB_INT(json_wide_int(file, "modified_ns")));
}

/* Times rise strictly, even if the clock steps back, so that a time names one version. */
static void add_version(Db *db, const Table *table, const cJSON *commit)
{
    const cJSON *metadata = json_get(commit, "metadata");
    g_autofree char *text = metadata ? json_print(metadata) : NULL;
    db_run(db,
           "WITH last AS (SELECT time_ms, steady_ms FROM commits WHERE table_id = ?1 AND version = ?2 - 1)"
           " INSERT INTO commits VALUES (?1, ?2, ?3, max(?4, 1 + ifnull((SELECT time_ms FROM last), 0)),"
           " max(?7, 1 + ifnull((SELECT steady_ms FROM last), 0)), ?5, ?6)",
           DB_INT(table->id), DB_INT(table->version + 1), DB_TEXT(commit_kind_name(json_int(commit, "kind"))),
           DB_INT(clock_now_ms()), DB_INT(json_bool(commit, "has_changes")), DB_TEXT(text),
           DB_INT(clock_steady_ms()));
    db_run(db, "UPDATE tables SET version = version + 1 WHERE id = ?1", DB_INT(table->id));
}

static void discard_staged(Arena *arena, Db *db, const Table *table)
{
    if (!table->staged_generation)
        return;
    trash_staged(arena, db, table, 0);
    db_run(db, "DELETE FROM generations WHERE id = ?1", DB_INT(table->staged_generation));
}

static void swap_generations(Db *db, const Table *table, const cJSON *commit, int64_t staged)
{
    DbValue id = DB_INT(table->id);
    DbValue version = DB_INT(table->version + 1);
    db_run(db, "UPDATE files SET removed = ?2 WHERE table_id = ?1 AND removed IS NULL AND +added IS NOT NULL",
           id, version);
    db_run(db, "UPDATE files SET added = ?2 WHERE table_id = ?1 AND added IS NULL", id, version);
    db_run(db, "DELETE FROM generations WHERE id = ?1", DB_INT(table->live_generation));
    db_run(db, "UPDATE generations SET state = 'live' WHERE id = ?1", DB_INT(staged));
    add_version(db, table, commit);
}

/* These two return the generation that they changed. */
static int64_t change_staged(Arena *arena, Db *db, const Table *table, const cJSON *commit)
{
    int64_t staged = table->staged_generation;
    if (json_bool(commit, "restarts")) {
        discard_staged(arena, db, table);
        staged = db_int(db, "INSERT INTO generations (table_id, state) VALUES (?1, 'staged') RETURNING id",
                        DB_INT(table->id));
    }
    /* Adding comes first: a file that is added again with a new deletion vector must stay out of the trash.
     */
    add_files(db, table, commit, DB_NULL);
    const cJSON *file;
    cJSON_ArrayForEach (file, json_get(commit, "removed"))
        trash_staged(arena, db, table, json_int(file, "id"));
    if (json_bool(commit, "swaps"))
        swap_generations(db, table, commit, staged);
    return staged;
}

static int64_t change_live(Arena *arena, Db *db, const Table *table, const cJSON *commit)
{
    if (!json_get(commit, "upkeep"))
        discard_staged(arena, db, table);
    if (!json_get(commit, "added")->child && !json_get(commit, "removed")->child &&
        !json_get(commit, "metadata"))
        return table->live_generation;

    DbValue version = DB_INT(table->version + 1);
    const cJSON *file;
    cJSON_ArrayForEach (file, json_get(commit, "removed"))
        db_run(db, "UPDATE files SET removed = ?2 WHERE id = ?1", DB_INT(json_int(file, "id")), version);
    add_files(db, table, commit, version);
    add_changes(db, table, json_get(commit, "inserted"), 1);
    add_changes(db, table, json_get(commit, "deleted"), -1);
    add_version(db, table, commit);
    /* Readers that were current still are. Those in a first load count on their version's list of files. */
    if (json_int(commit, "kind") == COMMIT_REORGANISE && !json_get(commit, "metadata"))
        db_run(db,
               "UPDATE pins SET version = ?2 WHERE input_id = ?1 AND version = ?2 - 1 AND after_file IS NULL"
               " AND NOT (SELECT loading FROM checkpoints WHERE id = checkpoint_id)",
               DB_INT(table->id), version);
    return table->live_generation;
}

/* Rows may be added to a quarantine whatever its upkeep has done meanwhile. */
static bool only_appends(const cJSON *commit)
{
    return json_int(commit, "kind") == COMMIT_APPEND && !json_get(commit, "removed")->child &&
           !json_get(commit, "metadata");
}

/* NULL if the table is no longer as the job found it. */
static const Table *load_unchanged(Arena *arena, Db *db, const cJSON *commit, bool any_revision)
{
    const Table *table = table_load(arena, db, json_string(commit, "table"));
    return table && table->id == json_int(commit, "table_id") &&
                   (any_revision || table->revision == json_int(commit, "revision"))
               ? table
               : NULL;
}

static void change_table(Arena *arena, Db *db, const Table *table, const cJSON *commit)
{
    bool is_staged = json_int(commit, "kind") == COMMIT_REPLACE && !json_bool(commit, "restores");
    bool swaps = is_staged && json_bool(commit, "swaps");
    if (swaps)
        past_note_old_generation(db, table);
    else if (!is_staged && json_get(commit, "checkpoint"))
        past_note_checkpoint(db, table, json_get(commit, "checkpoint"));
    int64_t generation = (is_staged ? change_staged : change_live)(arena, db, table, commit);
    if (json_get(commit, "checkpoint"))
        checkpoint_save(db, generation, json_get(commit, "checkpoint"));
    if (swaps)
        past_note_new_generation(db, table);
    if (json_get(commit, "upkeep"))
        upkeep_record(arena, db, table, json_get(commit, "upkeep"));
    db_run(db, "UPDATE tables SET revision = revision + 1 WHERE id = ?1", DB_INT(table->id));
}

bool commit_apply(Db *db, const cJSON *commit, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    const cJSON *rejects = json_get(commit, "quarantine");
    db_begin(db);
    const Table *table = load_unchanged(arena, db, commit, false);
    const Table *quarantine = rejects ? load_unchanged(arena, db, rejects, only_appends(rejects)) : NULL;
    if (!table || (rejects && !quarantine))
        return db_end(db, error) && fail(error, WEIR_ERROR_CONFLICT, "%s changed while the job ran",
                                         json_string(table ? rejects : commit, "table"));
    change_table(arena, db, table, commit);
    if (quarantine)
        change_table(arena, db, quarantine, rejects);
    return db_end(db, error);
}

static bool sweep_folder(const char *folder, const char *attempt, GError **error)
{
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
        return true;
    g_autoptr(GDir) entries = g_dir_open(folder, 0, error);
    if (!entries)
        return false;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(entries));)
        if (strstr(name, attempt))
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    /* Even with nothing to remove: the worker, or an earlier sweep, may have done that without a sync. */
    return fs_remove_all_for_good(paths, error) && (paths->len > 0 || fs_sync(folder, error));
}

static bool sweep_table(Db *db, const char *name, const char *attempt, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    db_begin(db);
    const Table *table = table_load(arena, db, name);
    if (!db_end(db, error))
        return false;
    /* In a restored state.db an attempt may look dead that went on to commit: its files are in the log. */
    return !table || (delta_log_check(table, error) && sweep_folder(table->folder, attempt, error) &&
                      sweep_folder(arena_printf(arena, "%s/" PRIVATE_FOLDER, table->folder), attempt, error));
}

bool commit_sweep_attempt(Db *db, const char *table, const char *attempt, GError **error)
{
    g_autofree char *quarantine = g_strconcat(table, QUARANTINE_SUFFIX, NULL);
    return sweep_table(db, table, attempt, error) && sweep_table(db, quarantine, attempt, error);
}
