#pragma once
#include "engine/listing.h"

/* The bytes of one file up to its `end`, unpacked if they are gzip or zstd. Use from one thread. Failures do
 * not name the file. Damaged or cut-off packed data is WEIR_ERROR_DATA. */
typedef struct Bytes Bytes;

/* A file that is gone or no longer as listed is WEIR_ERROR_PASSING, here or in bytes_check. */
Bytes *bytes_open(const SourceFile *file, GError **error);
bool bytes_check(const Bytes *bytes, GError **error);
void bytes_close(Bytes *bytes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bytes, bytes_close)

bool bytes_are_packed(const Bytes *bytes);
/* Whether the last failure was packed data that stops short. */
bool bytes_are_cut_off(const Bytes *bytes);
int bytes_descriptor(const Bytes *bytes);

/* Gives fewer than `wanted` only at the end. */
bool bytes_read(Bytes *bytes, char *buffer, size_t wanted, size_t *got, GError **error);
/* `offset` counts unpacked bytes. */
bool bytes_move_to(Bytes *bytes, int64_t offset, GError **error);
