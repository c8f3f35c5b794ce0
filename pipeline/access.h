#pragma once
#include <glib.h>
#include <stdbool.h>
#include <sys/stat.h>

/* Which of the machine's files a pipeline may read: those under DIR/files or an allowed root, and never the
 * rest of the data folder (the token, the state, the tables), wherever that lies, nor a backup's state.db. */
typedef struct Access Access;

/* `allowed_paths` is NULL-terminated, or NULL. */
Access *access_new(const char *data_folder, char *const *allowed_paths);
void access_free(Access *access);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Access, access_free)

/* Forbids the files that the absolute `paths` (NULL-terminated, or NULL) now lead to. A renewed key is often
 * a link to a new file, so call it before each job. It also notes which files the secrets now are. */
void access_hide(Access *access, char *const *paths);

/* `path`, which starts from DIR/files if it is relative, as an absolute one, for g_free. Checks nothing. */
char *access_absolute(const Access *access, const char *path);

/* The path with its symbolic links resolved, for g_free. It need not exist. Otherwise WEIR_ERROR_DENIED. */
char *access_resolve(const Access *access, const char *path, GError **error);

/* Whether a path that is absolute and holds no symbolic link may be read. */
bool access_allows(const Access *access, const char *resolved);

/* WEIR_ERROR_DENIED if the file, whatever its allowed `path`, is a hard link to a secret. */
bool access_check_file(const Access *access, const char *path, const struct stat *status, GError **error);

/* Opens the regular file at a path that was resolved and allowed, and checks what it has opened. Returns the
 * descriptor, or -1. */
int access_open(const Access *access, const char *resolved, struct stat *status, GError **error);

/* Whether a path that was resolved long ago still is, and names a regular file that may be read. */
bool access_find_again(const Access *access, const char *resolved, struct stat *status);
