#pragma once
#include "engine/job.h"

/* Running trees on DuckDB, or in a job of Spark's lane there (engine/spark/spark.h). */

/* `before`, the tree's SQL for DuckDB, and `after`, in the job's arena. */
char *run_print(Job *job, const char *before, const Rel *rel, const char *after, GError **error);

/* Makes DuckDB's `*error` name the file at fault, with the line if it is a user's; or else the flow's
 * definition. */
void run_explain(Job *job, GError **error);

/* Runs SQL that run_print made, and explains a failure. */
DuckRows *run_sql(Job *job, const char *sql, GError **error);
DuckRows *run_rows(Job *job, const Rel *rel, GError **error);

/* The first row of a tree whose columns are BIGINTs, with 0 for NULL. */
int64_t *run_numbers(Job *job, const Rel *rel, GError **error);

/* Stores the rows until the job ends, and returns a scan of them that has the same columns. */
Rel *run_into_scratch(Job *job, const Rel *rel, GError **error);
