#include "pipeline/glob.h"

#include <fnmatch.h>
#include <sys/stat.h>

#include "base/error.h"

const char *glob_split(Arena *arena, const char *path, const char **pattern)
{
    char *start = arena_strdup(arena, path);
    for (char *special = start; (special = strpbrk(special, "*?[{\\"));) {
        char *end = strchrnul(special, '/');
        g_autofree char *literal = g_strndup(start, end - start);
        struct stat status;
        if (lstat(literal, &status) != 0) {
            char *slash = memrchr(start, '/', special - start);
            *slash = '\0';
            *pattern = slash + 1;
            return slash == start ? "/" : start;
        }
        special = end;
    }
    *pattern = "";
    return start;
}

/* The first of `wanted` that is neither escaped nor inside braces, or NULL. */
static const char *find_outside_braces(const char *text, const char *wanted)
{
    int depth = 0;
    for (const char *c = text; *c; c++) {
        if (depth == 0 && strchr(wanted, *c))
            return c;
        if (*c == '\\' && c[1])
            c++;
        else if (*c == '{')
            depth++;
        else if (*c == '}' && depth > 0)
            depth--;
    }
    return NULL;
}

/* Appends a pattern for each choice in the first braces. False if there are none. */
static bool expand_first(Arena *arena, const char *pattern, GPtrArray *out)
{
    const char *open = find_outside_braces(pattern, "{");
    const char *close = open ? find_outside_braces(open + 1, "}") : NULL;
    if (!close)
        return false;
    for (const char *choice = open + 1, *end; choice <= close; choice = end + 1) {
        end = find_outside_braces(choice, ",}");
        g_ptr_array_add(out, arena_printf(arena, "%.*s%.*s%s", (int)(open - pattern), pattern,
                                          (int)(end - choice), choice, close + 1));
    }
    return true;
}

GPtrArray *glob_expand(Arena *arena, const char *pattern, GError **error)
{
    if (strlen(pattern) >= PATH_MAX) {
        fail(error, WEIR_ERROR_INVALID, "a pattern is longer than %d bytes", PATH_MAX - 1);
        return NULL;
    }
    GPtrArray *pending = arena_list_of(arena, arena_strdup(arena, pattern), NULL), *plain = arena_list(arena);
    FOR_EACH (char, next, pending) {
        if (!expand_first(arena, next, pending))
            g_ptr_array_add(plain, next);
        if (pending->len > MAX_EXPANSIONS) {
            fail(error, WEIR_ERROR_INVALID, "the braces in %s make more than %d patterns", pattern,
                 MAX_EXPANSIONS);
            return NULL;
        }
    }
    return plain;
}

bool glob_matches_any(const GPtrArray *patterns, const char *name)
{
    FOR_EACH (char, pattern, patterns)
        if (fnmatch(pattern, name, 0) == 0)
            return true;
    return false;
}
