#pragma once
#include "sql/tree.h"

/* A call of read_files, checked. It is the `binding` of an analysed REL_FILES, whose columns are `schema`'s.
 */
typedef struct {
    const char *path; /* absolute; a file, a folder or a glob */
    const Type *schema;
    int64_t max_files_per_slice, max_bytes_per_slice; /* 0: the user set none */
} FileSource;
