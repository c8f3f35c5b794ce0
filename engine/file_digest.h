#pragma once
#include "engine/listing.h"

enum { DIGEST_HEAD_BYTES = 4096 };

/* What tells whether a file still begins with the bytes that were read of it. All counts are of unpacked
 * bytes, so a file stays the same when it is compressed. These may be called from any thread. */
typedef struct {
    int64_t from, bytes; /* it covers the head, and all between these two offsets */
    uint64_t head;
    uint64_t blocks; /* all but the last block, which lets a growing file's digest go on from there */
    uint64_t whole;
} Digest;

typedef struct {
    bool is_same;       /* the file begins with what the given digest covers */
    bool has_more;      /* it goes on after that */
    bool more_is_blank; /* with white space only */
    bool breaks_line;   /* with a line break */
} Likeness;

/* With `ends_only`, reads just the head and the last block. Damaged packed data is not the same. Fails with
 * WEIR_ERROR_PASSING. */
bool file_digest_compare(const SourceFile *file, const Digest *digest, bool ends_only, Likeness *likeness,
                         GError **error);

typedef enum { EXTENT_WHOLE_LINES, EXTENT_OPEN_LINE, EXTENT_CUT_OFF, EXTENT_DAMAGED } Extent;

/* Extends `digest`, which may be all zero, to the file's `end`. The last two extents are of packed data.
 * Fails with WEIR_ERROR_PASSING. */
bool file_digest_extend(const SourceFile *file, Digest *digest, Extent *extent, GError **error);

/* A digest's `head`, if the file has DIGEST_HEAD_BYTES. Fails with WEIR_ERROR_PASSING. */
bool file_digest_head(const SourceFile *file, uint64_t *head, GError **error);

/* The digest of a file whose first `bytes` are passed over. */
bool file_digest_skip(const SourceFile *file, int64_t bytes, Digest *digest, GError **error);
