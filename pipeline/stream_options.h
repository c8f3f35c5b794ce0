#pragma once
#include "sql/tree.h"

/* STREAM(table) WITH (...), checked. */
typedef struct {
    const char *table; /* catalog.schema.table */
    Position position;
    bool skips_changes;
    /* Where a stream with no checkpoint starts, if not with all that the table holds. One at most is set. */
    bool starts_at_latest;
    int64_t starting_version; /* or -1 */
    Expr *starting_time;
    int64_t max_files, max_bytes; /* of a slice; 0 if the user set none */
} StreamOptions;

/* Adds those of an analysed leaf that streams `table` to `known`, a list of StreamOptions. A flow has one
 * place in each table, so it fails if they differ from the ones that are known for it. */
bool stream_options_add(Tree *tree, const Rel *leaf, const char *table, GPtrArray *known, GError **error);

/* NULL if the list has none for the table. */
const StreamOptions *stream_options_of(const GPtrArray *known, const char *table);
