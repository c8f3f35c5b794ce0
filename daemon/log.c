#include "daemon/log.h"

#include "base/error.h"
#include "base/json.h"

#include <stdio.h>
#include <sys/stat.h>
#include <syslog.h>
#include <unistd.h>

/* journald starts a new entry, with a priority of the text's choosing, after 48 KiB of one line. */
enum { MESSAGE_BYTES_MAX = 8 << 10 };

typedef enum { FORMAT_TEXT, FORMAT_JOURNAL, FORMAT_JSON } Format;
static const char *const format_names[] = {"text", "journal", "json"};
static const char *const level_names[] = {
    [LOG_ERR] = "error", [LOG_WARNING] = "warning", [LOG_INFO] = "info", [LOG_DEBUG] = "debug"};

static Format log_format;
static bool only_warnings;

/* Names and messages come from users, and must not pass for lines of their own. */
static char *as_one_line(const char *message)
{
    size_t length = strnlen(message, MESSAGE_BYTES_MAX);
    g_autofree char *valid = g_utf8_make_valid(message, (gssize)length);
    GString *line = g_string_new(NULL);
    for (const char *next = valid; *next; next = g_utf8_next_char(next)) {
        gunichar letter = g_utf8_get_char(next);
        g_string_append_unichar(line, g_unichar_iscntrl(letter) || g_unichar_isspace(letter) ? ' ' : letter);
    }
    return g_string_free(g_string_append(line, message[length] ? "..." : ""), false);
}

static char *as_json(int level, const char *message)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *time = g_date_time_format(now, "%FT%T.%fZ");
    g_autoptr(cJSON) entry = cJSON_CreateObject();
    json_add_string(entry, "time", time);
    json_add_string(entry, "level", level_names[level]);
    json_add_int(entry, "pid", getpid());
    json_add_string(entry, "message", message);
    return json_print(entry);
}

static void write_line(int level, const char *message)
{
    g_autofree char *line = as_one_line(message);
    g_autofree char *json = log_format == FORMAT_JSON ? as_json(level, line) : NULL;
    if (json)
        (void)fprintf(stderr, "%s\n", json);
    else if (log_format == FORMAT_JOURNAL)
        (void)fprintf(stderr, "<%d>%s\n", level, line);
    else
        (void)fprintf(stderr, "weir: %s%s\n", level == LOG_WARNING ? "warning: " : "", line);
}

G_GNUC_PRINTF(2, 0) static void write_formatted(int level, const char *format, va_list arguments)
{
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    write_line(level, message);
}

void log_info(const char *format, ...)
{
    if (only_warnings)
        return;
    va_list arguments;
    va_start(arguments, format);
    write_formatted(LOG_INFO, format, arguments);
    va_end(arguments);
}

void log_warning(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_formatted(LOG_WARNING, format, arguments);
    va_end(arguments);
}

void log_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_formatted(LOG_ERR, format, arguments);
    va_end(arguments);
}

void log_only_warnings(void)
{
    only_warnings = true;
}

static void take_from_glib(const char *domain, GLogLevelFlags flags, const char *message,
                           G_GNUC_UNUSED void *unused)
{
    if (g_log_writer_default_would_drop(flags, domain))
        return;
    int level = flags & (G_LOG_LEVEL_ERROR | G_LOG_LEVEL_CRITICAL) ? LOG_ERR : LOG_WARNING;
    write_line(flags & G_LOG_LEVEL_DEBUG ? LOG_DEBUG : level, message);
}

/* The variable alone proves nothing: a shell in a terminal may have inherited it. */
static bool journald_reads_us(void)
{
    struct stat status;
    if (fstat(STDERR_FILENO, &status) != 0)
        return false;
    g_autofree char *stream = g_strdup_printf("%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
    return g_strcmp0(stream, g_getenv("JOURNAL_STREAM")) == 0;
}

bool log_set_format(const char *name, GError **error)
{
    name = name ?: format_names[journald_reads_us() ? FORMAT_JOURNAL : FORMAT_TEXT];
    for (Format format = FORMAT_TEXT; format <= FORMAT_JSON; format++) {
        if (!g_str_equal(name, format_names[format]))
            continue;
        log_format = format;
        if (format != FORMAT_TEXT)
            (void)g_log_set_default_handler(take_from_glib, NULL);
        return true;
    }
    return fail(error, WEIR_ERROR_INVALID, "--log-format takes text, journal or json, not '%s'", name);
}

const char *log_format_name(void)
{
    return format_names[log_format];
}
