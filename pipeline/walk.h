#pragma once
#include <sys/stat.h>

#include "base/arena.h"
#include "pipeline/access.h"

/* Finding the regular files that a path stands for. */

typedef enum { PASSED_HIDDEN_FILE, PASSED_HIDDEN_FOLDER, PASSED_BROKEN_LINK, PASSED_SPECIAL_FILE } Passed;

typedef struct {
    const Access *access;
    /* Whether to pass over a file or folder that the path does not name outright. */
    bool (*is_hidden)(const char *name);
    const GPtrArray *name_patterns; /* from glob_expand: a file's name must match one. NULL takes all. */
    /* Called once for each file, in no order. `path` is resolved, allowed, and in the arena. */
    void (*visit)(void *context, const char *path, const struct stat *status);
    void *context;
    GPtrArray *entered; /* if set, gets the path of each folder that is read */
    /* Optional. Hears of what the path matches and the walk leaves out, whatever name_patterns say, perhaps
     * several times. `path` is in the arena. */
    void (*pass_over)(void *context, const char *path, Passed why);
} Walk;

/* `path` is a file, a folder, which is read with all beneath it, or a pattern of either (pipeline/glob.h).
 * What does not exist has no files. A link that leads where `access` forbids is WEIR_ERROR_DENIED. */
bool walk_files(Arena *arena, const char *path, const Walk *walk, GError **error);
