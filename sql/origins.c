/* The string is how much of the text's start is cut off, and then a line "OFFSET,LINE KIND KEY" (without the
 * spaces) for each stretch. */
#include "sql/origins.h"

#include <stdlib.h>

GString *origins_new(void)
{
    return g_string_new("0");
}

void origins_add(GString *origins, size_t offset, Origin origin)
{
    char head[48];
    g_snprintf(head, sizeof head, "\n%zu,%d%c", offset, origin.line, origin.kind);
    g_string_append_len(g_string_append(origins, head), origin.key, origin.key_length);
}

char *origins_from(const char *origins, size_t offset)
{
    char *stretches = NULL;
    size_t cut = strtoul(origins, &stretches, 10);
    return g_strdup_printf("%zu%s", cut + offset, stretches);
}

Origin origins_find(const char *origins, const char *text, size_t offset)
{
    char *at = NULL;
    size_t cut = strtoul(origins, &at, 10), start = 0;
    Origin found = {ORIGIN_PRINTED, 1, ""};
    while (*at) {
        size_t next = strtoul(at, &at, 10);
        if (next > cut + offset)
            break;
        start = MAX(next, cut) - cut;
        found.line = (int)strtol(at + 1, &at, 10);
        found.kind = (OriginKind)*at++;
        found.key = at;
        at = strchrnul(at, '\n');
        found.key_length = (int)(at - found.key);
    }
    for (size_t i = start; found.kind == ORIGIN_LINES && i < offset; i++)
        found.line += text[i] == '\n';
    return found;
}
