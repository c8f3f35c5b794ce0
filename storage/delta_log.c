#include "storage/delta_log.h"

#include "base/error.h"
#include "base/fs.h"
#include "storage/deletion_vector.h"
#include "storage/metadata.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

/* A member of each entry's commitInfo, where Delta allows any. */
#define CHECKSUM_KEY "weirChecksum"
#define NO_CHECKSUM "0000000000000000"

/* It stays, as a second name of the newest entry, until that entry's own name is synced. */
#define ENTRY_DRAFT ".entry.tmp"

static char *log_path(Arena *arena, const Table *table, const char *name)
{
    return arena_printf(arena, "%s/_delta_log/%s", table->folder, name);
}

char *delta_log_entry_path(Arena *arena, const Table *table, int64_t version)
{
    return log_path(arena, table, arena_printf(arena, "%020" G_GINT64_FORMAT ".json", version));
}

char *delta_log_checkpoint_path(Arena *arena, const Table *table, int64_t version)
{
    return log_path(arena, table, arena_printf(arena, "%020" G_GINT64_FORMAT ".checkpoint.parquet", version));
}

static bool has_entry(Arena *arena, const Table *table, int64_t version)
{
    return g_file_test(delta_log_entry_path(arena, table, version), G_FILE_TEST_EXISTS);
}

bool delta_log_is_current(const Table *table)
{
    g_autoptr(Arena) arena = arena_new();
    return has_entry(arena, table, table->version) &&
           !g_file_test(log_path(arena, table, ENTRY_DRAFT), G_FILE_TEST_EXISTS);
}

/* Log clean-up may have removed the entry after ours, but then a later checkpoint is on record. */
static int64_t last_checkpoint_version(Arena *arena, const Table *table)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(log_path(arena, table, "_last_checkpoint"), &text, NULL, NULL))
        return VERSION_NONE;
    g_autoptr(cJSON) pointer = json_parse(text, NULL);
    return json_int(pointer, "version");
}

bool delta_log_check(const Table *table, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    if (!has_entry(arena, table, table->version + 1) &&
        last_checkpoint_version(arena, table) <= table->version)
        return true;
    return fail(error, WEIR_ERROR_DAMAGED,
                "the Delta log in %s is ahead of state.db, which ends at version %" G_GINT64_FORMAT
                ". Nothing was deleted. " LOG_AHEAD_REMEDY,
                table->folder, table->version, table->version);
}

bool delta_log_check_latest(Db *db, const Table *table, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    while (table && !delta_log_check(table, NULL)) {
        db_begin(db);
        const Table *latest = table_load(arena, db, table->name);
        if (!db_end(db, error))
            return false;
        if (latest && latest->version == table->version)
            return delta_log_check(table, error);
        table = latest;
    }
    return true;
}

static void append_action(cJSON *actions, const char *name, cJSON *body)
{
    cJSON_AddItemToObject(json_append_object(actions), name, body);
}

static void append_metadata(cJSON *actions, const Table *table, const cJSON *metadata)
{
    append_action(actions, "protocol", metadata_delta_protocol(metadata));
    append_action(actions, "metaData", metadata_delta_description(metadata, table->uuid));
}

/* Weir's file names need no URI escapes. */
static cJSON *append_file(cJSON *actions, const char *name, const DataFile *file, bool changes_data)
{
    cJSON *action = cJSON_CreateObject();
    json_add_string(action, "path", file->path);
    cJSON_AddObjectToObject(action, "partitionValues");
    json_add_int(action, "size", file->bytes);
    cJSON_AddBoolToObject(action, "dataChange", changes_data);
    if (file->vector.path)
        cJSON_AddItemToObject(action, "deletionVector", deletion_vector_describe(&file->vector));
    append_action(actions, name, action);
    return action;
}

static void append_adds(cJSON *actions, const GPtrArray *files, int64_t time_ms, bool changes_data)
{
    FOR_EACH (DataFile, file, files) {
        cJSON *add = append_file(actions, "add", file, changes_data);
        json_add_int(add, "modificationTime", time_ms);
        /* Spliced as text: cJSON would round the large numbers in it. */
        const char *members = file->stats + 1;
        const char *end = strstr(members, ",\"" HIDDEN_STATS "\":{") ?: strrchr(members, '}');
        g_autofree char *stats = g_strdup_printf(
            "{\"tightBounds\":%s,%.*s}", file->vector.path ? "false" : "true", (int)(end - members), members);
        json_add_string(add, "stats", stats);
    }
}

static cJSON *commit_actions(Arena *arena, Db *db, const Table *table, const Commit *commit)
{
    static const char *const operations[] = {[COMMIT_APPEND] = "STREAMING UPDATE",
                                             [COMMIT_CHANGE] = "MERGE",
                                             [COMMIT_REORGANISE] = "OPTIMIZE",
                                             [COMMIT_REPLACE] = "CREATE OR REPLACE TABLE AS SELECT"};
    cJSON *actions = cJSON_CreateArray();
    cJSON *info = cJSON_CreateObject();
    json_add_int(info, "timestamp", commit->time_ms);
    bool is_restore = commit->kind == COMMIT_REPLACE &&
                      db_int(db, "SELECT 1 FROM restores WHERE table_id = ?1 AND version = ?2",
                             DB_INT(table->id), DB_INT(commit->version));
    json_add_string(info, "operation", is_restore ? "RESTORE" : operations[commit->kind]);
    cJSON_AddObjectToObject(info, "operationParameters");
    json_add_string(info, "engineInfo", "Weir/" WEIR_VERSION);
    json_add_string(info, CHECKSUM_KEY, NO_CHECKSUM);
    append_action(actions, "commitInfo", info);
    if (commit->sets_metadata)
        append_metadata(actions, table, table_metadata_at(arena, db, table, commit->version));

    bool changes_data = commit->kind != COMMIT_REORGANISE;
    const GPtrArray *removed = table_files_removed(arena, db, table, commit->version);
    FOR_EACH (DataFile, file, removed) {
        cJSON *remove = append_file(actions, "remove", file, changes_data);
        json_add_int(remove, "deletionTimestamp", commit->time_ms);
        cJSON_AddBoolToObject(remove, "extendedFileMetadata", true);
    }
    append_adds(actions, table_files_added(arena, db, table, commit->version), commit->time_ms, changes_data);
    return actions;
}

/* Delta readers take an entry's modification time for the commit's. */
static struct timespec entry_time(int64_t time_ms)
{
    return (struct timespec){time_ms / 1000, time_ms % 1000 * 1000000};
}

static bool set_time(const char *path, struct timespec modified)
{
    return utimensat(AT_FDCWD, path, (struct timespec[]){{.tv_nsec = UTIME_OMIT}, modified}, 0) == 0;
}

void delta_log_redate(const Table *table, int64_t version, int64_t time_ms)
{
    g_autoptr(Arena) arena = arena_new();
    (void)set_time(delta_log_entry_path(arena, table, version), entry_time(time_ms));
}

bool delta_log_stamp_entry(const Table *table, int64_t version, char *text, size_t length)
{
    char *place = strstr(text, "\"" CHECKSUM_KEY "\":\"");
    char found[sizeof NO_CHECKSUM], right[sizeof NO_CHECKSUM];
    const size_t digits = strlen(NO_CHECKSUM);
    if (!place || strnlen(place += strlen("\"" CHECKSUM_KEY "\":\""), digits) < digits)
        return false;
    memcpy(found, place, digits);
    memset(place, '0', digits);
    uint64_t seed = XXH3_64bits_withSeed(table->uuid, strlen(table->uuid), version);
    g_snprintf(right, sizeof right, "%016" G_GINT64_MODIFIER "x", XXH3_64bits_withSeed(text, length, seed));
    memcpy(place, right, digits);
    return memcmp(found, right, digits) == 0;
}

/* What a crash left at `path` may be a second name of a published file, so it is never written to. */
static bool write_draft(const char *path, const char *text, struct timespec modified, GError **error)
{
    return fs_remove_tree(path, error) &&
           g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0666, error) &&
           (set_time(path, modified) || fail_errno(error, "cannot write %s", path)) && fs_sync(path, error);
}

static bool move_into_log(Arena *arena, const Table *table, const char *from, const char *to, GError **error)
{
    return (rename(from, to) == 0 || fail_errno(error, "cannot publish %s", to)) &&
           fs_sync(log_path(arena, table, ""), error);
}

/* Deals with a publish that was cut short. Its sync may have failed, after which another proves nothing, so
 * the newest entry is put in place once more, with the same bytes. */
static bool settle_draft(Arena *arena, const Table *table, int64_t newest, GError **error)
{
    const char *draft = log_path(arena, table, ENTRY_DRAFT);
    if (!g_file_test(draft, G_FILE_TEST_EXISTS) || newest == VERSION_NONE)
        return true;
    const char *path = delta_log_entry_path(arena, table, newest);
    const char *copy = log_path(arena, table, ".copy.tmp");
    g_autofree char *text = NULL;
    struct stat status;
    return (stat(path, &status) == 0 || fail_errno(error, "cannot read %s", path)) &&
           g_file_get_contents(path, &text, NULL, error) && write_draft(copy, text, status.st_mtim, error) &&
           move_into_log(arena, table, copy, path, error) && fs_remove_tree(draft, error);
}

/* Linking a finished file shows readers all of it or none, and fails where a rename would overwrite. */
static bool write_entry(Arena *arena, const Table *table, const Commit *commit, const cJSON *actions,
                        GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const cJSON *action;
    cJSON_ArrayForEach (action, actions) {
        g_autofree char *line = json_print(action);
        g_string_append_printf(text, "%s\n", line);
    }
    const char *folder = arena_printf(arena, "%s/_delta_log", table->folder);
    const char *draft = log_path(arena, table, ENTRY_DRAFT);
    const char *path = delta_log_entry_path(arena, table, commit->version);
    (void)delta_log_stamp_entry(table, commit->version, text->str, text->len);
    return fs_make_folder(folder, error) &&
           write_draft(draft, text->str, entry_time(commit->time_ms), error) &&
           (link(draft, path) == 0 || fail_errno(error, "cannot publish %s", path)) &&
           fs_sync(folder, error) && fs_remove_tree(draft, error);
}

bool delta_log_publish(Db *db, const char *name, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    db_begin(db);
    const Table *table = table_load(arena, db, name);
    if (!db_end(db, error) || (table && !delta_log_check(table, error)))
        return false;
    if (!table)
        return true;
    int64_t published = table->version;
    while (published >= table_oldest_version(table) && !has_entry(arena, table, published))
        published--;
    if (published != VERSION_NONE && published < table_oldest_version(table))
        return fail(error, WEIR_ERROR_DAMAGED,
                    "the Delta log in %s has lost its entries. Copy them back from a backup, or drop the "
                    "table and let its pipeline build it again",
                    table->folder);
    if (!settle_draft(arena, table, published, error))
        return false;

    for (int64_t version = published + 1; version <= table->version; version++) {
        db_begin(db);
        const GPtrArray *commits = table_commits(arena, db, table, version - 1, version);
        g_autoptr(cJSON) actions = commits->len ? commit_actions(arena, db, table, commits->pdata[0]) : NULL;
        if (!db_end(db, error))
            return false;
        if (!actions)
            return fail(error, WEIR_ERROR_DAMAGED, "state.db lacks version %" G_GINT64_FORMAT " of %s",
                        version, name);
        if (!write_entry(arena, table, commits->pdata[0], actions, error))
            return false;
    }
    return true;
}

/* Tombstones are left out: they serve only other programs' vacuum, which weirManaged keeps away. */
cJSON *delta_log_checkpoint_actions(Db *db, const Table *table)
{
    g_autoptr(Arena) arena = arena_new();
    cJSON *actions = cJSON_CreateArray();
    append_metadata(actions, table, table->metadata);
    const GPtrArray *newest = table_commits(arena, db, table, table->version - 1, table->version);
    FOR_EACH (Commit, commit, newest)
        append_adds(actions, files_of_part(arena, table_files(arena, db, table, table->version), 0),
                    commit->time_ms, false);
    return actions;
}

bool delta_log_adopt_checkpoint(const Table *table, const char *written, int action_count, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    const char *path = delta_log_checkpoint_path(arena, table, table->version);
    const char *draft = log_path(arena, table, ".pointer.tmp");
    const char *pointer =
        arena_printf(arena, "{\"version\":%" G_GINT64_FORMAT ",\"size\":%d}\n", table->version, action_count);
    return move_into_log(arena, table, written, path, error) &&
           write_draft(draft, pointer, (struct timespec){.tv_nsec = UTIME_OMIT}, error) &&
           move_into_log(arena, table, draft, log_path(arena, table, "_last_checkpoint"), error);
}

bool delta_log_clean(const Table *table, int64_t version, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    for (int64_t old = table->first_log_version; old < version; old++)
        if (!fs_remove_tree(delta_log_entry_path(arena, table, old), error) ||
            !fs_remove_tree(delta_log_checkpoint_path(arena, table, old), error))
            return false;
    return version <= table->first_log_version || fs_sync(log_path(arena, table, ""), error);
}
