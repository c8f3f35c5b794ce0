#include "engine/files/bytes.h"

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include "base/error.h"
#include "base/fs.h"

enum { PACKED_BYTES = 64 * 1024, GZIP_WINDOW = MAX_WBITS + 16 };

struct Bytes {
    const SourceFile *file;
    int fd;
    int64_t file_offset, unpacked_offset;
    z_stream *gzip;
    ZSTD_DCtx *zstd;
    char *packed;
    ZSTD_inBuffer input; /* of `packed`, for either kind */
    bool in_frame, is_cut_off;
};

static bool fail_changed(GError **error)
{
    return fail(error, WEIR_ERROR_PASSING, "the file changed while it was read");
}

bool bytes_check(const Bytes *bytes, GError **error)
{
    struct stat status;
    if (fstat(bytes->fd, &status) != 0)
        return fail_errno(error, "cannot read the file");
    const SourceFile *listed = bytes->file, now = listing_describe(listed->path, &status);
    bool is_same = listed->may_grow ? now.bytes >= listed->end
                                    : now.bytes == listed->bytes && now.modified_ns == listed->modified_ns;
    /* It would be a hard link that was not checked. Some file systems keep no inode numbers otherwise. */
    bool is_another = status.st_nlink > 1 && now.inode != listed->inode;
    return (S_ISREG(status.st_mode) && is_same && !is_another) || fail_changed(error);
}

static bool read_plain(Bytes *bytes, char *buffer, size_t wanted, size_t *got, GError **error)
{
    wanted = CLAMP(bytes->file->end - bytes->file_offset, 0, (int64_t)wanted);
    for (*got = 0; *got < wanted;) {
        ssize_t count = pread(bytes->fd, buffer + *got, wanted - *got, bytes->file_offset);
        if (count <= 0)
            return count ? fail_errno(error, "cannot read the file") : fail_changed(error);
        *got += count;
        bytes->file_offset += count;
    }
    return true;
}

static bool choose_unpacker(Bytes *bytes, GError **error)
{
    char start[4] = "";
    size_t got = 0;
    if (!read_plain(bytes, start, sizeof start, &got, error))
        return false;
    bytes->file_offset = 0;
    bool is_skippable_frame = (start[0] & 0xF0) == 0x50 && memcmp(start + 1, "\x2A\x4D\x18", 3) == 0;
    if (memcmp(start, "\x1F\x8B", 2) == 0) {
        bytes->gzip = g_new0(z_stream, 1);
        if (inflateInit2(bytes->gzip, GZIP_WINDOW) != Z_OK)
            return fail(error, WEIR_ERROR_OUT_OF_MEMORY, "no memory to unpack the file");
    } else if (memcmp(start, "\x28\xB5\x2F\xFD", 4) == 0 || is_skippable_frame) {
        if (!(bytes->zstd = ZSTD_createDCtx()))
            return fail(error, WEIR_ERROR_OUT_OF_MEMORY, "no memory to unpack the file");
    }
    bytes->input.src = bytes->packed = bytes_are_packed(bytes) ? g_malloc(PACKED_BYTES) : NULL;
    return true;
}

Bytes *bytes_open(const SourceFile *file, GError **error)
{
    /* A link or a pipe may have taken the place of the listed file, or of a folder above it. */
    int fd = file->is_pushed ? open(file->path, O_RDONLY | O_CLOEXEC) : fs_open_resolved(file->path);
    if (fd < 0) {
        fail_errno(error, "cannot open the file");
        return NULL;
    }
    g_autoptr(Bytes) bytes = g_new(Bytes, 1);
    *bytes = (Bytes){file, fd};
    return bytes_check(bytes, error) && choose_unpacker(bytes, error) ? g_steal_pointer(&bytes) : NULL;
}

void bytes_close(Bytes *bytes)
{
    if (!bytes)
        return;
    if (bytes->gzip)
        inflateEnd(bytes->gzip);
    g_free(bytes->gzip);
    ZSTD_freeDCtx(bytes->zstd);
    g_free(bytes->packed);
    close(bytes->fd);
    g_free(bytes);
}

bool bytes_are_packed(const Bytes *bytes)
{
    return bytes->gzip || bytes->zstd;
}

bool bytes_are_cut_off(const Bytes *bytes)
{
    return bytes->is_cut_off;
}

int bytes_descriptor(const Bytes *bytes)
{
    return bytes->fd;
}

static bool unpack_gzip(Bytes *bytes, ZSTD_outBuffer *output, GError **error)
{
    z_stream *stream = bytes->gzip;
    /* Tapes and some archivers pad a file with zeros. */
    while (!bytes->in_frame && bytes->input.pos < bytes->input.size && !bytes->packed[bytes->input.pos])
        bytes->input.pos++;
    if (!bytes->in_frame && bytes->input.pos == bytes->input.size)
        return true;
    stream->next_in = (Bytef *)bytes->packed + bytes->input.pos;
    stream->avail_in = bytes->input.size - bytes->input.pos;
    stream->next_out = (Bytef *)output->dst + output->pos;
    stream->avail_out = output->size - output->pos;
    int status = inflate(stream, Z_NO_FLUSH);
    bytes->input.pos = bytes->input.size - stream->avail_in;
    output->pos = output->size - stream->avail_out;
    bytes->in_frame = status != Z_STREAM_END;
    if (status == Z_STREAM_END)
        status = inflateReset(stream);
    return status == Z_OK || status == Z_BUF_ERROR ||
           fail(error, WEIR_ERROR_DATA, "the gzip data is damaged");
}

static bool unpack_zstd(Bytes *bytes, ZSTD_outBuffer *output, GError **error)
{
    size_t left = ZSTD_decompressStream(bytes->zstd, output, &bytes->input);
    bytes->in_frame = left != 0;
    return !ZSTD_isError(left) ||
           fail(error, WEIR_ERROR_DATA, "the zstd data cannot be unpacked: %s", ZSTD_getErrorName(left));
}

static bool read_packed(Bytes *bytes, ZSTD_outBuffer *output, GError **error)
{
    while (output->pos < output->size) {
        if (bytes->input.pos == bytes->input.size) {
            bytes->input.pos = 0;
            if (!read_plain(bytes, bytes->packed, PACKED_BYTES, &bytes->input.size, error))
                return false;
        }
        size_t before = output->pos;
        if (!bytes->input.size && !bytes->in_frame)
            return true;
        if (!(bytes->gzip ? unpack_gzip : unpack_zstd)(bytes, output, error))
            return false;
        bytes->is_cut_off = !bytes->input.size && bytes->in_frame && output->pos == before;
        if (bytes->is_cut_off)
            return fail(error, WEIR_ERROR_DATA, "the %s data is cut off", bytes->gzip ? "gzip" : "zstd");
    }
    return true;
}

bool bytes_read(Bytes *bytes, char *buffer, size_t wanted, size_t *got, GError **error)
{
    if (!bytes_are_packed(bytes))
        return read_plain(bytes, buffer, wanted, got, error);
    ZSTD_outBuffer output = {buffer, wanted};
    bool is_read = read_packed(bytes, &output, error);
    *got = output.pos;
    bytes->unpacked_offset += (int64_t)output.pos;
    return is_read;
}

bool bytes_move_to(Bytes *bytes, int64_t offset, GError **error)
{
    if (!bytes_are_packed(bytes)) {
        bytes->file_offset = offset;
        return true;
    }
    if (offset < bytes->unpacked_offset) {
        *bytes = (Bytes){bytes->file,
                         bytes->fd,
                         .gzip = bytes->gzip,
                         .zstd = bytes->zstd,
                         .packed = bytes->packed,
                         .input.src = bytes->packed};
        if (bytes->gzip)
            inflateReset(bytes->gzip);
        else
            ZSTD_DCtx_reset(bytes->zstd, ZSTD_reset_session_only);
    }
    g_autofree char *passed = g_malloc(PACKED_BYTES);
    for (size_t got = 1; got && bytes->unpacked_offset < offset;)
        if (!bytes_read(bytes, passed, MIN(PACKED_BYTES, offset - bytes->unpacked_offset), &got, error))
            return false;
    return true;
}
