#include "storage/upkeep.h"

#include "storage/delta_log.h"
#include "storage/metadata.h"
#include "storage/past.h"
#include "storage/trash.h"

enum {
    /* Small files merge with others of their tier, so that a row is rewritten only a few times. */
    SMALLEST_TIER_ROWS = 32 * 1024,
    TIERS = 2,
    SETTLED_ROWS = 128 * 1024,
    MAX_COMPACTED_ROWS = 2 * 1024 * 1024,
    WORN_PERCENT = 30,
};

/* A view that has not been refreshed for this long recomputes, rather than keep its inputs' history on disk.
 */
static const int64_t view_patience_ms = INT64_C(7) * 24 * 3600 * 1000;

static bool is_worn(const DataFile *file)
{
    return file->rows >= SMALLEST_TIER_ROWS && file->vector.deleted_rows * 100 >= file->rows * WORN_PERCENT;
}

static GPtrArray *choose_in_part(Arena *arena, const GPtrArray *files, int64_t at_files)
{
    GPtrArray *worn = arena_list(arena);
    GPtrArray *tiers[TIERS] = {arena_list(arena), arena_list(arena)};
    FOR_EACH (DataFile, file, files) {
        int64_t rows = file_live_rows(file);
        /* Large files are rewritten alone, which keeps the ranges of their keys apart. */
        if (is_worn(file) && worn->len == 0)
            g_ptr_array_add(worn, file);
        if (rows < SETTLED_ROWS)
            g_ptr_array_add(tiers[rows >= SMALLEST_TIER_ROWS], file);
    }
    for (int tier = 0; tier < TIERS; tier++) {
        if (tiers[tier]->len < at_files)
            continue;
        GPtrArray *chosen = arena_list(arena);
        int64_t rows = 0;
        FOR_EACH (DataFile, file, tiers[tier])
            if ((rows += file_live_rows(file)) <= MAX_COMPACTED_ROWS)
                g_ptr_array_add(chosen, file);
        return chosen;
    }
    return worn;
}

static GPtrArray *choose_compaction(Arena *arena, const GPtrArray *files, int64_t at_files)
{
    int last_part = 0;
    FOR_EACH (DataFile, file, files)
        last_part = MAX(last_part, file->part);
    GPtrArray *chosen = NULL;
    for (int part = 0; part <= last_part && list_length(chosen) == 0; part++)
        chosen = choose_in_part(arena, files_of_part(arena, files, part), at_files);
    return chosen;
}

static int64_t version_at(Db *db, const Table *table, int64_t steady_ms)
{
    return db_int(db,
                  "SELECT ifnull((SELECT version FROM commits WHERE table_id = ?1 AND steady_ms <= ?2"
                  " ORDER BY steady_ms DESC LIMIT 1), ?3)",
                  DB_INT(table->id), DB_INT(steady_ms), DB_INT(VERSION_NONE));
}

/* The oldest version that a flow or a running job may still read. */
static int64_t oldest_needed(Db *db, const Table *table, UpkeepTime time)
{
    int64_t patience = version_at(db, table, time.now_ms - view_patience_ms);
    int64_t pinned =
        db_int(db,
               "SELECT ifnull(min(version), ?4) FROM pins WHERE input_id = ?1 AND generation_id = ?2"
               " AND (stream OR version >= ?3)",
               DB_INT(table->id), DB_INT(table->live_generation), DB_INT(patience), DB_INT(table->version));
    return MIN(pinned, version_at(db, table, time.oldest_reader_ms - 1));
}

static bool has_history_before(Db *db, const Table *table, int64_t version)
{
    return db_int(db,
                  "SELECT EXISTS (SELECT 1 FROM files WHERE table_id = ?1 AND removed <= ?2)"
                  " OR EXISTS (SELECT 1 FROM changes WHERE table_id = ?1 AND version <= ?2)",
                  DB_INT(table->id), DB_INT(version));
}

static int64_t checkpoint_at_or_before(Db *db, const Table *table, int64_t version)
{
    return db_int(db, "SELECT max(version) FROM log_checkpoints WHERE table_id = ?1 AND version <= ?2",
                  DB_INT(table->id), DB_INT(version));
}

Upkeep upkeep_plan(Arena *arena, Db *db, const Table *table, UpkeepTime time)
{
    Upkeep upkeep = {.trash = trash_of_table(arena, db, table)};
    /* History is needed for as long as the log has yet to be written from it. */
    if (table->version == VERSION_NONE || !delta_log_is_current(table))
        return upkeep;

    TableSettings settings = metadata_settings(table->metadata);
    upkeep.compact =
        choose_compaction(arena, table_files(arena, db, table, table->version), settings.compact_at_files);
    upkeep.checkpoint =
        table->version - checkpoint_at_or_before(db, table, table->version) >= settings.checkpoint_interval;

    int64_t needed = oldest_needed(db, table, time);
    int64_t files_from = version_at(db, table, time.now_ms - settings.file_retention_ms);
    if (has_history_before(db, table, MIN(needed, files_from)))
        upkeep.first_version = MIN(needed, files_from);
    int64_t log_from = version_at(db, table, time.now_ms - settings.log_retention_ms);
    int64_t checkpoint = checkpoint_at_or_before(db, table, MIN(needed, log_from));
    if (checkpoint > table->first_log_version)
        upkeep.first_log_version = checkpoint;
    return upkeep;
}

bool upkeep_is_due(Db *db, const char *name, UpkeepTime time, bool *due, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    db_begin(db);
    const Table *table = table_load(arena, db, name);
    Upkeep upkeep = table ? upkeep_plan(arena, db, table, time) : (Upkeep){0};
    *due = list_length(upkeep.compact) || upkeep.checkpoint || upkeep.first_version ||
           upkeep.first_log_version || list_length(upkeep.trash);
    return db_end(db, error);
}

cJSON *upkeep_to_json(const Upkeep *upkeep)
{
    cJSON *done = cJSON_CreateObject();
    cJSON_AddBoolToObject(done, "checkpoint", upkeep->checkpoint);
    json_add_wide_int(done, "checksum", upkeep->checkpoint_seal.checksum);
    json_add_int(done, "first_version", upkeep->first_version);
    json_add_int(done, "first_log_version", upkeep->first_log_version);
    return done;
}

static void forget_log(Db *db, const Table *table, int64_t first)
{
    db_run(db, "DELETE FROM log_checkpoints WHERE table_id = ?1 AND version < ?2", DB_INT(table->id),
           DB_INT(first));
    db_run(db,
           "DELETE FROM commits WHERE table_id = ?1 AND version < ?2 AND version != (SELECT max(version) "
           "FROM commits"
           " WHERE table_id = ?1 AND version <= ?2 AND metadata IS NOT NULL)",
           DB_INT(table->id), DB_INT(first));
    db_run(db, "UPDATE tables SET first_log_version = ?2 WHERE id = ?1", DB_INT(table->id), DB_INT(first));
}

void upkeep_record(Arena *arena, Db *db, const Table *table, const cJSON *done)
{
    trash_forget_table(arena, db, table);
    if (json_bool(done, "checkpoint"))
        db_run(db, "INSERT INTO log_checkpoints VALUES (?1, ?2, ?3)", DB_INT(table->id),
               DB_INT(table->version), DB_INT(json_wide_int(done, "checksum")));
    if (json_int(done, "first_log_version"))
        forget_log(db, table, json_int(done, "first_log_version"));
    int64_t first = json_int(done, "first_version");
    if (first) {
        trash_history(arena, db, table, first);
        db_run(db, "UPDATE tables SET first_version = ?2 WHERE id = ?1", DB_INT(table->id), DB_INT(first));
    }
    past_forget(db, table);
}
