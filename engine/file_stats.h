#pragma once
#include "plan/plan.h"
#include "storage/table.h"

#include <duckdb.h>

/* Delta's per-file statistics: making them, and skipping files by them. */

/* From the `column_statistics` vector of COPY's RETURN_STATS, for the first `count` of the columns in
 * `names`. */
char *file_stats_describe(Arena *arena, duckdb_vector statistics, int64_t rows, const GPtrArray *names,
                          const GPtrArray *columns, guint count);

/* False only if no row of the file has the column `name` in `range`. */
bool file_stats_may_overlap(const cJSON *stats, const char *name, const Type *type, Range range);
