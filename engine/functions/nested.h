#pragma once
#include "engine/functions/scalar.h"

/* A vector of any type but MAP, with those nested in it. */
typedef struct Nested Nested;
struct Nested {
    duckdb_type type;
    Values values;
    Nested *children; /* a list's items, or a struct's fields */
    idx_t child_count;
};

/* The argument at `index`, which the call owns. */
const Nested *call_nested(Call *call, int index);

typedef union {
    int32_t narrow;
    int64_t wide;
    char bytes[sizeof(Int128)];
} LeafBuffer;

/* The bytes that Spark hashes for a value that is neither NULL nor nested. Equal values have equal bytes. */
Text nested_leaf_bytes(const Nested *leaf, idx_t row, LeafBuffer *buffer);
