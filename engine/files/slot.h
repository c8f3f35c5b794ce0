#pragma once
#include <duckdb.h>

#include "engine/files/text.h"
#include "sql/type.h"

/* Where the values of one column, or of one part of a nested column, are written in DuckDB's chunk. The whole
 * row is a STRUCT slot without a vector. Use from one thread. */
typedef struct Slot Slot;
struct Slot {
    const Type *type;
    const char *path; /* for messages: "geo.lat" */
    Slot *children;   /* a STRUCT's fields; an ARRAY's element; a MAP's key and value */
    guint child_count;
    GHashTable *by_name; /* STRUCT: the children, by their names in lower case */
    /* For a column: the text that stands in where a record of the file at hand lacks it, or NULL. */
    const char *fallback;

    duckdb_vector vector;
    void *values;
    idx_t entries, capacity; /* ARRAY and MAP: of the children */
};

/* The row's slot, in `arena`. */
Slot *slots_new(Arena *arena, const Type *schema);

/* The caller destroys the type. */
duckdb_logical_type slot_duckdb_type(const Type *type);

void slots_begin_chunk(Slot *row, duckdb_data_chunk chunk);
void slots_end_chunk(Slot *row);

/* The field of a STRUCT that has `name`, which is UTF-8, in any letter case; or NULL. */
Slot *slot_find(const Slot *slot, Text name);

/* The index in the children at which an ARRAY's or MAP's next entry is to be written. */
idx_t slot_add_entry(Slot *slot);
/* Makes the entries from `first` on the value at `index`. */
void slot_set_entries(Slot *slot, idx_t index, idx_t first);

void slot_set_null(Slot *slot, idx_t index);
/* Sets the fallback, or NULL. */
bool slot_set_missing(Slot *slot, idx_t index, GError **error);
/* STRING, for which `bytes` must be UTF-8, and BINARY. */
void slot_set_bytes(Slot *slot, idx_t index, Text bytes);
/* Reads `text` as a value of the slot's type. False if it is none. */
bool slot_parse(Slot *slot, idx_t index, Text text);

/* Sets the WEIR_ERROR_DATA for a value, as the file spells it, that does not fit. Returns false. */
bool slot_refuse(const Slot *slot, Text value, const char *advice, GError **error);
