#pragma once
#include "pipeline/table_name.h"

/* What a pipeline's spec says about the meaning of its SQL. */
typedef struct {
    Defaults defaults;
    const cJSON *parameters;    /* an object of strings, for ${key} */
    const cJSON *configuration; /* those of them whose keys start with "weir.", and the time zone */
} Settings;

/* The result lives in `arena` and borrows from `spec`. Appends each problem's message to the JSON array
 * `errors`, and returns NULL if one of them keeps the SQL from being checked. */
const Settings *settings_of_spec(Arena *arena, const cJSON *spec, cJSON *errors);
