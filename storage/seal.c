#include "storage/seal.h"

#include "base/error.h"
#include "base/xxh3.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Small enough to stay in the processor's cache between the copy and the hash. */
enum { BLOCK_BYTES = 64 * 1024 };

static int64_t modified_ns(const struct stat *status)
{
    return (int64_t)((uint64_t)status->st_mtim.tv_sec * 1000000000 + status->st_mtim.tv_nsec) | 1;
}

/* Leaves errno if it fails. */
static bool read_seal(const char *path, Seal *seal)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    g_autofree char *block = g_malloc(BLOCK_BYTES);
    XXH3_state_t *state = XXH3_createState();
    (void)XXH3_64bits_reset(state);
    ssize_t got;
    while ((got = read(fd, block, BLOCK_BYTES)) > 0)
        (void)XXH3_64bits_update(state, block, got);
    struct stat status;
    bool is_read = got == 0 && fstat(fd, &status) == 0;
    int cause = errno;
    if (is_read)
        *seal = (Seal){(int64_t)XXH3_64bits_digest(state), modified_ns(&status)};
    (void)XXH3_freeState(state);
    (void)close(fd);
    errno = cause;
    return is_read;
}

bool seal_take(const char *path, Seal *seal, GError **error)
{
    return read_seal(path, seal) || fail_errno(error, "cannot read %s back", path);
}

static bool fail_to_read(GError **error)
{
    return errno == ENOENT ? fail(error, WEIR_ERROR_DAMAGED, "is missing")
                           : fail_errno(error, "cannot be read");
}

bool seal_glance(const char *path, int64_t bytes, Seal *seal, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return fail_to_read(error);
    *seal = (Seal){.modified_ns = modified_ns(&status)};
    return status.st_size == bytes ||
           fail(error, WEIR_ERROR_DAMAGED, "has %" G_GINT64_FORMAT " bytes, not %" G_GINT64_FORMAT,
                (int64_t)status.st_size, bytes);
}

bool seal_verify(const char *path, int64_t checksum, GError **error)
{
    Seal found;
    if (!read_seal(path, &found))
        return fail_to_read(error);
    return found.checksum == checksum || fail(error, WEIR_ERROR_DAMAGED, "fails its checksum");
}
