#include "engine/files/lines.h"

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include "base/error.h"

/* Small enough to stay in the processor's cache. */
enum { READ_BYTES = 64 * 1024 };

struct Lines {
    const SourceFile *file;
    int fd;
    gzFile gzip; /* owns fd, if set */
    char *buffer;
    size_t capacity, next, filled; /* buffer[next] starts the next line */
    int64_t buffer_offset, end_offset;
    bool drained;
};

bool lines_can_seek(const SourceFile *file)
{
    return !g_str_has_suffix(file->path, ".gz");
}

static bool fail_changed(GError **error)
{
    return fail(
        error, WEIR_ERROR_PASSING,
        "the file changed while it was read: write it under a name that starts with _ or . and rename "
        "it when it is complete");
}

bool lines_finish(Lines *lines, GError **error)
{
    struct stat status;
    if (fstat(lines->fd, &status) != 0)
        return fail_errno(error, "cannot read the file");
    SourceFile now = listing_describe(lines->file->path, &status);
    return (S_ISREG(status.st_mode) &&
            (lines->file->may_grow
                 ? now.bytes >= lines->file->end
                 : now.bytes == lines->file->bytes && now.modified_ns == lines->file->modified_ns)) ||
           fail_changed(error);
}

Lines *lines_open(const SourceFile *file, GError **error)
{
    /* A link or a pipe may have taken the listed file's place. */
    int fd = open(file->path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (fd < 0) {
        fail_errno(error, "cannot open the file");
        return NULL;
    }
    g_autoptr(Lines) lines = g_new(Lines, 1);
    *lines = (Lines){file, fd, .end_offset = INT64_MAX};
    if (!lines_finish(lines, error))
        return NULL;
    if (!lines_can_seek(file) && !(lines->gzip = gzdopen(fd, "rb"))) {
        fail(error, WEIR_ERROR_OUT_OF_MEMORY, "no memory to unpack the file");
        return NULL;
    }
    lines->capacity = 2 * (size_t)READ_BYTES;
    lines->buffer = g_malloc(lines->capacity);
    return g_steal_pointer(&lines);
}

void lines_close(Lines *lines)
{
    if (!lines)
        return;
    if (lines->gzip)
        gzclose(lines->gzip);
    else
        close(lines->fd);
    g_free(lines->buffer);
    g_free(lines);
}

static bool read_gzip(Lines *lines, size_t *bytes, GError **error)
{
    int got = gzread(lines->gzip, lines->buffer + lines->filled, READ_BYTES), status = Z_OK;
    gzerror(lines->gzip, &status);
    if (status == Z_ERRNO)
        return fail_errno(error, "cannot read the file");
    if (status != Z_OK)
        return fail(error, WEIR_ERROR_DATA, "the gzip data is %s",
                    status == Z_BUF_ERROR ? "cut off" : "damaged");
    *bytes = got;
    return true;
}

static bool read_plain(Lines *lines, size_t *bytes, GError **error)
{
    int64_t offset = lines->buffer_offset + (int64_t)lines->filled;
    size_t wanted = CLAMP(lines->file->end - offset, 0, READ_BYTES);
    ssize_t got = wanted ? pread(lines->fd, lines->buffer + lines->filled, wanted, offset) : 0;
    if (got < 0)
        return fail_errno(error, "cannot read the file");
    *bytes = got;
    return got || !wanted || fail_changed(error);
}

/* Moves the unread bytes to the front and reads more after them, leaving room for a NUL. */
static bool refill(Lines *lines, GError **error)
{
    if (lines->next) {
        lines->filled -= lines->next;
        memmove(lines->buffer, lines->buffer + lines->next, lines->filled);
        lines->buffer_offset += (int64_t)lines->next;
        lines->next = 0;
    }
    if (lines->filled > MAX_RECORD_BYTES)
        return fail(error, WEIR_ERROR_DATA, "the line is longer than %d MB", MAX_RECORD_BYTES >> 20);
    if (lines->filled + READ_BYTES >= lines->capacity) {
        lines->capacity *= 2;
        lines->buffer = g_realloc(lines->buffer, lines->capacity);
    }
    size_t bytes = 0;
    if (!(lines->gzip ? read_gzip : read_plain)(lines, &bytes, error))
        return false;
    lines->filled += bytes;
    lines->drained = bytes == 0;
    return true;
}

static bool check_file_start(Text *line, GError **error)
{
    static const struct {
        const char *start, *kind;
    } others[] = {
        {"\xFF\xFE", "UTF-16 text: save it as UTF-8"},
        {"\xFE\xFF", "UTF-16 text: save it as UTF-8"},
        {"\x1F\x8B", "gzip data, so its name must end in .gz"},
        {"\x28\xB5\x2F\xFD", "zstd data, which is not supported: use gzip"},
        {"PK\x03\x04", "a ZIP archive or a workbook, not text"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        if (strncmp(line->at, others[i].start, strlen(others[i].start)) == 0)
            return fail(error, WEIR_ERROR_DATA, "the file is %s", others[i].kind);
    if (strncmp(line->at, "\xEF\xBB\xBF", 3) == 0)
        line->at += 3;
    return true;
}

int64_t lines_offset(const Lines *lines)
{
    return lines->buffer_offset + (int64_t)lines->next;
}

bool lines_next(Lines *lines, Text *line, GError **error)
{
    *line = (Text){0};
    int64_t offset = lines_offset(lines);
    if (offset >= lines->end_offset)
        return true;
    char *end = NULL;
    for (size_t searched = 0;;) {
        size_t unread = lines->filled - lines->next;
        end = memchr(lines->buffer + lines->next + searched, '\n', unread - searched);
        if (end || lines->drained)
            break;
        searched = unread;
        if (!refill(lines, error))
            return false;
    }
    if (lines->next == lines->filled)
        return true;
    char *start = lines->buffer + lines->next;
    lines->next = end ? (size_t)(end + 1 - lines->buffer) : lines->filled;
    end = end ? end : lines->buffer + lines->filled;
    if (end > start && end[-1] == '\r')
        end--;
    *end = '\0';
    *line = (Text){start, end};
    return offset > 0 || check_file_start(line, error);
}

bool lines_move_to(Lines *lines, int64_t offset, GError **error)
{
    lines->buffer_offset = offset;
    lines->next = lines->filled = 0;
    lines->drained = false;
    return !lines->gzip || gzseek(lines->gzip, offset, SEEK_SET) == offset ||
           fail_errno(error, "cannot read the file");
}

bool lines_narrow(Lines *lines, int64_t start, int64_t end, GError **error)
{
    lines->end_offset = end;
    if (start <= lines_offset(lines))
        return true;
    /* The line that holds the byte before `start` is another reader's. */
    Text skipped;
    return lines_move_to(lines, start - 1, error) && lines_next(lines, &skipped, error);
}

int64_t lines_number_at(const SourceFile *file, int64_t offset)
{
    g_autoptr(Lines) lines = lines_open(file, NULL);
    int64_t number = 1;
    for (Text line; lines && lines_next(lines, &line, NULL) && line.at && lines_offset(lines) <= offset;)
        number++;
    return number;
}
