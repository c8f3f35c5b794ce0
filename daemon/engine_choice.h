#pragma once
#include "base/json.h"

/* What a pipeline or an update may say about where its heavy jobs run. */

#define ENGINE_KEY "engine"
#define ENGINE_NAMES "embedded", "spark", "auto"

/* Checks the settings below in a pipeline's configuration or an update's parameters, which may be NULL. */
bool engine_choice_check(const cJSON *configuration, GError **error);

/* These take an update's record; with NULL, nothing goes to Spark. */

/* Heavy jobs that read more rows than this go to Spark: -1 for all of them, INT64_MAX for none. */
int64_t engine_choice_spark_rows(const cJSON *record);
/* The settings whose names start with "spark.". The worker decides which of them Spark gets to see. */
cJSON *engine_choice_spark_settings(const cJSON *record);
