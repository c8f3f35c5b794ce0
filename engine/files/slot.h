#pragma once
#include <duckdb.h>

#include "engine/files/spelling.h"

/* Where the values of one column, or of one part of a nested column, are written in DuckDB's chunk. The whole
 * row is a STRUCT slot without a vector. Use from one thread. */
typedef struct Slot Slot;
struct Slot {
    const Type *type;
    const char *path; /* for messages: "geo.lat" */
    Slot *children;   /* a STRUCT's fields; an ARRAY's element; a MAP's key and value */
    guint child_count;
    GHashTable *by_name; /* STRUCT: the children, by their folded names */
    const char *name;    /* of a field */
    Slot *namesake;      /* another field whose name folds to the same */
    Spelling *spelling;  /* of the file at hand */
    /* Nobody chose its type, so it takes no value that it would round, cut or strip of leading zeros. */
    bool is_inferred;

    duckdb_vector vector;
    void *values;
    idx_t entries, capacity; /* ARRAY and MAP: of the children */
};

/* The row's slot, in `arena`. */
Slot *slots_new(Arena *arena, const Type *schema);

/* The caller destroys the type. */
duckdb_logical_type slot_duckdb_type(const Type *type);

void slot_attach(Slot *slot, duckdb_vector vector);
/* Makes an attached column the whole of another chunk's vector. */
void slot_share(Slot *slot, duckdb_vector vector);
void slots_end_chunk(Slot *row);
/* These apply to the slot and all beneath it. */
void slot_set_inferred(Slot *slot);
void slot_set_spelling(Slot *slot, Spelling *spelling);

/* A name without its letter case, accents and the spaces, _ and - between its words. For g_free. */
char *slot_fold_name(Text name);
/* The field of a STRUCT that has `name`, which is UTF-8, or else the only one whose name folds to the same;
 * or NULL. */
Slot *slot_find(const Slot *slot, Text name);

/* The index in the children at which an ARRAY's or MAP's next entry is to be written. */
idx_t slot_add_entry(Slot *slot);
/* Makes the entries from `first` on the value at `index`. */
void slot_set_entries(Slot *slot, idx_t index, idx_t first);

void slot_set_null(Slot *slot, idx_t index);
/* Makes `index` fit to be written again. */
void slot_clear(Slot *slot, idx_t index);
/* STRING, for which `bytes` must be UTF-8, and BINARY. */
void slot_set_bytes(Slot *slot, idx_t index, Text bytes);
/* Of an integer or a DECIMAL in a vector. */
size_t slot_integer_bytes(const Type *type);
/* Reads `text` as a value of the slot's type. False if it is none. */
bool slot_parse(Slot *slot, idx_t index, Text text);

/* Sets the error for a value, as the file spells it, that does not fit, and returns false. It is
 * WEIR_ERROR_DATA, or WEIR_ERROR_INVALID if the whole column could be read in two ways. */
bool slot_refuse(const Slot *slot, Text value, const char *advice, GError **error);
