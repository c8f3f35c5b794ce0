#pragma once
#include "base/json.h"

/* A connection to a data folder's state.db. The daemon has the only one that writes. Use from one thread.
 *
 * Statements run between db_begin and db_end. The first one that fails silences the rest, and db_end reports
 * it, so nothing that was read may be acted on outside the database until db_end has succeeded. */
typedef struct Db Db;

/* How the message about a damaged state.db ends. */
#define STATE_REMEDY "Stop the daemon, and run `weir restore BACKUP --replace`."
/* Such a VACUUM leaves every page without a checksum. */
#define PAGE_REMEDY                                                                                          \
    STATE_REMEDY " If the cause is that another program wrote to it, `sqlite3 state.db VACUUM` accepts "     \
                 "what it wrote."

/* A writing connection creates or migrates the schema. `folder` is absolute. */
Db *db_open(const char *folder, bool writes, GError **error);
void db_close(Db *db);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Db, db_close)

/* WEIR_ERROR_DAMAGED if it has lost transactions. A writing connection opens only if it has not. */
bool db_check_is_whole(Db *db, GError **error);

const char *db_folder(const Db *db);

/* Writes the database as it is at one moment into the empty file `path`, without syncing that or holding up
 * a writer. Call outside any transaction. */
bool db_copy_into(Db *db, const char *path, GError **error);

/* Transactions nest. The outermost takes the write lock with its first write and syncs once, if it wrote. */
void db_begin(Db *db);
/* Commits; or, if a statement failed, rolls back and sets `error`. */
bool db_end(Db *db, GError **error);
void db_rollback(Db *db);

/* Whether a failed commit may be whole in the write-ahead log, so that a crash would make it true after all.
 * The next commit that writes puts an end to that. Until then, keep all that the failed one named. */
bool db_is_in_doubt(const Db *db);
/* If the disk has failed since the last write, makes this transaction write, so that its end tells whether
 * that is over. */
void db_probe(Db *db);

typedef struct {
    enum { DB_END, DB_IS_INT, DB_IS_TEXT } kind;
    int64_t number;
    const char *text; /* NULL binds NULL */
} DbValue;

#define DB_INT(value) ((DbValue){.kind = DB_IS_INT, .number = (value)})
#define DB_TEXT(value) ((DbValue){.kind = DB_IS_TEXT, .text = (value)})
#define DB_NULL DB_TEXT(NULL)

typedef struct DbRows DbRows;

/* `sql` is prepared once and kept, so it must come from a bounded set. Values bind to ?1, ?2 ... */
#define db_query(db, sql, ...) db_query_values(db, sql, (DbValue[]){__VA_OPT__(__VA_ARGS__, ){DB_END}})
/* Returns the number of rows changed. */
#define db_run(db, sql, ...) db_rows_drain(db_query(db, sql, __VA_ARGS__))
/* The first row's first column; 0 if there is no row. Suits INSERT ... RETURNING id. */
#define db_int(db, sql, ...) db_rows_first_int(db_query(db, sql, __VA_ARGS__))

DbRows *db_query_values(Db *db, const char *sql, const DbValue *values);
int64_t db_rows_drain(DbRows *rows);
int64_t db_rows_first_int(DbRows *rows);
void db_rows_free(DbRows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DbRows, db_rows_free)

/* Moves to the first or next row. */
bool db_rows_next(DbRows *rows);
bool db_rows_is_null(const DbRows *rows, int column);
int64_t db_rows_int(const DbRows *rows, int column);
/* Valid until the next row; NULL for NULL. */
const char *db_rows_text(const DbRows *rows, int column);
/* The caller owns the result; NULL for NULL. Text that is not JSON fails the transaction. */
cJSON *db_rows_json(DbRows *rows, int column);
