#pragma once
#include "base/arena.h"
#include "base/json.h"
#include "pipeline/access.h"

/* The parts of a bundle, from its root. */
#define BUNDLE_SPECS "dataflows"
#define BUNDLE_CONFIG "src/config/default"

/* The files that define a pipeline. */

/* Their resolved paths, sorted and each once: those of the spec's libraries or, if it has none, every .sql
 * file beneath its root_path. Appends a message to the JSON array `errors` for each library that gives none.
 */
GPtrArray *source_files_find(Arena *arena, const cJSON *spec, const Access *access, cJSON *errors);

/* One such file's text, in `arena`. */
const char *source_files_read(Arena *arena, const char *path, GError **error);
