#pragma once
#include "sql/source.h"

/* Names of tables. A full one is "catalog.schema.table" in lower case, and each part is a safe folder name.
 * Results live in `arena`. */

/* What names that leave out their catalog or schema take. */
typedef struct {
    const char *catalog, *schema;
} Defaults;

/* NULL `catalog` and `schema` are main and default. */
bool defaults_init(Arena *arena, const char *catalog, const char *schema, Defaults *defaults, GError **error);

/* The full name that `parts`, as written at `position`, stand for. */
const char *table_name_full(Arena *arena, const Defaults *defaults, const GPtrArray *parts, Position position,
                            GError **error);

/* Whether `parts` name neither catalog nor schema. */
bool table_name_is_bare(const GPtrArray *parts);

/* The end of a full name that, with `defaults`, is enough to name the table. */
const char *table_name_short(const Defaults *defaults, const char *full_name);
