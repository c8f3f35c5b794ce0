#include "storage/page_checksums.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <xxhash.h>

enum { PAGE_BYTES = 4096, CONTENT_BYTES = PAGE_BYTES - sizeof(uint64_t) };

static sqlite3_vfs *plain_vfs, vfs;
static const sqlite3_io_methods *plain_methods;
static sqlite3_io_methods methods;

/* The first page is read before the write-ahead log, which may hold the repair of a torn write to it. */
static bool has_checksum(int bytes, sqlite3_int64 offset)
{
    return bytes == PAGE_BYTES && offset > 0;
}

static uint64_t checksum_of(const void *page, sqlite3_int64 offset)
{
    return GUINT64_TO_LE(XXH3_64bits_withSeed(page, CONTENT_BYTES, offset) | 1);
}

/* SQLite sees zeros in its place. So the log has them too, and another program may copy that into the file.
 */
static int read_page(sqlite3_file *file, void *page, int bytes, sqlite3_int64 offset)
{
    int code = plain_methods->xRead(file, page, bytes, offset);
    if (code != SQLITE_OK || !has_checksum(bytes, offset))
        return code;
    uint64_t stored;
    memcpy(&stored, (char *)page + CONTENT_BYTES, sizeof stored);
    memset((char *)page + CONTENT_BYTES, 0, sizeof stored);
    return !stored || stored == checksum_of(page, offset) ? SQLITE_OK : SQLITE_IOERR_DATA;
}

static int write_page(sqlite3_file *file, const void *page, int bytes, sqlite3_int64 offset)
{
    if (!has_checksum(bytes, offset))
        return plain_methods->xWrite(file, page, bytes, offset);
    char stamped[PAGE_BYTES];
    uint64_t checksum = checksum_of(page, offset);
    memcpy(stamped, page, CONTENT_BYTES);
    memcpy(stamped + CONTENT_BYTES, &checksum, sizeof checksum);
    return plain_methods->xWrite(file, stamped, bytes, offset);
}

static int open_file(G_GNUC_UNUSED sqlite3_vfs *own, const char *name, sqlite3_file *file, int flags,
                     int *opened_as)
{
    int code = plain_vfs->xOpen(plain_vfs, name, file, flags, opened_as);
    if (code != SQLITE_OK || !(flags & SQLITE_OPEN_MAIN_DB))
        return code;
    static gsize is_ready;
    if (g_once_init_enter(&is_ready)) {
        methods = *(plain_methods = file->pMethods);
        methods.xRead = read_page;
        methods.xWrite = write_page;
        g_once_init_leave(&is_ready, 1);
    }
    file->pMethods = &methods;
    return SQLITE_OK;
}

const char *page_checksums_vfs(void)
{
    static gsize is_ready;
    if (g_once_init_enter(&is_ready)) {
        vfs = *(plain_vfs = sqlite3_vfs_find(NULL));
        vfs.zName = "weir";
        vfs.xOpen = open_file;
        (void)sqlite3_vfs_register(&vfs, false);
        g_once_init_leave(&is_ready, 1);
    }
    return vfs.zName;
}

void page_checksums_reserve(sqlite3 *connection)
{
    (void)sqlite3_exec(connection, "PRAGMA page_size = 4096", NULL, NULL, NULL);
    (void)sqlite3_file_control(connection, "main", SQLITE_FCNTL_RESERVE_BYTES,
                               &(int){PAGE_BYTES - CONTENT_BYTES});
}
