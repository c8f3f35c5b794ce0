#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* What tells whether a file that is never changed is still as Weir wrote it. */
typedef struct {
    int64_t checksum;    /* XXH3 of all its bytes */
    int64_t modified_ns; /* 0 for a scratch file, which has no seal */
} Seal;

/* Reads the whole file. Fails with WEIR_ERROR_PASSING. */
bool seal_take(const char *path, Seal *seal, GError **error);

/* The file's present seal without its checksum. WEIR_ERROR_DAMAGED unless it is there and has `bytes`. The
 * messages of this and the next go on from the file's name: "is missing". */
bool seal_glance(const char *path, int64_t bytes, Seal *seal, GError **error);
/* Reads the whole file. WEIR_ERROR_DAMAGED unless it has the checksum. */
bool seal_verify(const char *path, int64_t checksum, GError **error);
