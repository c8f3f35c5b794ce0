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

bool fs_make_folder(const char *path, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return true;
    g_autofree char *parent = g_path_get_dirname(path);
    if (!g_str_equal(parent, path) && !fs_make_folder(parent, error))
        return false;
    if (mkdir(path, 0777) != 0 && errno != EEXIST)
        return fail_errno(error, "cannot create %s", path);
    return fs_sync(parent, error);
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
