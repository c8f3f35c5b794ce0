#pragma once
#include "engine/spark/link.h"
#include "engine/spark/spark.h"

/* What the files of this folder share. */

typedef struct {
    Job *job;
    cJSON *views; /* for the driver */
} SparkLeaves;

/* A LeafPrinter's `print`, with SparkLeaves as its context. */
bool spark_leaf_print(void *leaves, const Rel *leaf, GString *out, GError **error);

/* Counts and quarantines for the check of expectations in `rel`, if it has one (plan/expectations.h), and
 * returns `rel` with a plain filter in its place. */
Rel *spark_check_expectations(Job *job, Rel *rel, GError **error);

/* What Spark has written for one statement. */
typedef struct {
    const char *folder;
    int64_t rows; /* as Spark counted them */
    const ParquetLayout *layout;
    const GPtrArray *columns;
} SparkOutput;

/* Checks the files, moves them to `folder` and describes them. */
GPtrArray *spark_adopt(Job *job, const SparkOutput *output, const char *folder, const char *stem,
                       GError **error);
