#pragma once
#include "engine/file_record.h"

/* Which of a source's files are which of those that a stream has read: by path, or after a rename, a copy or
 * compression by identity or name, and always by content too. */

/* A file that is new, or not as it was, or not yet read to its end. */
typedef struct {
    SourceFile *file;
    const ReadFile *known; /* what it begins with, possibly under another path; or NULL */
    FileRecord record;     /* `known`'s, or empty */
    Likeness likeness;
    const ReadFile *displaced; /* what was read at its path or from its inode, and is now nowhere; or NULL */
    const char *original;      /* a file that is being read, of which it is a copy; or NULL */
    bool is_outside;           /* as for a FileRecord */
} Arrival;

typedef struct {
    GPtrArray *arrivals; /* Arrival, by modification time and then path */
    GHashTable *found;   /* the set of each ReadFile that some file still begins with */
} Tracking;

/* `listed` holds SourceFile, and `read` maps paths to ReadFile. Everything lives in `arena`. Fails with
 * WEIR_ERROR_PASSING if files change under it. */
bool tracking_match(Arena *arena, const Access *access, const GPtrArray *listed, GHashTable *read,
                    Tracking *tracking, GError **error);
