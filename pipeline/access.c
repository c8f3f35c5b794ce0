#include "pipeline/access.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "base/fs.h"

struct Access {
    char *data_folder, *files_folder;
    GPtrArray *roots;
    GPtrArray *secrets; /* parts of the data folder, which links may have put elsewhere */
    GPtrArray *hidden;
    GArray *secret_files; /* struct stat */
};

/* Like realpath, but parts of the absolute `path` may be missing. NULL, with errno, on other failures. */
static char *resolve_links(const char *path)
{
    errno = ENAMETOOLONG;
    if (strlen(path) >= PATH_MAX)
        return NULL;
    char *whole = realpath(path, NULL);
    if (whole)
        return whole;
    g_auto(GStrv) parts = g_strsplit(path, "/", -1);
    g_autofree char *resolved = g_strdup("/");
    for (char **part = parts; *part; part++) {
        g_autofree char *next = g_canonicalize_filename(*part, resolved);
        char *real = realpath(next, NULL);
        if (!real && errno != ENOENT && errno != ENOTDIR)
            return NULL;
        g_free(resolved);
        resolved = real ? real : g_steal_pointer(&next);
    }
    return g_steal_pointer(&resolved);
}

static char *resolve_root(const char *path, const char *folder)
{
    g_autofree char *absolute = g_canonicalize_filename(path, folder);
    char *resolved = resolve_links(absolute);
    return resolved ? resolved : g_steal_pointer(&absolute);
}

Access *access_new(const char *data_folder, char *const *allowed_paths)
{
    Access *access = g_new0(Access, 1);
    access->data_folder = resolve_root(data_folder, NULL);
    access->files_folder = g_build_filename(access->data_folder, "files", NULL);
    access->roots = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(access->roots, resolve_root(access->files_folder, NULL));
    for (char *const *path = allowed_paths; path && *path; path++)
        g_ptr_array_add(access->roots, resolve_root(*path, NULL));

    char *state = resolve_root("state.db", access->data_folder);
    access->secrets = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(access->secrets, state);
    g_ptr_array_add(access->secrets, g_strconcat(state, "-wal", NULL));
    g_ptr_array_add(access->secrets, g_strconcat(state, "-shm", NULL));
    for (const char *const *name = (const char *const[]){"token", "tables", "pushed", "tmp", NULL}; *name;
         name++)
        g_ptr_array_add(access->secrets, resolve_root(*name, access->data_folder));
    access->hidden = g_ptr_array_new_with_free_func(g_free);
    access->secret_files = g_array_new(false, false, sizeof(struct stat));
    return access;
}

void access_free(Access *access)
{
    if (!access)
        return;
    g_free(access->data_folder);
    g_free(access->files_folder);
    g_ptr_array_unref(access->roots);
    g_ptr_array_unref(access->secrets);
    g_ptr_array_unref(access->hidden);
    g_array_unref(access->secret_files);
    g_free(access);
}

static bool is_within(const char *path, const char *folder)
{
    size_t length = g_str_equal(folder, "/") ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || !path[length]);
}

static bool is_within_any(const char *path, const GPtrArray *folders)
{
    for (guint i = 0; i < folders->len; i++)
        if (is_within(path, folders->pdata[i]))
            return true;
    return false;
}

static void note_secret_files(Access *access, const GPtrArray *paths)
{
    struct stat status;
    for (guint i = 0; i < paths->len; i++)
        if (stat(paths->pdata[i], &status) == 0)
            g_array_append_val(access->secret_files, status);
}

void access_hide(Access *access, char *const *paths)
{
    for (; paths && *paths; paths++) {
        g_autofree char *resolved = resolve_links(*paths);
        if (resolved && !is_within_any(resolved, access->hidden))
            g_ptr_array_add(access->hidden, g_steal_pointer(&resolved));
    }
    g_array_set_size(access->secret_files, 0);
    note_secret_files(access, access->secrets);
    note_secret_files(access, access->hidden);
}

static bool is_private(const Access *access, const char *resolved)
{
    return is_within_any(resolved, access->secrets) ||
           (is_within(resolved, access->data_folder) && !is_within(resolved, access->files_folder));
}

/* A backup may lie anywhere, and its state holds what the live one does. */
static bool is_state(const char *resolved)
{
    return g_str_has_suffix(resolved, "/state.db") || g_str_has_suffix(resolved, "/state.db-wal");
}

bool access_allows(const Access *access, const char *resolved)
{
    return is_within_any(resolved, access->roots) && !is_private(access, resolved) &&
           !is_within_any(resolved, access->hidden) && !is_state(resolved);
}

char *access_absolute(const Access *access, const char *path)
{
    return g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(access->files_folder, path, NULL);
}

char *access_resolve(const Access *access, const char *path, GError **error)
{
    g_autofree char *absolute = access_absolute(access, path);
    g_autofree char *resolved = resolve_links(absolute);
    int cause = errno;
    if (resolved && access_allows(access, resolved))
        return g_steal_pointer(&resolved);

    g_autofree char *shown = g_utf8_make_valid(path, -1);
    if (!resolved)
        fail(error, WEIR_ERROR_DENIED, "cannot follow the path %s: %s", shown, g_strerror(cause));
    else if (is_private(access, resolved))
        fail(error, WEIR_ERROR_DENIED,
             "%s leads into Weir's data folder, of which pipelines may read only %s", shown,
             access->files_folder);
    else if (is_within_any(resolved, access->hidden))
        fail(error, WEIR_ERROR_DENIED,
             "%s leads to the daemon's config file, key or token, which no pipeline may read", shown);
    else if (is_state(resolved))
        fail(error, WEIR_ERROR_DENIED, "%s leads to a state.db, which no pipeline may read", shown);
    else
        fail(error, WEIR_ERROR_DENIED,
             "%s leads outside the folders that pipelines may read: move it under %s, or allow its folder "
             "with "
             "--allow-path",
             shown, access->files_folder);
    return NULL;
}

bool access_check_file(const Access *access, const char *path, const struct stat *status, GError **error)
{
    /* A file with one name may have been given the number of a secret that has just been replaced. */
    for (guint i = 0; status->st_nlink > 1 && S_ISREG(status->st_mode) && i < access->secret_files->len;
         i++) {
        const struct stat *secret = &g_array_index(access->secret_files, struct stat, i);
        if (secret->st_dev == status->st_dev && secret->st_ino == status->st_ino)
            return fail(
                error, WEIR_ERROR_DENIED,
                "%s is a hard link to the daemon's state, config file, key or token, which no pipeline "
                "may read",
                path);
    }
    return true;
}

int access_open(const Access *access, const char *resolved, struct stat *status, GError **error)
{
    int fd = fs_open_resolved(resolved);
    if (fd < 0 || fstat(fd, status) != 0)
        fail_errno(error, "cannot open %s", resolved);
    else if (!S_ISREG(status->st_mode))
        fail(error, WEIR_ERROR_PASSING, "%s is no longer a regular file", resolved);
    else if (access_check_file(access, resolved, status, error))
        return fd;
    if (fd >= 0)
        (void)close(fd);
    return -1;
}

bool access_find_again(const Access *access, const char *resolved, struct stat *status)
{
    g_autofree char *now = realpath(resolved, NULL);
    return g_strcmp0(now, resolved) == 0 && access_allows(access, resolved) && lstat(resolved, status) == 0 &&
           S_ISREG(status->st_mode) && access_check_file(access, resolved, status, NULL);
}
