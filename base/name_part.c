#include "base/name_part.h"

#include "base/error.h"

/* A folder's name has 255 bytes at most, and Weir's own tables add endings. */
enum { MAX_PART_BYTES = 200 };

static bool is_safe(const char *part)
{
    for (const char *c = part; *c; c = g_utf8_next_char(c))
        if (!g_unichar_isalnum(g_utf8_get_char(c)) && *c != '_' && *c != '-')
            return false;
    return *part;
}

const char *name_part_check(Arena *arena, const char *what, const char *written, GError **error)
{
    g_autofree char *valid = g_utf8_make_valid(written, -1);
    const char *part = arena_own(arena, g_utf8_strdown(valid, -1), g_free);
    if (strlen(part) > MAX_PART_BYTES)
        fail(error, WEIR_ERROR_INVALID, "the name of a %s may have %d bytes at most", what, MAX_PART_BYTES);
    else if (!is_safe(valid))
        fail(error, WEIR_ERROR_INVALID, "`%s` cannot name a %s: use letters, digits, _ and -", valid, what);
    else
        return part;
    return NULL;
}
