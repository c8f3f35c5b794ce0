#include "base/byte_size.h"

#include <glib.h>

bool byte_size_parse(const char *text, int64_t *bytes)
{
    static const char units[] = "kmgt";
    char *end = NULL;
    int64_t number = g_ascii_strtoll(text, &end, 10);
    const char *unit = *end ? strchr(units, g_ascii_tolower(*end)) : NULL;
    int shift = unit ? 10 * (int)(unit - units + 1) : 0;
    const char *rest = unit ? end + 1 : end;
    if (number < 1 || number > INT64_MAX >> shift || (*rest && g_ascii_strcasecmp(rest, "b") != 0))
        return false;
    *bytes = number << shift;
    return true;
}
