#pragma once
#include "base/json.h"

#include <event2/event.h>

/* One run of spark-submit with Weir's driver program, engine/spark/driver.py. It dies with the daemon. */
typedef struct SparkApplication SparkApplication;

/* The operator's choices. */
typedef struct {
    char *home; /* absolute; NULL if the daemon has no Spark */
    char *master;
    char **settings; /* KEY=VALUE, or NULL */
} SparkOptions;

/* Both are called from the event loop only. */
typedef struct {
    /* It has executors, they reach the tables, and workers may connect. */
    void (*on_ready)(void *context, const char *id);
    /* Its process is gone, and it may be freed. A WEIR_ERROR_PASSING says that another one might do better.
     */
    void (*on_end)(void *context, const GError *why);
    void *context;
} SparkListener;

SparkApplication *spark_application_start(struct event_base *loop, const char *data_folder,
                                          const SparkOptions *options, const char *name,
                                          SparkListener listener, GError **error);
/* Cancels its work and gives its executors back; on_end follows. */
void spark_application_stop(SparkApplication *application);
/* Stops it and waits for that, if need be. Accepts NULL. */
void spark_application_free(SparkApplication *application);

/* Removes the files that applications have staged. Call while none runs. */
void spark_application_sweep(const char *data_folder);
