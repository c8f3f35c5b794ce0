#pragma once
#include "engine/files/text.h"
#include "engine/listing.h"

/* The lines of one file as it was listed, plain or gzipped, without a byte order mark. Use from one thread.
 */
typedef struct Lines Lines;

/* Where a record starts. */
typedef struct {
    int64_t offset; /* in bytes of text */
    int64_t line;   /* how many lines lie between it and where its reader started */
} FilePlace;

enum { MAX_RECORD_BYTES = 32 * 1024 * 1024 };

/* Whether a reader can start in the middle of the file. */
bool lines_can_seek(const SourceFile *file);

/* A file that is gone or no longer as listed is WEIR_ERROR_PASSING, here or in lines_finish. */
Lines *lines_open(const SourceFile *file, GError **error);
bool lines_finish(Lines *lines, GError **error);
void lines_close(Lines *lines);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lines, lines_close)

/* Reads on from `offset`, such as an earlier lines_offset. */
bool lines_move_to(Lines *lines, int64_t offset, GError **error);

/* Leaves only the unread lines whose first byte lies from `start` up to `end`. */
bool lines_narrow(Lines *lines, int64_t start, int64_t end, GError **error);

/* The next line, without its LF or CRLF but followed by a NUL, and valid until the next call. After the last,
 * its `at` is NULL. */
bool lines_next(Lines *lines, Text *line, GError **error);

/* Where the next line starts, in bytes of text. */
int64_t lines_offset(const Lines *lines);

/* The number, from 1, of the line that starts at `offset`. It reads the file again. */
int64_t lines_number_at(const SourceFile *file, int64_t offset);
