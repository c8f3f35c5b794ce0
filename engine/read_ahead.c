#include "engine/read_ahead.h"

#include "base/arena.h"
#include "base/fs.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <unistd.h>

enum {
    /* Linux reads no more for one call than a device's window, which is seldom less than this. */
    STEP_BYTES = 128 * 1024,
    MOST_BYTES = 512 << 20,
};

typedef struct {
    GStrv paths;
    unsigned number;
} Order;

static atomic_uint last_order;

static void *fetch(void *data)
{
    Order *order = data;
    int64_t left = MOST_BYTES;
    for (char **path = order->paths; *path && order->number == last_order; path++) {
        int fd = fs_open_resolved(*path);
        if (fd < 0)
            continue;
        off_t end = lseek(fd, 0, SEEK_END);
        for (off_t at = 0; at < end && left > 0 && order->number == last_order; at += STEP_BYTES) {
            (void)posix_fadvise(fd, at, STEP_BYTES, POSIX_FADV_WILLNEED);
            left -= STEP_BYTES;
        }
        close(fd);
    }
    g_strfreev(order->paths);
    g_free(order);
    return NULL;
}

void read_ahead(const GPtrArray *files)
{
    if (files->len == 0)
        return;
    Order *order = g_new(Order, 1);
    *order = (Order){g_new0(char *, files->len + 1), ++last_order};
    FOR_EACH (SourceFile, file, files)
        order->paths[file_index] = g_strdup(file->path);
    g_thread_unref(g_thread_new("read ahead", fetch, order));
}
