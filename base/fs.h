#pragma once
#include <glib.h>
#include <stdbool.h>

/* Failures are WEIR_ERROR_PASSING and name the path. */

/* Flushes a file or folder to disk. */
bool fs_sync(const char *path, GError **error);

/* Makes a folder and its parents so that they survive a power cut. */
bool fs_make_folder(const char *path, GError **error);

/* Removes a file, or a folder with all it holds, without following links. A missing path is no failure. */
bool fs_remove_tree(const char *path, GError **error);
