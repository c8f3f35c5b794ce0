#pragma once
#include "daemon/spark_application.h"

/* The entries of a GOptionEntry list that fill the SparkOptions `spark`. */
// clang-format off
#define SPARK_OPTIONS(spark) \
    {"spark-home", 0, 0, G_OPTION_ARG_FILENAME, &(spark).home, \
     "The Spark that runs heavy jobs for pipelines that ask for it", "DIR"}, \
    {"spark-master", 0, 0, G_OPTION_ARG_STRING, &(spark).master, \
     "Its cluster, as spark-submit's --master", "URL"}, \
    {"spark-conf", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &(spark).settings, \
     "As spark-submit's --conf; may be repeated", "KEY=VALUE"}
// clang-format on

/* Checks the options, and makes the home absolute. */
bool spark_options_settle(SparkOptions *spark, GError **error);
/* Adds them to the arguments of a private daemon. */
void spark_options_pass_on(const SparkOptions *spark, GStrvBuilder *arguments);
void spark_options_clear(SparkOptions *spark);
