#pragma once
#include <glib.h>
#include <stdbool.h>

/* Failures are WEIR_ERROR_PASSING and name the path. */

/* Flushes a file or folder to disk. After a failure the kernel may count the changes as written, so make them
 * again before trusting another sync. */
bool fs_sync(const char *path, GError **error);

/* Makes a folder and its parents so that they survive a power cut. */
bool fs_make_folder(const char *path, GError **error);

/* Removes a file, or a folder with all it holds, without following links. A missing path is no failure. */
bool fs_remove_tree(const char *path, GError **error);
/* The same, so that a power cut does not bring it back. */
bool fs_remove_for_good(const char *path, GError **error);
/* The same for many paths, with one sync for each folder. */
bool fs_remove_all_for_good(const GPtrArray *paths, GError **error);

/* Opens an absolute path that had no symbolic link in it when it was checked, for reading. Returns -1, with
 * errno, if any part of it has become one. It does not wait for the writer of a pipe. */
int fs_open_resolved(const char *path);
