#pragma once
#include <sys/stat.h>

#include "pipeline/access.h"
#include "pipeline/file_source.h"

typedef struct {
    const char *path; /* absolute, and allowed */
    int64_t bytes;
    int64_t modified_ns;
    int64_t arrived_ns; /* ctime, which a rename or a copy that keeps times does not set back */
} SourceFile;

/* The source's files (SourceFile, in `arena`), by modification time and then path. A folder that is empty or
 * does not exist yet has none. */
GPtrArray *listing_read(Arena *arena, const FileSource *source, const Access *access, GError **error);

SourceFile listing_describe(const char *path, const struct stat *status);
