#pragma once
#include "pipeline/access.h"
#include "pipeline/settings.h"

/* A bundle's global configuration. What is unfit in the file is left out. */
typedef struct {
    const char *text;                             /* the file's, or "" */
    int max_workers;                              /* 0: not overridden */
    bool no_threading;                            /* for creating the data flow objects */
    const cJSON *table_properties, *spark_config; /* objects of strings; NULL without any */
} Global;

/* Fails if Weir acts on the table property and cannot read its value. Otherwise says whether it has the
 * effect that its name promises. */
typedef bool PropertyCheck(const char *key, const char *value, bool *has_effect, GError **error);

/* `path` and `check` may be NULL. The result lives in `arena`. Messages are appended to the two JSON arrays.
 */
const Global *global_read(Arena *arena, const Access *access, const char *path, PropertyCheck *check,
                          cJSON *errors, cJSON *warnings);

/* `settings` with what `global` adds to each flow's configuration: the objects mandatory_table_properties and
 * spark_config, and the time zone. The pipeline's own keys win over spark_config. */
const Settings *global_apply(Arena *arena, const Global *global, const Settings *settings);

/* A table's `own` list of Property, with the mandatory ones of a flow's `configuration` over them. */
GPtrArray *global_table_properties(Arena *arena, const cJSON *configuration, const GPtrArray *own);
