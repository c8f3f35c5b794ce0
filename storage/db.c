#include "storage/db.h"

#include "base/error.h"
#include "base/fs.h"
#include "storage/high_water.h"
#include "storage/page_checksums.h"
#include "storage/schema.h"

#include <unistd.h>

enum { BUSY_TIMEOUT_MS = 10000 };

struct Db {
    sqlite3 *connection;
    char *folder;
    GHashTable *idle_statements; /* SQL text to sqlite3_stmt */
    int depth;
    int high_water_fd;
    GError *failure;
    bool checkpoints_fail;
    bool disk_has_failed, is_in_doubt; /* since the last commit that wrote */
};

struct DbRows {
    Db *db;
    sqlite3_stmt *statement; /* NULL after a failure */
};

/* sqlite3_system_errno misses the failures of a commit, but the write-ahead log's file remembers them. */
static int last_errno(Db *db)
{
    sqlite3_file *log = NULL;
    int cause = 0;
    if (sqlite3_file_control(db->connection, "main", SQLITE_FCNTL_JOURNAL_POINTER, (void *)&log) ==
            SQLITE_OK &&
        log && log->pMethods)
        (void)log->pMethods->xFileControl(log, SQLITE_FCNTL_LAST_ERRNO, &cause);
    return cause ?: sqlite3_system_errno(db->connection);
}

static int primary_code(int extended_code)
{
    return extended_code & UINT8_MAX;
}

static void record_failure(Db *db)
{
    if (db->failure)
        return;
    int code = primary_code(sqlite3_extended_errcode(db->connection));
    bool fails_checksum = sqlite3_extended_errcode(db->connection) == SQLITE_IOERR_DATA;
    if (fails_checksum || code == SQLITE_CORRUPT || code == SQLITE_NOTADB) {
        fail(&db->failure, WEIR_ERROR_DAMAGED, "%s/state.db: %s. %s", db->folder,
             fails_checksum ? "a page fails its checksum" : sqlite3_errmsg(db->connection),
             fails_checksum ? PAGE_REMEDY : STATE_REMEDY);
        return;
    }
    WeirError kind =
        code == SQLITE_ERROR || code == SQLITE_CONSTRAINT ? WEIR_ERROR_INTERNAL : WEIR_ERROR_PASSING;
    db->disk_has_failed = db->disk_has_failed || kind == WEIR_ERROR_PASSING;
    int cause = code == SQLITE_IOERR || code == SQLITE_CANTOPEN ? last_errno(db) : 0;
    fail(&db->failure, kind, "%s/state.db: %s%s%s", db->folder, sqlite3_errmsg(db->connection),
         cause ? ": " : "", cause ? g_strerror(cause) : "");
}

static void run_script(Db *db, const char *sql)
{
    if (!db->failure && sqlite3_exec(db->connection, sql, NULL, NULL, NULL) != SQLITE_OK)
        record_failure(db);
}

static bool migrate(Db *db, GError **error)
{
    db_begin(db);
    int64_t version = db_int(db, "PRAGMA user_version");
    if (version > SCHEMA_VERSION)
        fail(&db->failure, WEIR_ERROR_CONFLICT, "%s/state.db was written by a newer Weir", db->folder);
    if (version == 0) {
        run_script(db, schema_of_pipelines);
        run_script(db, schema_of_tables);
        run_script(db, schema_of_history);
        run_script(db, "PRAGMA user_version = " G_STRINGIFY(SCHEMA_VERSION));
    }
    return db_end(db, error);
}

/* A crash may have left commits that were never synced, or whose sync failed. A checkpoint syncs the log
 * and writes them anew; on a full disk it gets only as far as the first. */
static void secure_last_commits(Db *db)
{
    if (db->failure)
        return;
    int code = sqlite3_wal_checkpoint_v2(db->connection, NULL, SQLITE_CHECKPOINT_PASSIVE, NULL, NULL);
    if (code != SQLITE_OK && code != SQLITE_FULL && primary_code(code) != SQLITE_BUSY)
        record_failure(db);
}

/* As SQLite would by itself, but it keeps a failure quiet while the write-ahead log grows. */
static int checkpoint_when_due(void *context, sqlite3 *connection, const char *name, int pages)
{
    enum { DUE_AT_PAGES = 1000 };
    Db *db = context;
    if (pages < DUE_AT_PAGES)
        return SQLITE_OK;
    int code = sqlite3_wal_checkpoint(connection, name);
    bool fails = code != SQLITE_OK && primary_code(code) != SQLITE_BUSY;
    if (fails && !db->checkpoints_fail)
        g_warning("%s/state.db-wal cannot be copied into state.db, which is tried again at each commit: %s",
                  db->folder,
                  primary_code(code) == SQLITE_IOERR ? g_strerror(last_errno(db)) : sqlite3_errstr(code));
    db->checkpoints_fail = fails;
    return SQLITE_OK;
}

static void finalize_statement(void *statement)
{
    sqlite3_finalize(statement);
}

bool db_check_is_whole(Db *db, GError **error)
{
    int64_t noted = high_water_read(db->folder);
    db_begin(db);
    int64_t held = db_int(db, "PRAGMA user_version") ? db_int(db, "SELECT count FROM transactions") : 0;
    return db_end(db, error) && high_water_check(db->folder, noted, held, error);
}

/* Closing a database that is refused must leave its write-ahead log as it was found. */
static void refuse_unless_whole(Db *db)
{
    GError *damage = NULL;
    if (db->failure)
        return;
    (void)sqlite3_db_config(db->connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    page_checksums_reserve(db->connection);
    if (!db_check_is_whole(db, &damage)) {
        db->failure = damage;
        return;
    }
    (void)sqlite3_db_config(db->connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
    db->high_water_fd = high_water_open(db->folder);
}

Db *db_open(const char *folder, bool writes, GError **error)
{
    g_autoptr(Db) db = g_new0(Db, 1);
    db->folder = g_strdup(folder);
    db->high_water_fd = -1;
    db->idle_statements = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, finalize_statement);
    g_autofree char *path = g_build_filename(folder, "state.db", NULL);
    int mode = writes ? SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE : SQLITE_OPEN_READONLY;
    if (sqlite3_open_v2(path, &db->connection, mode | SQLITE_OPEN_NOMUTEX, page_checksums_vfs()) != SQLITE_OK)
        record_failure(db);
    /* Otherwise a page of the schema that fails its checksum is reported as any I/O error. */
    sqlite3_extended_result_codes(db->connection, true);
    sqlite3_busy_timeout(db->connection, BUSY_TIMEOUT_MS);
    if (writes) {
        refuse_unless_whole(db);
        run_script(db, "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON");
        /* Otherwise a nested transaction that touches 16 pages journals them to a file. */
        run_script(db, "PRAGMA temp_store = MEMORY");
        secure_last_commits(db);
        sqlite3_wal_hook(db->connection, checkpoint_when_due, db);
    }
    if (db->failure) {
        g_propagate_error(error, g_steal_pointer(&db->failure));
        return NULL;
    }
    /* SQLite syncs the folder too, but passes over a failure. */
    return !writes || (migrate(db, error) && fs_sync(folder, error)) ? g_steal_pointer(&db) : NULL;
}

void db_close(Db *db)
{
    if (!db)
        return;
    g_hash_table_unref(db->idle_statements);
    sqlite3_close(db->connection);
    if (db->high_water_fd >= 0)
        (void)close(db->high_water_fd);
    g_clear_error(&db->failure);
    g_free(db->folder);
    g_free(db);
}

const char *db_folder(const Db *db)
{
    return db->folder;
}

bool db_copy_into(Db *db, const char *path, GError **error)
{
    char *sql = sqlite3_mprintf("VACUUM INTO %Q", path);
    run_script(db, sql);
    sqlite3_free(sql);
    if (!db->failure)
        return true;
    g_propagate_prefixed_error(error, g_steal_pointer(&db->failure), "cannot make %s from ", path);
    return false;
}

/* With one writing connection, a read never has to be upgraded past another's write. */
void db_begin(Db *db)
{
    db->depth++;
    db_run(db, "SAVEPOINT step");
}

void db_rollback(Db *db)
{
    bool outermost = --db->depth == 0;
    /* A failure dooms the outer transactions too: SQLite may have rolled all of them back already. */
    if (!outermost) {
        run_script(db, "ROLLBACK TO step; RELEASE step");
        return;
    }
    if (!sqlite3_get_autocommit(db->connection))
        (void)sqlite3_exec(db->connection, "ROLLBACK", NULL, NULL, NULL);
    g_clear_error(&db->failure);
}

bool db_end(Db *db, GError **error)
{
    bool commits =
        db->depth == 1 && !db->failure && sqlite3_txn_state(db->connection, NULL) == SQLITE_TXN_WRITE;
    int64_t count = commits ? db_int(db, "UPDATE transactions SET count = count + 1 RETURNING count") : 0;
    db_run(db, "RELEASE step");
    if (commits && !db->failure)
        high_water_note(db->high_water_fd, count);
    if (commits) {
        /* A commit that found no room never wrote its last page. */
        db->is_in_doubt = db->failure && (db->is_in_doubt || sqlite3_errcode(db->connection) != SQLITE_FULL);
        db->disk_has_failed = db->failure;
    }
    if (!db->failure) {
        db->depth--;
        return true;
    }
    g_propagate_error(error, g_error_copy(db->failure));
    db_rollback(db);
    return false;
}

bool db_is_in_doubt(const Db *db)
{
    return db->is_in_doubt;
}

void db_probe(Db *db)
{
    if (db->disk_has_failed)
        run_script(db, "PRAGMA user_version = " G_STRINGIFY(SCHEMA_VERSION));
}

static sqlite3_stmt *take_statement(Db *db, const char *sql)
{
    sqlite3_stmt *statement = NULL;
    if (!g_hash_table_steal_extended(db->idle_statements, sql, NULL, (void **)&statement) &&
        sqlite3_prepare_v3(db->connection, sql, -1, SQLITE_PREPARE_PERSISTENT, &statement, NULL) != SQLITE_OK)
        record_failure(db);
    return statement;
}

DbRows *db_query_values(Db *db, const char *sql, const DbValue *values)
{
    g_assert(db->depth > 0);
    DbRows *rows = g_new0(DbRows, 1);
    rows->db = db;
    rows->statement = db->failure ? NULL : take_statement(db, sql);
    for (int i = 0; rows->statement && values[i].kind != DB_END; i++) {
        int code = values[i].kind == DB_IS_INT
                       ? sqlite3_bind_int64(rows->statement, i + 1, values[i].number)
                       : sqlite3_bind_text(rows->statement, i + 1, values[i].text, -1, SQLITE_TRANSIENT);
        if (code != SQLITE_OK)
            record_failure(db);
    }
    return rows;
}

void db_rows_free(DbRows *rows)
{
    if (rows && rows->statement) {
        sqlite3_reset(rows->statement);
        sqlite3_clear_bindings(rows->statement);
        g_hash_table_replace(rows->db->idle_statements, (char *)sqlite3_sql(rows->statement),
                             rows->statement);
    }
    g_free(rows);
}

bool db_rows_next(DbRows *rows)
{
    if (rows->db->failure)
        return false;
    int code = sqlite3_step(rows->statement);
    if (code != SQLITE_ROW && code != SQLITE_DONE)
        record_failure(rows->db);
    return code == SQLITE_ROW;
}

int64_t db_rows_drain(DbRows *rows)
{
    while (db_rows_next(rows))
        continue;
    int64_t changed = rows->db->failure ? 0 : sqlite3_changes64(rows->db->connection);
    db_rows_free(rows);
    return changed;
}

int64_t db_rows_first_int(DbRows *rows)
{
    int64_t value = db_rows_next(rows) ? db_rows_int(rows, 0) : 0;
    db_rows_free(rows);
    return value;
}

bool db_rows_is_null(const DbRows *rows, int column)
{
    return sqlite3_column_type(rows->statement, column) == SQLITE_NULL;
}

int64_t db_rows_int(const DbRows *rows, int column)
{
    return sqlite3_column_int64(rows->statement, column);
}

const char *db_rows_text(const DbRows *rows, int column)
{
    return (const char *)sqlite3_column_text(rows->statement, column);
}

cJSON *db_rows_json(DbRows *rows, int column)
{
    const char *text = db_rows_text(rows, column);
    cJSON *value = text ? json_parse(text, NULL) : NULL;
    if (text && !value && !rows->db->failure)
        fail(&rows->db->failure, WEIR_ERROR_DAMAGED, "%s/state.db: column %s holds damaged JSON",
             rows->db->folder, sqlite3_column_name(rows->statement, column));
    return value;
}
