#pragma once
#include "engine/duck.h"
#include "plan/plan.h"
#include "storage/table.h"

/* As Delta does by default: statistics of wide tables would outweigh their small files. */
enum { FILE_STATS_COLUMNS = 32 };

/* Delta's per-file statistics: making them, and skipping files by them. */

/* From the `column_statistics` of COPY's RETURN_STATS, for the first `count` of the columns in
 * `names`. The next one, which in a change flow's table is the sequence, goes under HIDDEN_STATS. */
char *file_stats_describe(Arena *arena, DuckCell statistics, int64_t rows, const GPtrArray *names,
                          const GPtrArray *columns, guint count);

/* How much of the span of the file's values in the column `name` lies in `range`, of 1; a half if that is not
 * known. It is negative only if no row of the file is in the range. */
double file_stats_overlap(const cJSON *stats, const char *name, const Type *type, Range range);
