#include "engine/index/indexer.h"

#include "engine/index/writer.h"
#include "sql/tree.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
    NICENESS = 10,
    DUCKDB_BYTES = 64 << 20,
    WRITE_BUFFER_BYTES = 1 << 20,
};

/* Indexes must not take the room that the tables need. */
static const uint64_t spared_disk_bytes = UINT64_C(2) << 30;

typedef struct {
    char *path, *data_path, *sql;
    uint32_t rows;
    int64_t checksum; /* of the data file */
    GArray *types;    /* Type, none of them nested */
} Order;

struct Indexer {
    GThreadPool *thread;
    GPtrArray *unstarted; /* Order */
    GMutex lock;
    GHashTable *orders; /* by path, until they are done; under the lock */
    atomic_bool is_leaving;
    Duck *duck; /* the thread's */
};

static void order_free(void *data)
{
    Order *order = data;
    g_free(order->path);
    g_free(order->data_path);
    g_free(order->sql);
    g_array_unref(order->types);
    g_free(order);
}

static bool write_rows(Indexer *indexer, const Order *order, FILE *out, const IndexOrigin *origin)
{
    if (!seal_verify(order->data_path, order->checksum, NULL))
        return false;
    if (!indexer->duck && !(indexer->duck = duck_open(&(DuckOptions){DUCKDB_BYTES, 1}, NULL)))
        return false;
    g_autoptr(DuckRows) rows = duck_stream(indexer->duck, order->sql, NULL);
    g_autoptr(IndexWriter) writer =
        index_writer_new(out, (const void *)order->types->data, order->types->len, order->rows);
    for (duckdb_data_chunk chunk; rows && (chunk = duck_rows_next_chunk(rows));)
        if (indexer->is_leaving || !index_writer_add(writer, chunk))
            return false;
    return rows && duck_rows_finish(rows, NULL) && index_writer_finish(writer, origin);
}

static bool has_room(const char *folder, const IndexOrigin *origin)
{
    enum { AT_MOST_TIMES_THE_DATA = 8 };
    struct statvfs disk;
    return statvfs(folder, &disk) == 0 && (uint64_t)disk.f_bavail * disk.f_frsize >
                                              spared_disk_bytes + AT_MOST_TIMES_THE_DATA * origin->bytes;
}

static bool is_made(const Order *order, const IndexOrigin *origin)
{
    int fd = index_open(order->path, origin, &(IndexHeader){0});
    return fd >= 0 && close(fd) == 0;
}

/* Another worker may have the same order, so the draft is locked. */
static void make(Indexer *indexer, const Order *order)
{
    IndexOrigin origin;
    g_autofree char *folder = g_path_get_dirname(order->path);
    g_autofree char *draft = g_strconcat(order->path, ".draft", NULL);
    /* Not with its parents, which would bring back the folder of a table that was dropped. */
    (void)mkdir(folder, 0777);
    if (!index_origin(order->data_path, &origin) || !has_room(folder, &origin) || is_made(order, &origin))
        return;
    int fd = open(draft, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    FILE *out = fd < 0 ? NULL : fdopen(fd, "w");
    if (!out)
        return;
    g_autofree char *buffer = g_malloc(WRITE_BUFFER_BYTES);
    (void)setvbuf(out, buffer, _IOFBF, WRITE_BUFFER_BYTES);
    if (flock(fd, LOCK_EX | LOCK_NB) == 0 && !is_made(order, &origin) &&
        !(ftruncate(fd, 0) == 0 && write_rows(indexer, order, out, &origin) &&
          rename(draft, order->path) == 0))
        (void)unlink(draft);
    (void)fclose(out);
}

static void fulfil(void *data, void *context)
{
    const Order *order = data;
    Indexer *indexer = context;
    (void)setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, getpid()) + NICENESS);
    make(indexer, order);
    g_mutex_lock(&indexer->lock);
    g_hash_table_remove(indexer->orders, order->path);
    g_mutex_unlock(&indexer->lock);
}

Indexer *indexer_new(void)
{
    Indexer *indexer = g_new0(Indexer, 1);
    indexer->thread = g_thread_pool_new(fulfil, indexer, 1, true, NULL);
    indexer->unstarted = g_ptr_array_new();
    indexer->orders = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, order_free);
    return indexer;
}

void indexer_free(Indexer *indexer)
{
    if (!indexer)
        return;
    indexer->is_leaving = true;
    g_thread_pool_free(indexer->thread, true, true);
    duck_close(indexer->duck);
    g_ptr_array_unref(indexer->unstarted);
    g_hash_table_unref(indexer->orders);
    g_free(indexer);
}

void indexer_order(Indexer *indexer, const char *path, const char *data_path, const DataFile *file,
                   const char *sql, const GPtrArray *columns)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&indexer->lock);
    if (file->rows > INDEX_MOST_ROWS || g_hash_table_contains(indexer->orders, path))
        return;
    Order *order = g_new(Order, 1);
    *order = (Order){g_strdup(path),       g_strdup(data_path), g_strdup(sql),
                     (uint32_t)file->rows, file->seal.checksum, g_array_new(false, false, sizeof(Type))};
    FOR_EACH (Column, column, columns)
        g_array_append_vals(order->types, column->type, 1);
    g_hash_table_insert(indexer->orders, order->path, order);
    g_ptr_array_add(indexer->unstarted, order);
}

void indexer_start(Indexer *indexer)
{
    FOR_EACH (Order, order, indexer->unstarted)
        g_thread_pool_push(indexer->thread, order, NULL);
    g_ptr_array_set_size(indexer->unstarted, 0);
}
