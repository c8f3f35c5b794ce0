#pragma once
#include "base/arena.h"

/* What follows a table's name in that of its quarantine. */
#define QUARANTINE_SUFFIX "_quarantine"

/* The name of a catalog, schema or table (`what`) in lower case, if it is fit to name a folder. Otherwise a
 * WEIR_ERROR_INVALID. */
const char *name_part_check(Arena *arena, const char *what, const char *written, GError **error);
