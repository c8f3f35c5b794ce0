#include "base/fs.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

bool fs_sync(const char *path, GError **error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return fail_errno(error, "cannot open %s", path);
    bool synced = fsync(fd) == 0 || fail_errno(error, "cannot sync %s", path);
    (void)close(fd);
    return synced;
}

/* A marker stands beside a new folder until its name is synced. Without one, a folder whose maker was killed,
 * or is still at work, would pass for safe. */
bool fs_make_folder(const char *path, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(path), *name = g_path_get_basename(path);
    g_autofree char *marker = g_strdup_printf("%s/.making-%08x", parent, g_str_hash(name));
    if (g_file_test(path, G_FILE_TEST_IS_DIR) && !g_file_test(marker, G_FILE_TEST_EXISTS))
        return true;
    if (!g_str_equal(parent, path) && !fs_make_folder(parent, error))
        return false;
    int fd = open(marker, O_RDONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0666);
    if (fd < 0)
        return fail_errno(error, "cannot create %s", path);
    (void)close(fd);
    bool is_made =
        (mkdir(path, 0777) == 0 || errno == EEXIST || fail_errno(error, "cannot create %s", path)) &&
        fs_sync(parent, error);
    if (is_made || rmdir(path) == 0 || errno == ENOENT)
        (void)unlink(marker);
    return is_made;
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status, G_GNUC_UNUSED int kind,
                        G_GNUC_UNUSED struct FTW *place)
{
    return remove(path);
}

bool fs_remove_tree(const char *path, GError **error)
{
    enum { OPEN_FOLDERS = 16 };
    return nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) == 0 || errno == ENOENT ||
           fail_errno(error, "cannot remove %s", path);
}

static bool sync_if_there(const char *folder, GError **error)
{
    return (access(folder, F_OK) != 0 && errno == ENOENT) || fs_sync(folder, error);
}

bool fs_remove_for_good(const char *path, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    return fs_remove_tree(path, error) && sync_if_there(folder, error);
}

bool fs_remove_all_for_good(const GPtrArray *paths, GError **error)
{
    g_autoptr(GHashTable) folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < paths->len; i++) {
        if (!fs_remove_tree(paths->pdata[i], error))
            return false;
        g_hash_table_add(folders, g_path_get_dirname(paths->pdata[i]));
    }
    g_autofree const char **folder = (const char **)g_hash_table_get_keys_as_array(folders, NULL);
    for (guint i = 0; folder[i]; i++)
        if (!sync_if_there(folder[i], error))
            return false;
    return true;
}

/* openat2 would do this in one call, but systemd's RestrictSUIDSGID forbids it. */
int fs_open_resolved(const char *path)
{
    g_autofree char *parts = g_strdup(path);
    int fd = AT_FDCWD;
    for (char *part = parts, *slash; part && fd != -1; part = slash ? slash + 1 : NULL) {
        if ((slash = strchr(part + (*part == '/'), '/')))
            *slash = '\0';
        int folder = fd;
        fd = openat(folder, part, O_CLOEXEC | O_NOFOLLOW | (slash ? O_PATH | O_DIRECTORY : O_NONBLOCK));
        int cause = errno;
        if (folder != AT_FDCWD)
            (void)close(folder);
        errno = cause;
    }
    return fd;
}
