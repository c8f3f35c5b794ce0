#pragma once
#include "storage/table.h"

/* Where a table's indexes lie, and for how long. */

/* `kind` tells apart the indexes of one data file. */
char *index_path(Arena *arena, const Table *table, const DataFile *file, const char *kind);

/* Removes the indexes of other data files than the `live` ones, and those that nothing has read for a week.
 */
bool index_folder_sweep(Arena *arena, const Table *table, const GPtrArray *live, GError **error);
