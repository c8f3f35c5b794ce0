#include "storage/inventory.h"

#include "storage/delta_log.h"
#include "storage/inbox.h"

typedef struct {
    Arena *arena;
    Db *db;
    const char *folder;
    GPtrArray *items;
} Taker;

/* `item.path` is still absolute, in the folder of the database. */
static void add_item(const Taker *taker, Item item)
{
    item.path += strlen(db_folder(taker->db)) + 1;
    Item *added = ARENA_NEW(taker->arena, Item);
    *added = item;
    g_ptr_array_add(taker->items, added);
}

static void add_data(const Taker *taker, const Table *table)
{
    g_autoptr(DbRows) rows = db_query(taker->db,
                                      "SELECT path, bytes, rows, min(old), checksum FROM (SELECT path, "
                                      "bytes, rows, removed IS NOT NULL AS old,"
                                      " checksum FROM files WHERE table_id = ?1 UNION ALL SELECT path, "
                                      "bytes, rows, 1, checksum FROM changes"
                                      " WHERE table_id = ?1) GROUP BY path",
                                      DB_INT(table->id));
    while (db_rows_next(rows))
        add_item(taker, (Item){ITEM_DATA,
                               arena_printf(taker->arena, "%s/%s", table->folder, db_rows_text(rows, 0)),
                               table,
                               db_rows_int(rows, 1),
                               {.rows = db_rows_int(rows, 2), .seal.checksum = db_rows_int(rows, 4)},
                               .is_history = db_rows_int(rows, 3)});
}

static void add_vectors(const Taker *taker, const Table *table)
{
    g_autoptr(DbRows) rows =
        db_query(taker->db,
                 "SELECT vector_path, vector_offset, vector_bytes, deleted_rows,"
                 " min(removed IS NOT NULL) AS old, vector_checksum FROM files"
                 " WHERE table_id = ?1 AND vector_path IS NOT NULL GROUP BY 1, 2 ORDER BY old",
                 DB_INT(table->id));
    while (db_rows_next(rows)) {
        VectorPlace place = {arena_strdup(taker->arena, db_rows_text(rows, 0)), db_rows_int(rows, 1),
                             db_rows_int(rows, 2), db_rows_int(rows, 3), db_rows_int(rows, 5)};
        add_item(taker, (Item){ITEM_VECTOR, arena_printf(taker->arena, "%s/%s", table->folder, place.path),
                               table, .file.vector = place, .is_history = db_rows_int(rows, 4)});
    }
}

static bool has_entry(const Taker *taker, const Table *table, int64_t version)
{
    const char *path = delta_log_entry_path(taker->arena, table, version) + strlen(db_folder(taker->db));
    return g_file_test(arena_printf(taker->arena, "%s%s", taker->folder, path), G_FILE_TEST_EXISTS);
}

/* Clean-up removes the entries before a checkpoint, from the oldest on, before state.db hears of it. */
static int64_t first_entry(const Taker *taker, const Table *table)
{
    int64_t present = table->first_log_version;
    while (present <= table->version && !has_entry(taker, table, present))
        present++;
    if (present == table->first_log_version)
        return present;
    return db_int(
        taker->db,
        "SELECT ifnull(min(version), ?3) FROM log_checkpoints WHERE table_id = ?1 AND version >= ?2",
        DB_INT(table->id), DB_INT(present), DB_INT(table->first_log_version));
}

/* The newest entry that delta_log_publish would not write. */
static int64_t last_entry(const Taker *taker, const Table *table)
{
    int64_t version = table->version;
    while (version >= table_oldest_version(table) && !has_entry(taker, table, version))
        version--;
    return version == VERSION_NONE || version >= table_oldest_version(table) ? version : table->version;
}

static void add_log(const Taker *taker, const Table *table)
{
    int64_t first = first_entry(taker, table), last = last_entry(taker, table);
    for (int64_t version = first; version <= table->version; version++)
        add_item(taker, (Item){ITEM_LOG_ENTRY, delta_log_entry_path(taker->arena, table, version), table,
                               .version = version, .is_pending = version > last});
    g_autoptr(DbRows) rows = db_query(
        taker->db, "SELECT version, checksum FROM log_checkpoints WHERE table_id = ?1 AND version >= ?2",
        DB_INT(table->id), DB_INT(first));
    while (db_rows_next(rows))
        add_item(taker, (Item){ITEM_LOG_CHECKPOINT,
                               delta_log_checkpoint_path(taker->arena, table, db_rows_int(rows, 0)), table,
                               .file.seal.checksum = db_rows_int(rows, 1), .version = db_rows_int(rows, 0)});
}

static void add_pushed(const Taker *taker)
{
    g_autoptr(DbRows) rows =
        db_query(taker->db, "SELECT pipeline_id, table_name, segment, bytes FROM inboxes");
    while (db_rows_next(rows)) {
        g_autofree char *folder = inbox_folder(taker->db, db_rows_text(rows, 0), db_rows_text(rows, 1));
        for (int64_t segment = 1, last = db_rows_int(rows, 2); segment <= last; segment++)
            add_item(taker,
                     (Item){ITEM_PUSHED, arena_own(taker->arena, inbox_segment_path(folder, segment), g_free),
                            .bytes = segment == last ? db_rows_int(rows, 3) : 0,
                            .may_grow = segment == last});
    }
}

bool inventory_take(Arena *arena, Db *db, const char *folder, Inventory *inventory, GError **error)
{
    *inventory = (Inventory){arena_list(arena), arena_list(arena)};
    const Taker taker = {arena, db, folder, inventory->items};
    db_begin(db);
    DbRows *names = db_query(db, "SELECT name FROM tables ORDER BY name");
    for (Table *table; db_rows_next(names) && (table = table_load(arena, db, db_rows_text(names, 0)));) {
        g_ptr_array_add(inventory->tables, table);
        add_data(&taker, table);
        add_vectors(&taker, table);
        add_log(&taker, table);
    }
    db_rows_free(names);
    add_pushed(&taker);
    return db_end(db, error);
}
