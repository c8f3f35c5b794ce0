#pragma once
#include "base/arena.h"

enum { MAX_EXPANSIONS = 10000 };
#include <stdbool.h>

/* Patterns of paths: ? * [abc] [a-z] [^a] {ab,cd}, a backslash before a character that stands for itself, and
 * ** for any number of folders. */

/* Splits the absolute `path` before its first part that is a pattern. A part that names something on disk is
 * no pattern, whatever its characters. Returns the start; `pattern` is the rest, possibly empty. */
const char *glob_split(Arena *arena, const char *path, const char **pattern);

/* The patterns without braces that `pattern` stands for. Fails if they are too many. */
GPtrArray *glob_expand(Arena *arena, const char *pattern, GError **error);

/* Whether one of glob_expand's patterns, which hold no slash, matches `name`. */
bool glob_matches_any(const GPtrArray *patterns, const char *name);
