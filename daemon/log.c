#include "daemon/log.h"

#include <stdbool.h>
#include <stdio.h>

static bool only_warnings;

G_GNUC_PRINTF(2, 0) static void write_line(const char *prefix, const char *format, va_list arguments)
{
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    /* Names and messages come from users, and must not pass for lines of their own. */
    for (char *letter = line; *letter; letter++)
        if (g_ascii_iscntrl(*letter))
            *letter = ' ';
    (void)fprintf(stderr, "weir: %s%s\n", prefix, line);
}

void log_info(const char *format, ...)
{
    if (only_warnings)
        return;
    va_list arguments;
    va_start(arguments, format);
    write_line("", format, arguments);
    va_end(arguments);
}

void log_warning(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line("warning: ", format, arguments);
    va_end(arguments);
}

void log_only_warnings(void)
{
    only_warnings = true;
}
