#pragma once
#include "base/json.h"

#define SPEC_SET_OPTION(settings)                                                                            \
    {                                                                                                        \
        "set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, settings, "Give ${KEY} a value; may be repeated",          \
            "KEY=VALUE"                                                                                      \
    }

/* The API's spec for a folder, a .sql file or a spec, named after the path's last part. `settings`
 * (NULL-terminated, or NULL) become its configuration; one that is not KEY=VALUE is a G_OPTION_ERROR. */
cJSON *spec_for_path(const char *path, char **settings, GError **error);

/* The first file, or else the folder, that a spec is read from; NULL when it names neither. */
const char *spec_source(const cJSON *spec);

/* Whether both are read from the same place, by whatever path. */
bool spec_same_source(const cJSON *one, const cJSON *other);
