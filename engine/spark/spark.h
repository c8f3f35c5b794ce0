#pragma once
#include "engine/parquet.h"

/* Running trees on Spark, for run.c and parquet.c. Whatever Spark reads or gives is Parquet under the tables'
 * folder. */

/* Call once the flow is planned. */
void spark_review_plan(Job *job, const Plan *plan);
/* Whether the tree is one for Spark. In a job on Spark all are, but those that would give it nothing to
 * compute, and those that it cannot compute as Weir does, which the reply then explains. */
bool spark_takes(Job *job, const Rel *rel);
/* Whether the tree only picks columns from one leaf. */
bool spark_is_bare_scan(const Rel *rel);

/* As parquet_write_embedded. */
GPtrArray *spark_write(Job *job, const ParquetLayout *layout, Rel *rel, const char *folder, const char *stem,
                       GError **error);

typedef __typeof__(&spark_write) ParquetWriter;

/* As run_into_scratch, but into files that both engines can scan. */
Rel *spark_stage(Job *job, const Rel *rel, ParquetWriter write, GError **error);
