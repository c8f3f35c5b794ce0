#pragma once
#include "storage/table.h"

/* Every file that a state.db counts on. */

typedef enum { ITEM_DATA, ITEM_VECTOR, ITEM_LOG_ENTRY, ITEM_LOG_CHECKPOINT, ITEM_PUSHED } ItemKind;

typedef struct {
    ItemKind kind;
    const char *path;   /* relative to the data folder. Several vectors may share one. */
    const Table *table; /* NULL for pushed rows */
    int64_t bytes;      /* 0 where state.db does not say */
    DataFile file;      /* of data and vectors; a checkpoint has only its checksum */
    int64_t version;    /* of a log entry or checkpoint */
    bool is_history;    /* only earlier versions need it */
    bool may_grow;      /* the last segment of pushed rows, whose `bytes` are only those that count */
    bool is_pending;    /* a log entry that has yet to be published */
} Item;

typedef struct {
    GPtrArray *tables; /* Table */
    GPtrArray *items;  /* Item */
} Inventory;

/* Reads `db` in one transaction. `folder` holds the files, and may be another than its own. */
bool inventory_take(Arena *arena, Db *db, const char *folder, Inventory *inventory, GError **error);
