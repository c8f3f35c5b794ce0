#include "storage/replica.h"

#include "base/error.h"
#include "base/fs.h"
#include "storage/inventory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_PASSES = 20, PRIVATE_FILE = 0600, PRIVATE_FOLDER_MODE = 0700 };

/* Nothing holds up the daemon's vacuum. If that takes a file first, another pass starts from a newer
 * state.db, and keeps the data files that the one before it got. */
typedef struct {
    Db *source;
    const char *folder, *earlier; /* of this pass, and of the one before */
    bool may_link;
    GHashTable *absent; /* the paths of dispensable files that any pass has missed */
    ReplicaSize size;
    const char *missed; /* the first other thing that was gone, or NULL */
    bool is_stale;      /* a dispensable file was gone for the first time */
} Pass;

static bool send_bytes(int from, int to, int64_t bytes)
{
    for (ssize_t sent; bytes > 0; bytes -= sent)
        if ((sent = sendfile(to, from, NULL, bytes)) <= 0)
            return false;
    return true;
}

/* Delta readers take a log entry's modification time for the commit's. Sets errno. */
static bool copy_file(const char *from_path, const char *to_path, const struct stat *status, int64_t bytes)
{
    int from = open(from_path, O_RDONLY | O_CLOEXEC);
    int to =
        from < 0 ? -1 : open(to_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, status->st_mode & ACCESSPERMS);
    bool is_copied = to >= 0 && send_bytes(from, to, bytes) &&
                     futimens(to, (struct timespec[]){status->st_atim, status->st_mtim}) == 0;
    int cause = errno;
    if (from >= 0)
        (void)close(from);
    if (to >= 0 && close(to) != 0)
        return false;
    errno = cause;
    return is_copied;
}

/* A full refresh mends a table but not its history, whose loss must not stand in the way of backups. */
static bool is_dispensable(const Item *item)
{
    return item->is_history || item->kind == ITEM_LOG_ENTRY || item->kind == ITEM_LOG_CHECKPOINT;
}

static bool note_absent(Pass *pass, const Item *item, const char *path)
{
    if (!is_dispensable(item))
        pass->missed = pass->missed ?: path;
    else if (g_hash_table_add(pass->absent, g_strdup(path)))
        pass->is_stale = true;
    else
        pass->size.lost_files++;
    return true;
}

static bool fetch(Pass *pass, const Item *item, const char *from, const char *to, GError **error)
{
    struct stat status;
    if (stat(from, &status) == 0) {
        int64_t bytes = item->bytes ?: status.st_size;
        if (item->may_grow ? status.st_size < bytes : status.st_size != bytes)
            return is_dispensable(item)
                       ? note_absent(pass, item, from)
                       : fail(error, WEIR_ERROR_DAMAGED,
                              "%s is not of the size that state.db records. `weir check` tells what to do",
                              from);
        /* The daemon writes on in the last segment of pushed rows. */
        if ((pass->may_link && !item->may_grow && link(from, to) == 0) || copy_file(from, to, &status, bytes))
            return true;
    }
    return errno == ENOENT ? note_absent(pass, item, from)
                           : fail_errno(error, "cannot copy %s to %s", from, to);
}

static bool bring(Arena *arena, Pass *pass, const Item *item, GError **error)
{
    const char *to = arena_printf(arena, "%s/%s", pass->folder, item->path);
    if (item->is_pending || access(to, F_OK) == 0)
        return true;
    g_autofree char *parent = g_path_get_dirname(to),
                    *kept = g_build_filename(pass->earlier, item->path, NULL);
    if (g_mkdir_with_parents(parent, ACCESSPERMS) != 0)
        return fail_errno(error, "cannot create %s", parent);
    bool has_unique_name = item->kind == ITEM_DATA || item->kind == ITEM_VECTOR;
    if (!(has_unique_name && rename(kept, to) == 0) &&
        !fetch(pass, item, arena_printf(arena, "%s/%s", db_folder(pass->source), item->path), to, error))
        return false;
    struct stat status = {0};
    pass->size.files += stat(to, &status) == 0;
    pass->size.bytes += status.st_size;
    pass->size.copied_bytes += status.st_nlink == 1 ? status.st_size : 0;
    return true;
}

/* A table that was dropped and built again meanwhile has log entries of the same names. */
static bool note_dropped(Pass *pass, const Inventory *inventory, GError **error)
{
    db_begin(pass->source);
    FOR_EACH (Table, table, inventory->tables) {
        pass->size.tables += table->version != VERSION_NONE;
        if (!db_int(pass->source, "SELECT 1 FROM tables WHERE id = ?1", DB_INT(table->id)))
            pass->missed = table->name;
    }
    return db_end(pass->source, error);
}

static bool make_pass(Arena *arena, Pass *pass, GError **error)
{
    const char *state = arena_printf(arena, "%s/state.db", pass->folder);
    if (mkdir(pass->folder, PRIVATE_FOLDER_MODE) != 0)
        return fail_errno(error, "cannot create %s", pass->folder);
    if (!g_file_set_contents_full(state, "", 0, G_FILE_SET_CONTENTS_NONE, PRIVATE_FILE, error) ||
        !db_copy_into(pass->source, state, error))
        return false;
    g_autoptr(Db) copy = db_open(pass->folder, false, error);
    Inventory inventory;
    if (!copy || !inventory_take(arena, copy, db_folder(pass->source), &inventory, error))
        return false;
    FOR_EACH (Item, item, inventory.items)
        if (!bring(arena, pass, item, error))
            return false;
    return note_dropped(pass, &inventory, error) && fs_remove_tree(pass->earlier, error);
}

/* One call for the file system, in place of one for each of many small files. */
static bool sync_all(const char *folder, GError **error)
{
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool is_synced = (fd >= 0 && syncfs(fd) == 0) || fail_errno(error, "cannot sync %s", folder);
    if (fd >= 0)
        (void)close(fd);
    return is_synced;
}

char *replica_make(const char *source, const char *workspace, bool may_link, ReplicaSize *size,
                   GError **error)
{
    g_autoptr(Db) db = db_open(source, false, error);
    if (!db)
        return NULL;
    g_autofree char *folder = g_build_filename(workspace, "state", NULL);
    g_autofree char *earlier = g_build_filename(workspace, "earlier", NULL), *missed = NULL;
    g_autoptr(GHashTable) absent = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int passes = 0; passes < MOST_PASSES; passes++) {
        g_autoptr(Arena) arena = arena_new();
        Pass pass = {db, folder, earlier, may_link, absent};
        if (!make_pass(arena, &pass, error))
            return NULL;
        *size = pass.size;
        if (!pass.missed && !pass.is_stale)
            return sync_all(folder, error) ? g_steal_pointer(&folder) : NULL;
        if (missed && g_strcmp0(missed, pass.missed) == 0) {
            fail(error, WEIR_ERROR_DAMAGED, "%s is missing. `weir check` tells what to do", missed);
            return NULL;
        }
        g_free(missed);
        missed = g_strdup(pass.missed);
        if (rename(folder, earlier) != 0) {
            fail_errno(error, "cannot rename %s", folder);
            return NULL;
        }
    }
    fail(error, WEIR_ERROR_PASSING,
         "vacuum kept removing files before they were copied. Raise delta.deletedFileRetentionDuration, or "
         "stop "
         "the pipeline meanwhile");
    return NULL;
}
