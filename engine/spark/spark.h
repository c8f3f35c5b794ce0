#pragma once
#include "engine/parquet.h"

/* Running trees on Spark, for run.c and parquet.c. Whatever Spark reads or gives is Parquet under the tables'
 * folder. */

/* Whether the tree is one for Spark. In a job on Spark all are, but those that would give it nothing to
 * compute: constants, and columns picked from what only Weir can read. */
bool spark_takes(Job *job, const Rel *rel);
/* Whether the tree only picks columns from one leaf. */
bool spark_is_bare_scan(const Rel *rel);

/* As parquet_write, to files in `folder` whose names start with `stem`. */
GPtrArray *spark_write(Job *job, const ParquetLayout *layout, Rel *rel, const char *folder, const char *stem,
                       GError **error);

/* As run_into_scratch, but into files that both engines can scan. */
Rel *spark_stage(Job *job, const Rel *rel, GError **error);
