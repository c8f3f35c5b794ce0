#include "daemon/folder.h"

#include "base/error.h"
#include "base/fs.h"
#include "storage/high_water.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PRIVATE_FILE = 0600, PRIVATE_FOLDER = 0700 };

static char *path_in(const Folder *folder, const char *name)
{
    return g_build_filename(folder->path, name, NULL);
}

static bool open_private(const Folder *folder, const char *name, int *fd, GError **error)
{
    g_autofree char *path = path_in(folder, name);
    *fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, PRIVATE_FILE);
    return (*fd >= 0 && fchmod(*fd, PRIVATE_FILE) == 0) || fail_errno(error, "cannot open %s", path);
}

static bool make_private(const Folder *folder, const char *name, GError **error)
{
    int fd = -1;
    bool opened = open_private(folder, name, &fd, error);
    if (fd >= 0)
        (void)close(fd);
    return opened;
}

static bool take_lock(Folder *folder, GError **error)
{
    /* A command that looks for a daemon holds the lock for an instant. */
    enum { TRIES = 20, PAUSE_US = 5000 };
    if (!open_private(folder, "lock", &folder->lock_fd, error))
        return false;
    for (int tries = 1; flock(folder->lock_fd, LOCK_EX | LOCK_NB) != 0; tries++, g_usleep(PAUSE_US)) {
        if (errno == EWOULDBLOCK && tries < TRIES)
            continue;
        if (errno == EWOULDBLOCK)
            fail(error, WEIR_ERROR_CONFLICT, "another daemon already holds %s", folder->path);
        else
            fail_errno(error, "cannot lock %s", folder->path);
        (void)close(folder->lock_fd);
        folder->lock_fd = -1;
        return false;
    }
    return true;
}

static bool check_state_is_there(const char *path, GError **error)
{
    g_autofree char *state = g_build_filename(path, "state.db", NULL);
    g_autofree char *tables = g_build_filename(path, "tables", NULL);
    struct stat status;
    if (stat(state, &status) == 0 && status.st_size > 0)
        return true;
    g_autoptr(GDir) listing = g_dir_open(tables, 0, NULL);
    return !listing || !g_dir_read_name(listing) ||
           fail(error, WEIR_ERROR_DAMAGED,
                "%s is missing or empty, but %s holds tables. Nothing was deleted. Restore state.db, or move "
                "the tables folder and " HIGH_WATER_FILE " away to start afresh.",
                state, tables);
}

bool folder_check_exists(const char *path, GError **error)
{
    g_autofree char *state = g_build_filename(path, "state.db", NULL);
    if (access(state, F_OK) == 0)
        return true;
    if (errno != ENOENT && errno != ENOTDIR)
        return fail_errno(error, "cannot open the data folder %s", path);
    return check_state_is_there(path, error) &&
           fail(error, WEIR_ERROR_NOT_FOUND, "%s is not a Weir data folder: it has no state.db", path);
}

static bool holds_something(const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return false;
    g_autoptr(GDir) listing = S_ISDIR(status.st_mode) ? g_dir_open(path, 0, NULL) : NULL;
    return !listing || g_dir_read_name(listing);
}

bool folder_make(const char *path, GError **error)
{
    static const char *const cleared_at_start[] = {"tmp", "address"};
    for (size_t i = 0; i < G_N_ELEMENTS(cleared_at_start); i++) {
        g_autofree char *entry = g_build_filename(path, cleared_at_start[i], NULL);
        /* In this order, because a daemon that is just starting makes state.db first. */
        if (holds_something(entry) && !folder_check_exists(path, NULL))
            return check_state_is_there(path, error) &&
                   fail(error, WEIR_ERROR_INVALID,
                        "%s is not a Weir data folder, and making it one would delete %s. "
                        "Choose another folder, or move that away.",
                        path, entry);
    }
    return fs_make_folder(path, error);
}

static bool prepare(Folder *folder, GError **error)
{
    g_autofree char *address = path_in(folder, "address"), *files = path_in(folder, "files");
    g_autofree char *scratch = path_in(folder, "tmp");
    /* SQLite gives its other files the mode of state.db. */
    return fs_remove_tree(address, error) && check_state_is_there(folder->path, error) &&
           make_private(folder, "state.db", error) && (folder->tokens = tokens_open(folder->path, error)) &&
           open_private(folder, "clients", &folder->clients_fd, error) && fs_make_folder(files, error) &&
           fs_remove_tree(scratch, error) &&
           (mkdir(scratch, PRIVATE_FOLDER) == 0 || fail_errno(error, "cannot create %s", scratch));
}

Folder *folder_open(const char *path, GError **error)
{
    if (!folder_make(path, error))
        return NULL;
    g_autoptr(Folder) folder = g_new(Folder, 1);
    *folder = (Folder){.path = realpath(path, NULL), .lock_fd = -1, .clients_fd = -1};
    if (!folder->path) {
        fail_errno(error, "cannot open %s", path);
        return NULL;
    }
    return take_lock(folder, error) && prepare(folder, error) ? g_steal_pointer(&folder) : NULL;
}

void folder_close(Folder *folder)
{
    if (!folder)
        return;
    if (folder->lock_fd >= 0) {
        g_autofree char *address = path_in(folder, "address");
        (void)unlink(address);
        (void)close(folder->lock_fd);
    }
    if (folder->clients_fd >= 0)
        (void)close(folder->clients_fd);
    g_free(folder->path);
    tokens_free(folder->tokens);
    g_free(folder);
}

bool folder_set_address(const Folder *folder, const char *url, const char *tls_pin, GError **error)
{
    g_autofree char *path = path_in(folder, "address"), *line = g_strconcat(url, "\n", NULL);
    g_autofree char *pin_path = path_in(folder, "tls-pin");
    return (!tls_pin || g_file_set_contents(pin_path, tls_pin, -1, error)) &&
           g_file_set_contents(path, line, -1, error);
}

bool folder_shut_out_clients(const Folder *folder)
{
    return flock(folder->clients_fd, LOCK_EX | LOCK_NB) == 0;
}
