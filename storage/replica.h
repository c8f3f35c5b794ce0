#pragma once
#include "base/json.h"

/* A copy of a data folder's state at one moment: state.db, and every file that it counts on. */

typedef struct {
    int64_t tables, files, bytes;
    int64_t copied_bytes; /* the rest is shared with the original, through hard links */
    int64_t lost_files;   /* left out, since the original has lost them; no table's present rows need them */
} ReplicaSize;

/* Makes one as the folder `workspace`/state, while a daemon may be writing to `source`. Both are absolute,
 * and `workspace` is an empty folder, which the caller removes. Returns the replica's path, for g_free; it is
 * on disk by then. WEIR_ERROR_DAMAGED if a file of present or pushed rows is missing or of the wrong size. */
char *replica_make(const char *source, const char *workspace, bool may_link, ReplicaSize *size,
                   GError **error);
