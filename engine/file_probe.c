#include "engine/file_probe.h"

#include "base/clock.h"
#include "base/fs.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <signal.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { NS_PER_MS = 1000000 };

int64_t file_probe_birth_ns(const char *path)
{
    struct statx status;
    if (statx(AT_FDCWD, path, 0, STATX_BTIME, &status) != 0 || !(status.stx_mask & STATX_BTIME))
        return 0;
    return listing_nanoseconds((struct timespec){status.stx_btime.tv_sec, status.stx_btime.tv_nsec});
}

static bool is_remote(int fd)
{
    static const unsigned kinds[] = {NFS_SUPER_MAGIC,  SMB2_SUPER_MAGIC, CIFS_SUPER_MAGIC,
                                     FUSE_SUPER_MAGIC, CEPH_SUPER_MAGIC, V9FS_MAGIC};
    struct statfs system = {0};
    (void)fstatfs(fd, &system);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if ((unsigned)system.f_type == kinds[i])
            return true;
    return false;
}

/* The kernel refuses a read lease on a file that is open for writing. A writer that comes in the instant
 * before the close raises a signal, so that is made one which is ignored. */
Writer file_probe_writer(const char *path)
{
    int fd = fs_open_resolved(path);
    if (fd < 0)
        return WRITER_UNKNOWN;
    Writer writer = WRITER_UNKNOWN;
    if (!is_remote(fd) && fcntl(fd, F_SETSIG, SIGURG) == 0)
        writer = fcntl(fd, F_SETLEASE, F_RDLCK) == 0 ? WRITER_NONE
                 : errno == EAGAIN                   ? WRITER_PRESENT
                                                     : WRITER_UNKNOWN;
    (void)close(fd);
    return writer;
}

int64_t file_probe_quiet_ms(const SourceFile *file, const ClockJump *jump)
{
    int64_t now_ms = clock_now_ms(), written_ms = MIN(file->modified_ns, file->arrived_ns) / NS_PER_MS;
    int64_t left_ms = jump->landed_ms - jump->by_ms;
    bool is_from_before = jump->by_ms && written_ms <= left_ms && (jump->by_ms > 0 || written_ms > now_ms);
    /* After a return, it may be from either side of the first jump. */
    if (is_from_before)
        written_ms = jump->is_return ? jump->landed_ms : written_ms + jump->by_ms;
    return now_ms - written_ms;
}

bool file_probe_is_as_listed(const SourceFile *file)
{
    struct stat status;
    if (stat(file->path, &status) != 0)
        return false;
    SourceFile now = listing_describe(file->path, &status);
    return listing_stamp(&now) == listing_stamp(file);
}
