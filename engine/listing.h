#pragma once
#include <sys/stat.h>

#include "pipeline/access.h"
#include "pipeline/file_source.h"

typedef struct {
    const char *path; /* absolute, and allowed */
    int64_t bytes;
    int64_t modified_ns;
    int64_t arrived_ns; /* ctime, which a rename or a copy that keeps times does not set back */
    /* The bytes to read; as listed, all. Others are for a file that can be resumed (engine/files/file_end.h),
     * and `start` is then where a record starts. */
    int64_t start, end;
    bool may_grow; /* more bytes than were listed are no sign of trouble */
} SourceFile;

/* The source's files (SourceFile, in `arena`), by modification time and then path. A folder that is empty or
 * does not exist yet has none. */
GPtrArray *listing_read(Arena *arena, const FileSource *source, const Access *access, GError **error);

SourceFile listing_describe(const char *path, const struct stat *status);
