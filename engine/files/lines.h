#pragma once
#include "engine/files/bytes.h"
#include "engine/files/text.h"

/* The text of one file, unpacked and in UTF-8, without a byte order mark. Lines end in LF or CRLF, or in CR
 * if the file starts that way. Use from one thread. Failures do not name the file. */
typedef struct Lines Lines;

/* Where a record starts. */
typedef struct {
    int64_t offset; /* in bytes of text */
    int64_t line;   /* how many line breaks lie between lines_origin and it */
} FilePlace;

enum { MAX_RECORD_BYTES = 32 * 1024 * 1024 };

/* Starts at the top of the file, whatever its `start`. The arena closes it. */
Lines *lines_open(Arena *arena, const FileSource *source, const SourceFile *file, GError **error);
Bytes *lines_bytes(const Lines *lines);
/* Whether the text is the file's own bytes, so that a reader can start anywhere. */
bool lines_are_plain(const Lines *lines);

/* Passes over the lines that start before `start`, which is the file's `start` unless the lines are plain.
 * lines_are_done is true from the first line that starts at or after `end`. */
bool lines_narrow(Lines *lines, int64_t start, int64_t end, GError **error);
bool lines_are_done(const Lines *lines);
/* Whether the line that was read last starts at or after that `end`. */
bool lines_went_too_far(const Lines *lines);

/* Text that these give is valid until the next call of one of them. */

/* The next line, without its line break but followed by a NUL. After the last, its `at` is NULL. */
bool lines_next(Lines *lines, Text *line, GError **error);
/* What is unread: at least `wanted` bytes, unless the file has fewer. */
bool lines_peek(Lines *lines, size_t wanted, Text *unread, GError **error);
/* Moves past so many of the bytes that were peeked at, and gives them followed by a NUL. */
Text lines_take(Lines *lines, size_t length);

FilePlace lines_place(const Lines *lines);
/* Keeps the text from `place`, which is not before the last line read, until the matching lines_release. */
void lines_hold(Lines *lines, FilePlace place);
void lines_release(Lines *lines);
/* `place` is held. */
void lines_return_to(Lines *lines, FilePlace place);
/* From a held place to the end of the last line read. */
Text lines_since(const Lines *lines, FilePlace place);

/* These count in the file's unpacked bytes. */

int64_t lines_origin(const Lines *lines);
/* How many line breaks lie from `start` up to `end`, and where the last of them ends (`start` if there is
 * none). It leaves the reading of lines undisturbed. */
bool lines_find_breaks(const Lines *lines, int64_t start, int64_t end, int64_t *count, int64_t *last_end,
                       GError **error);
