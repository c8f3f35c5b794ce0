#pragma once
#include "base/arena.h"
#include "base/json.h"
#include "pipeline/access.h"

/* The parts of a bundle, from its root. */
#define BUNDLE_SPECS "dataflows"
#define BUNDLE_MAPPINGS "version_mappings"
#define BUNDLE_CONFIG "src/config/default"

/* The files that define a pipeline, as resolved paths. The lists are sorted, and hold each once. */
typedef struct {
    /* SQL files and specs: those of the spec's libraries or, if it has none, all in the bundle. */
    GPtrArray *definitions;
    /* These two come from the bundle that root_path names, with or without libraries. */
    GPtrArray *mappings;
    const char *global; /* NULL if there is none */
} SourceFiles;

/* The result lives in `arena`. Appends a message to the JSON array `errors` for each library that gives no
 * file and each definition that cannot be reached, and to `warnings` for what else may be one and is not
 * read. */
SourceFiles source_files_find(Arena *arena, const cJSON *spec, const Access *access, cJSON *errors,
                              cJSON *warnings);

/* One such file's text, in `arena`. */
const char *source_files_read(Arena *arena, const Access *access, const char *path, GError **error);
