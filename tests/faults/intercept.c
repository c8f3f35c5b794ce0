/* Preloaded into the daemon and its workers. Each call that changes something below $FAULTS_FOLDER first asks
 * the test at $FAULTS_SOCKET (disk.py), which may fail it or kill the caller, and then tells how it went.
 * The test takes one call at a time, so it sees the folder at rest between any two. */
#undef _FILE_OFFSET_BITS
#undef _FORTIFY_SOURCE

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <unistd.h>

enum { UNWATCHED = -1, REFUSED = -2 };

#define REAL(name) ((typeof(&(name)))dlsym(RTLD_NEXT, #name))

/* Returns the connection on which to report; or REFUSED, with errno set. */
static int ask(const char *call, const char *path, off_t offset, size_t length)
{
    const char *folder = getenv("FAULTS_FOLDER"), *socket_path = getenv("FAULTS_SOCKET");
    if (!folder || !socket_path || strncmp(path, folder, strlen(folder)) != 0 ||
        !strchr("/", path[strlen(folder)]))
        return UNWATCHED;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    (void)snprintf(address.sun_path, sizeof address.sun_path, "%s", socket_path);
    char request[2 * PATH_MAX];
    int size =
        snprintf(request, sizeof request, "%d\t%s\t%ld\t%zu\t%s", getpid(), call, offset, length, path);
    int test = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    unsigned char refusal = 0;
    if (test < 0 || TEMP_FAILURE_RETRY(connect(test, (struct sockaddr *)&address, sizeof address)) != 0 ||
        TEMP_FAILURE_RETRY(send(test, request, size, MSG_NOSIGNAL)) < 0 ||
        TEMP_FAILURE_RETRY(recv(test, &refusal, 1, 0)) != 1)
        abort();
    if (!refusal)
        return test;
    (void)close(test);
    errno = refusal;
    return REFUSED;
}

/* A negative offset stands for the descriptor's own. */
static int ask_of_open(const char *call, int fd, off_t offset, size_t length)
{
    char link[64], path[PATH_MAX] = "";
    (void)snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    if (readlink(link, path, sizeof path - 1) < 0 || path[0] != '/')
        return UNWATCHED;
    return ask(call, path, offset < 0 ? lseek(fd, 0, SEEK_CUR) : offset, length);
}

static int ask_to_remove(const char *path)
{
    return access(path, F_OK) == 0 ? ask("remove", path, 0, 0) : UNWATCHED;
}

static int ask_to_open(const char *path, int flags)
{
    if (flags & O_CREAT && access(path, F_OK) != 0)
        return ask("create", path, 0, 0);
    return flags & O_TRUNC ? ask("resize", path, 0, 0) : UNWATCHED;
}

static long report(int test, long result)
{
    int cause = errno;
    if (test >= 0) {
        (void)send(test, result < 0 ? "-" : "+", 1, MSG_NOSIGNAL);
        (void)close(test);
    }
    errno = cause;
    return result;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the lists bring their own.
/* Defines `name` as a function that puts `question`, and then makes the real call unless that is refused. */
#define INTERCEPT(type, name, parameters, arguments, question)                                               \
    type name parameters                                                                                     \
    {                                                                                                        \
        int test = question;                                                                                 \
        return test == REFUSED ? -1 : (type)report(test, REAL(name) arguments);                              \
    }
// NOLINTEND(bugprone-macro-parentheses)

static size_t total_length(const struct iovec *pieces, int count)
{
    size_t length = 0;
    for (int i = 0; i < count; i++)
        length += pieces[i].iov_len;
    return length;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved names.
// clang-format off
INTERCEPT(ssize_t, write, (int fd, const void *data, size_t length), (fd, data, length),
          ask_of_open("write", fd, -1, length))
INTERCEPT(ssize_t, writev, (int fd, const struct iovec *pieces, int count), (fd, pieces, count),
          ask_of_open("write", fd, -1, total_length(pieces, count)))
INTERCEPT(ssize_t, pwrite, (int fd, const void *data, size_t length, off_t at), (fd, data, length, at),
          ask_of_open("write", fd, at, length))
INTERCEPT(int, ftruncate, (int fd, off_t size), (fd, size), ask_of_open("resize", fd, size, 0))
INTERCEPT(int, fsync, (int fd), (fd), ask_of_open("sync", fd, 0, 0))
INTERCEPT(int, fdatasync, (int fd), (fd), ask_of_open("sync", fd, 0, 0))
INTERCEPT(int, mkdir, (const char *path, mode_t mode), (path, mode), ask_to_open(path, O_CREAT))
INTERCEPT(int, link, (const char *from, const char *to), (from, to), ask("link", to, 0, 0))
INTERCEPT(int, rename, (const char *from, const char *to), (from, to), ask("rename", to, 0, 0))
INTERCEPT(int, unlink, (const char *path), (path), ask_to_remove(path))
INTERCEPT(int, rmdir, (const char *path), (path), ask_to_remove(path))
INTERCEPT(int, remove, (const char *path), (path), ask_to_remove(path))
// clang-format on

int open(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    int test = ask_to_open(path, flags);
    return test == REFUSED ? -1 : (int)report(test, REAL(open)(path, flags, mode));
}

/* Weir runs only where off_t has 64 bits. */
typeof(open64) open64 __attribute__((alias("open")));
typeof(pwrite64) pwrite64 __attribute__((alias("pwrite")));
typeof(ftruncate64) ftruncate64 __attribute__((alias("ftruncate")));
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
