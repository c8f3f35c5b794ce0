#pragma once
#include "engine/job.h"

#include <stdio.h>

/* A job's connection to the driver of its update's Spark application, which driver.py describes. */
struct SparkLink {
    FILE *answers;
    Table staging;      /* only a name and a folder, so that files there can be scanned as a table's are */
    cJSON *settings;    /* of its Spark session */
    GHashTable *staged; /* what Weir has read for Spark: see leaves.c */
    int names;          /* how many views, files and folders it has named */
    bool needs_exact_bits;
    const char *kept_embedded; /* why a tree was, or NULL */
    int64_t statements, decoded_bytes;
};

/* Sets the job's `spark`. The connection and the staging folder last as long as its arena. `configuration` is
 * the flow's. */
bool spark_link_open(Job *job, const cJSON *configuration, GError **error);

/* A new path in the job's staging folder. */
char *spark_link_path(Job *job);

/* Completes the request with the job's settings, sends it, and returns the number of rows written, or -1.
 * With `shows_progress` it stands for the running statement's progress. */
int64_t spark_link_ask(Job *job, cJSON *request, bool shows_progress, GError **error);

/* Says in the reply what ran where. */
void spark_link_report(const Job *job);
