#pragma once
#include "sql/tree.h"

/* Analysed trees as DuckDB SQL that gives Spark's values. A column is called c<id>. Each value has exactly
 * the DuckDB type that print_duckdb_type names; a TIMESTAMP is DuckDB's plain TIMESTAMP, in UTC. */

typedef struct {
    /* Appends a SELECT with one column for each of `leaf`'s, in order, under any names. */
    bool (*print)(void *context, const Rel *leaf, GString *out, GError **error);
    void *context;
    /* Optional: the same for just `columns`, which are the leaf's, in any order and perhaps repeated. */
    bool (*print_some)(void *context, const Rel *leaf, const GPtrArray *columns, GString *out,
                       GError **error);
} LeafPrinter;

/* Appends a SELECT of `rel`'s columns, in order. Fails only if `leaves` does. */
bool print_duckdb_query(Tree *tree, const Rel *rel, const LeafPrinter *leaves, GString *out, GError **error);
void print_duckdb_type(const Type *type, GString *out);

/* The only ways for a user's text to reach DuckDB. */
void print_duckdb_string(const char *text, GString *out);
void print_duckdb_name(const char *name, GString *out);
