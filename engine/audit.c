#include "engine/audit.h"

#include "base/error.h"
#include "engine/duck.h"
#include "engine/index/format.h"
#include "storage/deletion_vector.h"
#include "storage/delta_log.h"
#include "storage/inventory.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#define FROM_BACKUP "Copy it back from a backup that has it"
/* How the integrity check speaks of SQLITE_IOERR_DATA. */
#define CHECKSUM_VERDICT "error code=8202"

enum { DUCKDB_BYTES = 1 << 30 };

typedef struct {
    Arena *arena;
    const char *folder;
    bool is_thorough;
    Db *db;
    Duck *duck;
    GHashTable *problems; /* a path to what is wrong with it */
    cJSON *report;
} Audit;

static const char *path_of(const Audit *audit, const char *relative)
{
    return arena_printf(audit->arena, "%s/%s", audit->folder, relative);
}

static void add_finding(const Audit *audit, const char *list, const char *path, const char *problem,
                        const char *remedy)
{
    cJSON *finding = json_append_object(json_get(audit->report, list));
    json_add_string(finding, "path", path);
    json_add_string(finding, "problem", problem);
    json_add_string(finding, "remedy", remedy);
}

static bool check_database(const Audit *audit, GError **error)
{
    db_begin(audit->db);
    DbRows *rows = db_query(audit->db, "PRAGMA integrity_check(1)");
    char *verdict = db_rows_next(rows) ? arena_strdup(audit->arena, db_rows_text(rows, 0))
                                       : arena_strdup(audit->arena, "");
    db_rows_free(rows);
    bool is_sound = g_str_equal(verdict, "ok");
    bool has_strays = is_sound && db_int(audit->db, "SELECT count(*) FROM pragma_foreign_key_check");
    return db_end(audit->db, error) &&
           (is_sound || fail(error, WEIR_ERROR_DAMAGED, "fails SQLite's integrity check: %s",
                             strstr(verdict, CHECKSUM_VERDICT) ? "a page fails its checksum. " PAGE_REMEDY
                                                               : g_strdelimit(verdict, "\n", ' '))) &&
           (!has_strays || fail(error, WEIR_ERROR_DAMAGED, "has records that refer to missing ones"));
}

static bool read_footer(const Audit *audit, const Item *item, const char *path, GError **error)
{
    g_autoptr(GString) sql = g_string_new("SELECT num_rows FROM parquet_file_metadata(");
    duck_print_path(path, sql);
    g_string_append_c(sql, ')');
    g_autoptr(DuckRows) rows = duck_query(audit->duck, sql->str, error);
    int64_t count = rows && duck_rows_next(rows) ? duck_rows_int(rows, 0) : 0;
    return rows && (item->kind != ITEM_DATA || count == item->file.rows ||
                    fail(error, WEIR_ERROR_DAMAGED, "it has %" G_GINT64_FORMAT " rows, not %" G_GINT64_FORMAT,
                         count, item->file.rows));
}

static bool read_vector(const Item *item, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    if (deletion_vector_read(arena, item->table, &item->file, error))
        return true;
    if (error_code(*error) != WEIR_ERROR_DAMAGED)
        return false;
    g_clear_error(error);
    return fail(error, WEIR_ERROR_DAMAGED, "it is cut short or fails its checksum");
}

static bool read_lines(const Item *item, const char *path, GError **error)
{
    g_autofree char *text = NULL;
    size_t length = 0;
    if (!g_file_get_contents(path, &text, &length, error))
        return false;
    length = MIN(length, (size_t)item->bytes ?: length);
    if (length == 0 || text[length - 1] != '\n')
        return fail(error, WEIR_ERROR_DAMAGED, "its last line is cut short");
    return item->kind != ITEM_LOG_ENTRY || delta_log_stamp_entry(item->table, item->version, text, length) ||
           fail(error, WEIR_ERROR_DAMAGED, "it fails its checksum");
}

/* Sets `problem` unless the file is sound. */
static bool examine(const Audit *audit, const Item *item, const char **problem, int64_t *bytes,
                    GError **error)
{
    const char *path = path_of(audit, item->path);
    struct stat status;
    if (stat(path, &status) != 0) {
        *problem = errno == ENOENT ? "is missing"
                                   : arena_printf(audit->arena, "cannot be read: %s", g_strerror(errno));
        return true;
    }
    *bytes = status.st_size;
    if (item->bytes && (item->may_grow ? *bytes < item->bytes : *bytes != item->bytes)) {
        *problem = arena_printf(audit->arena, "has %" G_GINT64_FORMAT " bytes, not %" G_GINT64_FORMAT, *bytes,
                                item->bytes);
        return true;
    }
    g_autoptr(GError) trouble = NULL;
    bool is_parquet = item->kind == ITEM_DATA || item->kind == ITEM_LOG_CHECKPOINT;
    if (is_parquet && audit->is_thorough) {
        *problem = seal_verify(path, item->file.seal.checksum, &trouble)
                       ? NULL
                       : arena_strdup(audit->arena, trouble->message);
        return true;
    }
    if (is_parquet                  ? read_footer(audit, item, path, &trouble)
        : item->kind == ITEM_VECTOR ? read_vector(item, &trouble)
                                    : read_lines(item, path, &trouble))
        return true;
    *problem = arena_printf(audit->arena, "cannot be read: %.*s", (int)strcspn(trouble->message, "\n"),
                            trouble->message);
    return error_code(trouble) != WEIR_ERROR_OUT_OF_MEMORY ||
           fail(error, WEIR_ERROR_OUT_OF_MEMORY, "reading %s takes too much memory", path);
}

static bool examine_all(const Audit *audit, const Inventory *inventory, GError **error)
{
    g_autoptr(GHashTable) counted = g_hash_table_new(g_str_hash, g_str_equal);
    int64_t total = 0;
    FOR_EACH (Item, item, inventory->items) {
        const char *problem = NULL;
        int64_t bytes = 0;
        if (!examine(audit, item, &problem, &bytes, error))
            return false;
        total += g_hash_table_add(counted, (char *)item->path) ? bytes : 0;
        if (problem)
            g_hash_table_insert(audit->problems, (char *)item->path, (char *)problem);
    }
    json_add_int(audit->report, "files", g_hash_table_size(counted));
    json_add_int(audit->report, "bytes", total);
    return true;
}

static const char *remedy_for(const Audit *audit, const Item *item)
{
    if (item->kind == ITEM_PUSHED)
        return FROM_BACKUP ". Its table cannot be updated without it.";
    if (item->kind == ITEM_LOG_ENTRY && item->version > table_oldest_version(item->table))
        return FROM_BACKUP "; or stop the daemon and delete this entry and the later ones, which it then "
                           "writes again. Delta readers need it, Weir's own queries do not.";
    if (item->kind == ITEM_LOG_ENTRY || item->kind == ITEM_LOG_CHECKPOINT)
        return FROM_BACKUP ". Weir's own queries do not need it, but Delta readers may.";
    return arena_printf(audit->arena,
                        item->is_history ? FROM_BACKUP
                            ". Only earlier versions of %s, and readers that are behind, need it. Otherwise "
                            "the fault ends with the table's delta.deletedFileRetentionDuration."
                                         : FROM_BACKUP ", or give %s a full refresh.",
                        item->table->name);
}

/* By a newer inventory: what vacuum has removed meanwhile is no fault. */
static void report_problems(const Audit *audit, const Inventory *inventory)
{
    FOR_EACH (Item, item, inventory->items) {
        const char *problem = g_hash_table_lookup(audit->problems, item->path),
                   *path = path_of(audit, item->path);
        if (!g_hash_table_remove(audit->problems, item->path) ||
            (g_str_equal(problem, "is missing") && access(path, F_OK) == 0))
            continue;
        if (item->is_pending)
            add_finding(audit, "notes", path, "is not published yet",
                        "The daemon writes it when it next starts.");
        else
            add_finding(audit, "faults", path, problem, remedy_for(audit, item));
    }
}

/* A checkpoint that is being made may be named before state.db knows it, so only its file is looked for. */
static void check_pointer(const Audit *audit, const Table *table)
{
    const char *path = arena_printf(audit->arena, "%s/_delta_log/_last_checkpoint", table->folder);
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return;
    g_autoptr(cJSON) pointer = json_parse(text, NULL);
    if (!json_int(pointer, "size") ||
        access(delta_log_checkpoint_path(audit->arena, table, json_int(pointer, "version")), F_OK) != 0)
        add_finding(audit, "faults", path, "names no checkpoint",
                    "Delete it: Delta readers then list the log.");
}

/* Only a log that is still ahead of a later reading of state.db was not overtaken by a commit. */
static bool check_logs(const Audit *audit, const Inventory *inventory, GError **error)
{
    FOR_EACH (Table, table, inventory->tables) {
        check_pointer(audit, table);
        if (delta_log_check(table, NULL))
            continue;
        db_begin(audit->db);
        const Table *later = table_load(audit->arena, audit->db, table->name);
        if (!db_end(audit->db, error))
            return false;
        if (later && later->id == table->id && later->version == table->version)
            add_finding(audit, "faults", arena_printf(audit->arena, "%s/_delta_log", table->folder),
                        "is ahead of state.db, which must be an older copy",
                        arena_printf(audit->arena, LOG_AHEAD_REMEDY, table->version));
    }
    return true;
}

static void list_files(const Audit *audit, const char *relative, GPtrArray *paths)
{
    struct stat status;
    if (lstat(path_of(audit, relative), &status) != 0)
        return;
    /* The folder of all tables may be a link to another disk. */
    if (!S_ISDIR(status.st_mode) && strchr(relative, '/')) {
        g_ptr_array_add(paths, (char *)relative);
        return;
    }
    g_autoptr(GDir) entries = g_dir_open(path_of(audit, relative), 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));)
        list_files(audit, arena_printf(audit->arena, "%s/%s", relative, name), paths);
}

/* `path` was seen before `known` was read, so a job that wrote it has by now committed it or is on record. */
static bool is_orphan(const Audit *audit, GHashTable *known, const char *path, const GPtrArray *attempts)
{
    const char *log = strstr(path, "/_delta_log/");
    /* Indexes are made again at will. */
    if (g_hash_table_contains(known, path) || strstr(path, "/" INDEX_FOLDER "/") ||
        (log && g_hash_table_contains(known, arena_printf(audit->arena, "%.*s", (int)(log - path), path))))
        return false;
    FOR_EACH (char, uuid, attempts)
        if (strstr(path, uuid))
            return false;
    return !db_int(audit->db, "SELECT 1 FROM trash WHERE path = ?1", DB_TEXT(path)) &&
           access(path_of(audit, path), F_OK) == 0;
}

static void report_orphans(const Audit *audit, const Inventory *inventory, const GPtrArray *seen)
{
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (Item, item, inventory->items)
        g_hash_table_add(known, (char *)item->path);
    FOR_EACH (Table, table, inventory->tables)
        g_hash_table_add(known, table_relative_folder(audit->arena, table->name));
    GPtrArray *excused = arena_list(audit->arena);
    g_autoptr(DbRows) rows =
        db_query(audit->db, "SELECT uuid FROM attempts WHERE unswept UNION ALL"
                            " SELECT path || '/' FROM trash WHERE path NOT GLOB 'tables/*/*/*/*'");
    while (db_rows_next(rows))
        g_ptr_array_add(excused, arena_strdup(audit->arena, db_rows_text(rows, 0)));
    FOR_EACH (char, path, seen)
        if (is_orphan(audit, known, path, excused))
            add_finding(audit, "notes", path_of(audit, path), "is an orphan: state.db does not know it",
                        "Unless state.db is an older copy, it may be deleted while no daemon runs.");
}

static bool conclude(const Audit *audit, GError **error)
{
    GPtrArray *seen = arena_list(audit->arena);
    list_files(audit, "tables", seen);
    list_files(audit, "pushed", seen);
    Inventory inventory;
    db_begin(audit->db);
    if (inventory_take(audit->arena, audit->db, audit->folder, &inventory, NULL))
        report_orphans(audit, &inventory, seen);
    if (!db_end(audit->db, error))
        return false;
    report_problems(audit, &inventory);
    return check_logs(audit, &inventory, error);
}

static bool report_state(const Audit *audit, const GError *trouble, GError **error)
{
    const char *state = path_of(audit, "state.db"), *problem = trouble->message;
    if (access(state, F_OK) != 0 && errno == ENOENT)
        problem = "is missing";
    else if (error_code(trouble) == WEIR_ERROR_PASSING)
        return fail(error, WEIR_ERROR_PASSING, "%s", problem);
    if (g_str_has_prefix(problem, state)) {
        problem += strlen(state);
        problem = *problem == ':' ? arena_printf(audit->arena, "cannot be read%s", problem) : problem + 1;
    }
    /* A message of several sentences has its own remedy. */
    const char *stop = strstr(problem, ". ");
    add_finding(audit, "faults", state,
                stop ? arena_printf(audit->arena, "%.*s", (int)(stop - problem), problem) : problem,
                stop ? stop + strlen(". ") : STATE_REMEDY);
    return true;
}

cJSON *audit_folder(const char *folder, bool is_thorough, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(cJSON) report = cJSON_CreateObject();
    g_autoptr(GHashTable) problems = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GError) trouble = NULL;
    g_autoptr(Db) db = db_open(folder, false, &trouble);
    g_autoptr(Duck) duck = duck_open(&(DuckOptions){DUCKDB_BYTES}, error);
    if (!duck)
        return NULL;
    const Audit audit = {arena, folder, is_thorough, db, duck, problems, report};
    cJSON_AddArrayToObject(report, "faults");
    cJSON_AddArrayToObject(report, "notes");
    Inventory inventory;
    if (db && db_check_is_whole(db, &trouble) && check_database(&audit, &trouble) &&
        inventory_take(arena, db, folder, &inventory, &trouble))
        return examine_all(&audit, &inventory, error) && conclude(&audit, error) ? g_steal_pointer(&report)
                                                                                 : NULL;
    return report_state(&audit, trouble, error) ? g_steal_pointer(&report) : NULL;
}
