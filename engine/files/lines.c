#include "engine/files/lines.h"

#include "base/error.h"
#include "engine/files/encoding.h"

/* Small enough to stay in the processor's cache. */
enum { READ_BYTES = 64 * 1024 };

struct Lines {
    const SourceFile *file;
    Bytes *bytes;
    Encoding encoding;
    Converter *converter; /* NULL for UTF-8 */
    char line_break;

    char *buffer;
    size_t capacity, next, filled; /* buffer[next] starts the next line */
    int64_t buffer_offset;
    bool drained;
    char *cut, cut_character; /* where a NUL stands in for a character, if anywhere */

    int64_t origin, line, last_line_offset, end_offset;
    int64_t held_offset;
    int holds;
};

static int64_t next_offset(const Lines *lines)
{
    return lines->buffer_offset + (int64_t)lines->next;
}

static inline void mend(Lines *lines)
{
    if (lines->cut)
        *lines->cut = lines->cut_character;
    lines->cut = NULL;
}

static inline Text cut(Lines *lines, const char *start, char *end)
{
    lines->cut = end;
    lines->cut_character = *end;
    *end = '\0';
    return (Text){start, end};
}

static bool fail_too_long(GError **error)
{
    return fail(error, WEIR_ERROR_DATA, "the record is longer than %d MB", MAX_RECORD_BYTES >> 20);
}

/* Moves the bytes still needed to the front and reads more after them, leaving room for a NUL. */
static bool refill(Lines *lines, GError **error)
{
    size_t unneeded = lines->holds ? (size_t)(lines->held_offset - lines->buffer_offset) : lines->next;
    if (unneeded) {
        lines->filled -= unneeded;
        lines->next -= unneeded;
        lines->buffer_offset += (int64_t)unneeded;
        memmove(lines->buffer, lines->buffer + unneeded, lines->filled);
    }
    if (lines->filled - lines->next > MAX_RECORD_BYTES)
        return fail_too_long(error);
    if (lines->filled + READ_BYTES >= lines->capacity) {
        lines->capacity *= 2;
        lines->buffer = g_realloc(lines->buffer, lines->capacity);
    }
    size_t got = 0;
    char *room = lines->buffer + lines->filled;
    if (!(lines->converter ? converter_read(lines->converter, lines->bytes, room, READ_BYTES, &got, error)
                           : bytes_read(lines->bytes, room, READ_BYTES, &got, error)))
        return false;
    lines->filled += got;
    lines->buffer[lines->filled] = '\0';
    lines->drained = got == 0;
    return true;
}

static bool move_to(Lines *lines, int64_t offset, GError **error)
{
    mend(lines);
    lines->buffer_offset = offset;
    lines->next = lines->filled = 0;
    lines->drained = false;
    if (lines->converter)
        converter_reset(lines->converter);
    return bytes_move_to(lines->bytes, offset, error);
}

static void close_lines(void *data)
{
    Lines *lines = data;
    bytes_close(lines->bytes);
    g_free(lines->buffer);
}

static bool read_start(Arena *arena, Lines *lines, const char *stated_encoding, GError **error)
{
    Text start;
    if (!lines_peek(lines, 1, &start, error) ||
        !encoding_find(start, stated_encoding, &lines->encoding, error))
        return false;
    lines->next = lines->encoding.mark_bytes;
    if (lines->encoding.name) {
        lines->converter = converter_new(arena, &lines->encoding);
        if (!move_to(lines, (int64_t)lines->encoding.mark_bytes, error) ||
            !lines_peek(lines, 1, &start, error))
            return false;
    }
    /* A CR at the very end may be half a CRLF. */
    size_t length = text_length(start);
    if (length && !memchr(start.at, '\n', length) && memchr(start.at, '\r', length - 1))
        lines->line_break = '\r';
    return true;
}

Lines *lines_open(Arena *arena, const FileSource *source, const SourceFile *file, GError **error)
{
    Bytes *bytes = bytes_open(file, error);
    if (!bytes)
        return NULL;
    Lines *lines = arena_own(arena, ARENA_NEW(arena, Lines), close_lines);
    *lines = (Lines){file, bytes, .line_break = '\n', .capacity = 2 * (size_t)READ_BYTES - 64,
                     .end_offset = INT64_MAX};
    lines->buffer = g_malloc(lines->capacity);
    return read_start(arena, lines, source->encoding, error) ? lines : NULL;
}

Bytes *lines_bytes(const Lines *lines)
{
    return lines->bytes;
}

bool lines_are_plain(const Lines *lines)
{
    return !lines->converter && !bytes_are_packed(lines->bytes);
}

bool lines_next(Lines *lines, Text *line, GError **error)
{
    mend(lines);
    *line = (Text){0};
    char *end = NULL;
    for (size_t searched = 0;;) {
        size_t unread = lines->filled - lines->next;
        end = memchr(lines->buffer + lines->next + searched, lines->line_break, unread - searched);
        if (end || lines->drained)
            break;
        searched = unread;
        if (!refill(lines, error))
            return false;
    }
    if (lines->next == lines->filled)
        return true;
    char *start = lines->buffer + lines->next;
    lines->last_line_offset = next_offset(lines);
    lines->line++;
    lines->next = end ? (size_t)(end + 1 - lines->buffer) : lines->filled;
    end = end ? end : lines->buffer + lines->filled;
    *line = cut(lines, start, end > start && end[-1] == '\r' ? end - 1 : end);
    return true;
}

bool lines_peek(Lines *lines, size_t wanted, Text *unread, GError **error)
{
    mend(lines);
    while (lines->filled - lines->next < wanted && !lines->drained)
        if (!refill(lines, error))
            return false;
    *unread = (Text){lines->buffer + lines->next, lines->buffer + lines->filled};
    return true;
}

Text lines_take(Lines *lines, size_t length)
{
    mend(lines);
    char *start = lines->buffer + lines->next, *end = start + length;
    for (const char *at = start; (at = memchr(at, lines->line_break, end - at)); at++)
        lines->line++;
    lines->next += length;
    return cut(lines, start, end);
}

/* The last line of a file may have been read before its line break was written. */
static bool pass_late_break(Lines *lines, int64_t start, GError **error)
{
    int64_t breaks = 0, last_end = 0;
    Text unread, blank;
    if (!lines_peek(lines, 1, &unread, error))
        return false;
    if (!text_length(unread) || (*unread.at != '\r' && *unread.at != '\n'))
        return true;
    return lines_find_breaks(lines, start - (int64_t)lines->encoding.unit_bytes, start, &breaks, &last_end,
                             error) &&
           (breaks || lines_next(lines, &blank, error));
}

bool lines_narrow(Lines *lines, int64_t start, int64_t end, GError **error)
{
    lines->end_offset = end;
    if (start <=
        (lines->converter ? MAX(lines->origin, (int64_t)lines->encoding.mark_bytes) : next_offset(lines)))
        return true;
    lines->origin = start;
    lines->line = 0;
    if (start == lines->file->start)
        return move_to(lines, start, error) && pass_late_break(lines, start, error);
    /* The line that holds the byte before `start` is another reader's. */
    Text skipped;
    if (!move_to(lines, start - 1, error) || !lines_next(lines, &skipped, error))
        return false;
    lines->line = next_offset(lines) > start;
    return true;
}

bool lines_are_done(const Lines *lines)
{
    return next_offset(lines) >= lines->end_offset;
}

bool lines_went_too_far(const Lines *lines)
{
    return lines->last_line_offset >= lines->end_offset;
}

FilePlace lines_place(const Lines *lines)
{
    return (FilePlace){next_offset(lines), lines->line};
}

void lines_hold(Lines *lines, FilePlace place)
{
    if (!lines->holds++)
        lines->held_offset = place.offset;
}

void lines_release(Lines *lines)
{
    lines->holds--;
}

void lines_return_to(Lines *lines, FilePlace place)
{
    mend(lines);
    lines->next = place.offset - lines->buffer_offset;
    lines->line = place.line;
}

Text lines_since(const Lines *lines, FilePlace place)
{
    return (Text){lines->buffer + (place.offset - lines->buffer_offset),
                  lines->cut ? lines->cut : lines->buffer + lines->next};
}

int64_t lines_origin(const Lines *lines)
{
    return lines->origin;
}

bool lines_find_breaks(const Lines *lines, int64_t start, int64_t end, int64_t *count, int64_t *last_end,
                       GError **error)
{
    size_t width = lines->encoding.unit_bytes;
    char unit[MAX_UNIT_BYTES];
    encoding_spell(&lines->encoding, lines->line_break, unit);
    *count = 0;
    *last_end = start;
    int64_t offset = start - start % (int64_t)width;
    g_autoptr(Bytes) bytes = bytes_open(lines->file, error);
    if (!bytes || !bytes_move_to(bytes, offset, error))
        return false;
    g_autofree char *block = g_malloc(READ_BYTES);
    for (size_t got = 1; got && offset < end; offset += (int64_t)got) {
        if (!bytes_read(bytes, block, MIN(READ_BYTES, end - offset), &got, error))
            return false;
        for (const char *at = block; (at = memmem(at, block + got - at, unit, width)); at++) {
            if ((at - block) % width)
                continue;
            ++*count;
            *last_end = offset + (at - block) + (int64_t)width;
        }
    }
    return true;
}
