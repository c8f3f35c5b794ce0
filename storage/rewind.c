#include "storage/rewind.h"

#include "base/error.h"
#include "base/name_part.h"
#include "storage/commit.h"
#include "storage/delta_log.h"
#include "storage/past.h"
#include "storage/updates.h"

/* SQL: whether the table with this id has the same rows and columns at two versions. */
#define IS_ALIKE(id, one, other)                                                                             \
    "(abs(" one " - " other ") = (SELECT count(*) FROM commits k WHERE k.table_id = " id                     \
    " AND k.version > min(" one ", " other ") AND k.version <= max(" one ", " other ")"                      \
    " AND kind = 'reorganise' AND metadata IS NULL))"

static const char *file_key(Arena *arena, const DataFile *file)
{
    return arena_printf(arena, "%s %s %" G_GINT64_FORMAT, file->path, file->vector.path ?: "",
                        file->vector.offset);
}

/* Delta forbids one commit to remove and add the same file with the same vector. */
static GPtrArray *files_not_in(Arena *arena, const GPtrArray *files, const GPtrArray *others)
{
    g_autoptr(GHashTable) keys = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (DataFile, file, others)
        g_hash_table_add(keys, (char *)file_key(arena, file));
    GPtrArray *left = arena_list(arena);
    FOR_EACH (DataFile, file, files)
        if (!g_hash_table_contains(keys, file_key(arena, file)))
            g_ptr_array_add(left, file);
    return left;
}

/* A Delta table never gives up a feature. */
static const cJSON *metadata_then(Arena *arena, Db *db, const Table *table, int64_t version)
{
    static const char *const features[] = {"deletion_vectors", "timestamp_ntz"};
    const cJSON *old = table_metadata_at(arena, db, table, version) ?: table->metadata;
    cJSON *metadata = arena_own(arena, cJSON_Duplicate(old, true), (GDestroyNotify)cJSON_Delete);
    for (size_t i = 0; i < G_N_ELEMENTS(features); i++) {
        if (!json_bool(table->metadata, features[i]))
            continue;
        cJSON_DeleteItemFromObjectCaseSensitive(metadata, features[i]);
        cJSON_AddTrueToObject(metadata, features[i]);
    }
    return metadata;
}

static bool check_still_there(Arena *arena, const Table *table, const GPtrArray *files, GError **error)
{
    FOR_EACH (DataFile, file, files) {
        const char *path = arena_printf(arena, "%s/%s", table->folder, file->path);
        g_autoptr(GError) damage = NULL;
        if (!seal_glance(path, file->bytes, &(Seal){0}, &damage))
            return fail(error, WEIR_ERROR_CONFLICT,
                        "%s %s. Put it back from a backup, or choose another version.", path,
                        damage->message);
        const char *vector =
            file->vector.path ? arena_printf(arena, "%s/%s", table->folder, file->vector.path) : NULL;
        if (vector && !g_file_test(vector, G_FILE_TEST_EXISTS))
            return fail(error, WEIR_ERROR_CONFLICT,
                        "%s is missing. Put it back from a backup, or choose another version.", vector);
    }
    return true;
}

static bool commit_version(Arena *arena, Db *db, const Table *table, int64_t version, GError **error)
{
    const GPtrArray *then = table_files(arena, db, table, version);
    const GPtrArray *now = table_files(arena, db, table, table->version);
    if (!check_still_there(arena, table, then, error))
        return false;
    g_autoptr(cJSON) commit = commit_describe(&(TableChange){
        table, COMMIT_REPLACE, .restores = true, .metadata = metadata_then(arena, db, table, version),
        .added = files_not_in(arena, then, now), .removed = files_not_in(arena, now, then)});
    past_note_old_generation(db, table);
    if (!delta_log_check(table, error) || !commit_apply(db, commit, error))
        return false;
    db_run(db, "DELETE FROM generations WHERE id = ?1", DB_INT(table->live_generation));
    int64_t generation = db_int(
        db, "INSERT INTO generations (table_id, state) VALUES (?1, 'live') RETURNING id", DB_INT(table->id));
    past_bring_back(db, table, version, generation);
    past_note_new_generation(db, table);
    db_run(db, "INSERT INTO restores VALUES (?1, ?2, ?3, ?4)", DB_INT(table->id), DB_INT(table->version + 1),
           DB_INT(generation), DB_INT(version));
    return true;
}

/* A stream that has read just the rows that its input was taken back to goes on from the restore. */
static void carry_streams_over(Db *db)
{
    db_run(db, "UPDATE pins SET generation_id = r.generation_id, version = r.version"
               " FROM restores r JOIN generations g ON g.id = r.generation_id"
               " WHERE input_id = r.table_id AND stream AND after_file IS NULL AND pins.generation_id != g.id"
               " AND " IS_ALIKE("r.table_id", "pins.version", "r.source_version"));
}

#define OWN_PINS                                                                                             \
    "checkpoint_id IN (SELECT c.id FROM checkpoints c JOIN generations g ON g.id = c.generation_id"          \
    " WHERE table_id = ?1)"

/* Vacuum may have let go of the commits that a restored stream would read next. */
static bool settle_own_streams(Db *db, const Table *table, bool force, GError **error)
{
    DbValue id = DB_INT(table->id);
    db_run(db,
           "UPDATE pins SET generation_id = 0 WHERE " OWN_PINS " AND NOT EXISTS (SELECT 1 FROM tables t"
           " JOIN generations g ON g.table_id = t.id WHERE t.id = input_id AND g.id = pins.generation_id"
           " AND pins.version >= max(first_version, first_log_version))",
           id);
    /* An input's upkeep that is under way knows nothing of these pins, and must plan again. */
    db_run(db,
           "UPDATE tables SET revision = revision + 1 WHERE id IN (SELECT input_id FROM pins WHERE " OWN_PINS
           ")",
           id);
    g_autoptr(DbRows) lost = db_query(db,
                                      "SELECT ifnull(name, 'a dropped table'), pins.version FROM pins"
                                      " LEFT JOIN tables ON tables.id = input_id"
                                      " WHERE stream AND generation_id = 0 AND " OWN_PINS,
                                      id);
    return force || !db_rows_next(lost) ||
           fail(error, WEIR_ERROR_CONFLICT,
                "%s would have to stream from version %" G_GINT64_FORMAT
                " of %s, which has since been built anew, restored or vacuumed. Choose a later version; or "
                "force the "
                "restore, after which the table needs a full refresh to go on.",
                table->name, db_rows_int(lost, 1), db_rows_text(lost, 0));
}

static bool rewind_quarantine(Arena *arena, Db *db, const Table *quarantine, int64_t version, bool force,
                              cJSON *result, GError **error)
{
    if (db_int(db, "SELECT " IS_ALIKE("?1", "?2", "?3"), DB_INT(quarantine->id), DB_INT(version),
               DB_INT(quarantine->version)))
        return true;
    if (version != VERSION_NONE && version < table_oldest_version(quarantine))
        return force ||
               fail(error, WEIR_ERROR_CONFLICT,
                    "%s no longer keeps the version that goes with that one. Choose a later version, or "
                    "force the restore, after which the quarantine may hold records twice.",
                    quarantine->name);
    json_add_string(result, "quarantine", quarantine->name);
    return commit_version(arena, db, quarantine, version, error);
}

static cJSON *readers_of(Db *db, const Table *table, const char *quarantine)
{
    return records_all(db_query(
        db,
        "SELECT json_object('table', reader.name, 'next_update', CASE"
        "  WHEN max(stream AND pins.generation_id != live.id) THEN 'needs_full_refresh'"
        "  WHEN max(c.state ->> 'streaming') THEN 'goes_on' ELSE 'recomputes' END)"
        " FROM tables input JOIN generations live ON live.table_id = input.id AND live.state = 'live'"
        " JOIN pins ON input_id = input.id JOIN checkpoints c ON c.id = checkpoint_id"
        " JOIN generations g ON g.id = c.generation_id AND g.state = 'live'"
        " JOIN tables reader ON reader.id = g.table_id"
        " WHERE input.name IN (?1, ?2) GROUP BY reader.name ORDER BY reader.name",
        DB_TEXT(table->name), DB_TEXT(quarantine)));
}

static bool check_request(Db *db, const Table *table, int64_t version, GError **error)
{
    if (json_bool(table->metadata, "quarantine"))
        return fail(error, WEIR_ERROR_INVALID, "%s is a quarantine, and is restored with its table.",
                    table->name);
    if (version < table_oldest_version(table) || version > table->version)
        return fail(error, WEIR_ERROR_INVALID,
                    "%s keeps only the versions from %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT ".",
                    table->name, table_oldest_version(table), table->version);
    g_autoptr(cJSON) active = updates_active_of(db, table->pipeline_id);
    return !active ||
           fail(error, WEIR_ERROR_CONFLICT, "The update '%s' is active. Stop it, or wait for its end.",
                json_string(active, "update_id"));
}

static bool rewind_all(Db *db, const char *name, int64_t version, bool force, cJSON *result, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    const Table *table = table_load(arena, db, name);
    const Table *quarantine = table_load(arena, db, arena_printf(arena, "%s" QUARANTINE_SUFFIX, name));
    if (!table || table->version == VERSION_NONE)
        return fail(error, WEIR_ERROR_INVALID, "%s has not been built.", name);
    if (!check_request(db, table, version, error) || !commit_version(arena, db, table, version, error))
        return false;
    json_add_string(result, "table", name);
    json_add_int(result, "restored_version", version);
    json_add_int(result, "version", table->version + 1);
    json_add_int(result, "rows",
                 files_live_rows(files_of_part(arena, table_files(arena, db, table, version), 0)));
    if (quarantine && json_bool(quarantine->metadata, "quarantine") &&
        !rewind_quarantine(arena, db, quarantine,
                           past_quarantine_version(db, table, version, quarantine->version), force, result,
                           error))
        return false;
    carry_streams_over(db);
    cJSON_AddItemToObject(result, "readers", readers_of(db, table, json_string(result, "quarantine")));
    return settle_own_streams(db, table, force, error);
}

cJSON *rewind_table(Db *db, const char *name, int64_t version, bool force, GError **error)
{
    g_autoptr(cJSON) result = cJSON_CreateObject();
    g_autoptr(GError) refusal = NULL;
    db_begin(db);
    if (rewind_all(db, name, version, force, result, &refusal))
        return db_end(db, error) ? g_steal_pointer(&result) : NULL;
    /* A failed read must not pass for a reason to refuse. */
    db_begin(db);
    if (db_end(db, error))
        g_propagate_error(error, g_steal_pointer(&refusal));
    db_rollback(db);
    return NULL;
}
