/* The string is how many lines of the text's start are cut off, and then a line "INDEX,LINE KIND KEY"
 * (without the spaces) for each stretch. */
#include "sql/origins.h"

#include <stdlib.h>

GString *origins_new(void)
{
    return g_string_new("0");
}

static void append_number(GString *out, char before, int number)
{
    char digits[16], *end = digits + sizeof digits, *at = end;
    do
        *--at = (char)('0' + number % 10);
    while (number /= 10);
    *--at = before;
    g_string_append_len(out, at, end - at);
}

void origins_add(GString *origins, int index, Origin origin)
{
    append_number(origins, '\n', index);
    append_number(origins, ',', origin.line);
    g_string_append_c(origins, (char)origin.kind);
    g_string_append_len(origins, origin.key, origin.key_length);
}

char *origins_from(const char *origins, int index)
{
    char *stretches = NULL;
    long cut = strtol(origins, &stretches, 10);
    return g_strdup_printf("%ld%s", cut + index, stretches);
}

Origin origins_find(const char *origins, int index)
{
    char *at = NULL;
    long wanted = strtol(origins, &at, 10) + index;
    Origin found = {ORIGIN_PRINTED, 1, ""};
    for (long start; *at && (start = strtol(at, &at, 10)) <= wanted;) {
        long line = strtol(at + 1, &at, 10);
        found.kind = (OriginKind)*at++;
        found.line = (int)(found.kind == ORIGIN_LINES ? line + wanted - start : line);
        found.key = at;
        at = strchrnul(at, '\n');
        found.key_length = (int)(at - found.key);
    }
    return found;
}
