#include "engine/file_digest.h"

#include "base/error.h"
#include "base/xxh3.h"
#include "engine/files/bytes.h"

enum { BLOCK_BYTES = 64 * 1024 };

typedef struct {
    SourceFile *file;
    Bytes *bytes;
    char *buffer;
    GError *error; /* the first; nothing is read after it */
} Reader;

static Reader reader_open(const SourceFile *file)
{
    Reader reader = {g_memdup2(file, sizeof *file), .buffer = g_malloc(BLOCK_BYTES)};
    reader.file->may_grow = true;
    reader.bytes = bytes_open(reader.file, &reader.error);
    return reader;
}

/* Bad packed data is no failure here. */
static bool reader_close(Reader *reader, const SourceFile *file, GError **error)
{
    bytes_close(reader->bytes);
    g_free(reader->file);
    g_free(reader->buffer);
    g_autoptr(GError) failure = reader->error;
    return !failure || error_code(failure) == WEIR_ERROR_DATA ||
           fail(error, error_code(failure), "%s: %s", file->path, failure->message);
}

static int64_t read_next(Reader *reader, int64_t wanted)
{
    size_t got = 0;
    if (reader->error || !bytes_read(reader->bytes, reader->buffer, wanted, &got, &reader->error))
        return 0;
    return (int64_t)got;
}

static void move_to(Reader *reader, int64_t offset)
{
    if (!reader->error)
        (void)bytes_move_to(reader->bytes, offset, &reader->error);
}

static uint64_t hash_head(Reader *reader, int64_t bytes)
{
    move_to(reader, 0);
    return XXH3_64bits(reader->buffer, read_next(reader, MIN(bytes, DIGEST_HEAD_BYTES)));
}

/* The digest as it was before its last block, which is never empty. */
static Digest before_last_block(const Digest *digest)
{
    int64_t blocks = MAX(digest->bytes - digest->from - 1, 0) / BLOCK_BYTES;
    return (Digest){digest->from, digest->from + blocks * BLOCK_BYTES, digest->head, 0, digest->blocks};
}

/* Returns the last byte that is not NUL, as half of a UTF-16 line break is. */
static char hash_blocks(Reader *reader, Digest *digest, int64_t end)
{
    char last = '\n';
    move_to(reader, digest->bytes);
    for (int64_t got;
         digest->bytes < end && (got = read_next(reader, MIN(end - digest->bytes, BLOCK_BYTES)));) {
        if (digest->bytes == 0)
            digest->head = XXH3_64bits(reader->buffer, MIN(got, DIGEST_HEAD_BYTES));
        digest->blocks = digest->whole;
        digest->whole = XXH3_64bits_withSeed(reader->buffer, got, digest->blocks);
        digest->bytes += got;
        last = reader->buffer[got > 1 && !reader->buffer[got - 1] ? got - 2 : got - 1];
    }
    return last;
}

static void peek_further(Reader *reader, Likeness *likeness)
{
    int64_t got = read_next(reader, DIGEST_HEAD_BYTES);
    reader->buffer[got] = '\0';
    const char *first = reader->buffer + (got > 1 && !reader->buffer[0]);
    likeness->has_more = got > 0 || reader->error;
    likeness->breaks_line = *first == '\n' || *first == '\r';
    likeness->more_is_blank =
        got < DIGEST_HEAD_BYTES && !reader->error && (int64_t)strspn(reader->buffer, " \t\r\n") == got;
}

bool file_digest_compare(const SourceFile *file, const Digest *digest, bool ends_only, Likeness *likeness,
                         GError **error)
{
    *likeness = (Likeness){0};
    Reader reader = reader_open(file);
    bool is_long_enough = reader.bytes && (bytes_are_packed(reader.bytes) || file->end >= digest->bytes);
    if (is_long_enough && hash_head(&reader, digest->from ?: digest->bytes) == digest->head) {
        Digest found = ends_only ? before_last_block(digest) : (Digest){digest->from, digest->from};
        hash_blocks(&reader, &found, digest->bytes);
        likeness->is_same = !reader.error && found.bytes == digest->bytes && found.whole == digest->whole;
    }
    if (likeness->is_same)
        peek_further(&reader, likeness);
    return reader_close(&reader, file, error);
}

bool file_digest_extend(const SourceFile *file, Digest *digest, Extent *extent, GError **error)
{
    Reader reader = reader_open(file);
    *digest = before_last_block(digest);
    char last = hash_blocks(&reader, digest, INT64_MAX);
    if (reader.error)
        *extent = reader.bytes && bytes_are_cut_off(reader.bytes) ? EXTENT_CUT_OFF : EXTENT_DAMAGED;
    else
        *extent = last == '\n' || last == '\r' ? EXTENT_WHOLE_LINES : EXTENT_OPEN_LINE;
    return reader_close(&reader, file, error);
}

bool file_digest_head(const SourceFile *file, uint64_t *head, GError **error)
{
    Reader reader = reader_open(file);
    *head = hash_head(&reader, DIGEST_HEAD_BYTES);
    return reader_close(&reader, file, error);
}

bool file_digest_skip(const SourceFile *file, int64_t bytes, Digest *digest, GError **error)
{
    Reader reader = reader_open(file);
    int64_t got = read_next(&reader, MIN(bytes, DIGEST_HEAD_BYTES));
    int64_t from = reader.bytes && bytes_are_packed(reader.bytes) ? got : bytes;
    *digest = (Digest){from, from, XXH3_64bits(reader.buffer, got)};
    return reader_close(&reader, file, error);
}
