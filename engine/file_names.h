#pragma once
#include "base/arena.h"

#include <stdbool.h>

/* What the name of a file says about where it came from. All of these take paths. */

/* The suffix, such as ".part", that marks a file which will be renamed once it is whole; or NULL. */
const char *file_name_temporary_suffix(const char *path);

/* "app.log.1.gz" gives "app.log.1". */
const char *file_name_unpacked(Arena *arena, const char *path);
/* "app.log.1.gz" and "app.log-20270102" give "app.log"; "part-0001" and "a-1.json" stay as they are. */
const char *file_name_unrotated(Arena *arena, const char *path);

/* Whether `other` is a name that rotation might give to `path`, as "app.log.1" or "app-2027-01-02.log". */
bool file_name_could_be_rotation(const char *path, const char *other);
/* The same as file_name_unrotated for a count or date before the extension: app-2027-01-02.log.gz gives
 * app.log. */
const char *file_name_undated(Arena *arena, const char *path);
