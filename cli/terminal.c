#include "cli/terminal.h"

#include <inttypes.h>

/* Returns the character at *at, and moves past it. */
static gunichar take_character(const char **at)
{
    gunichar character = text_starts_with_nul(*at) ? 0 : g_utf8_get_char_validated(*at, -1);
    bool valid = g_unichar_validate(character);
    *at = valid ? g_utf8_next_char(*at) : *at + 1;
    return valid ? character : 0xfffd;
}

/* How many of the first characters are printable ASCII. */
static size_t plain_length(const char *text)
{
    const char *end = text;
    while (*end >= ' ' && *end <= '~')
        end++;
    return end - text;
}

void terminal_escape(GString *out, const char *text, const char *kept)
{
    for (;;) {
        size_t plain = plain_length(text);
        g_string_append_len(out, text, (gssize)plain);
        text += plain;
        if (!*text)
            return;
        bool is_kept = strchr(kept, *text) != NULL;
        gunichar character = take_character(&text);
        if (is_kept || !g_unichar_iscntrl(character))
            g_string_append_unichar(out, character);
        else if (character == '\n')
            g_string_append(out, "\\n");
        else if (character == '\t')
            g_string_append(out, "\\t");
        else
            g_string_append_printf(out, "\\u%04x", character);
    }
}

void terminal_print(FILE *stream, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(GString) shown = g_string_new(NULL);
    terminal_escape(shown, text, "\n\t");
    (void)fputs(shown->str, stream);
    (void)fflush(stream);
}

static size_t character_width(gunichar character)
{
    return g_unichar_iszerowidth(character) ? 0 : g_unichar_iswide(character) ? 2 : 1;
}

size_t terminal_width(const char *text)
{
    size_t width = plain_length(text);
    for (text += width; *text;)
        width += character_width(take_character(&text));
    return width;
}

void terminal_clip(GString *text, size_t columns)
{
    const char *at = text->str;
    for (size_t width = 0; *at && (width += character_width(g_utf8_get_char(at))) <= columns;)
        at = g_utf8_next_char(at);
    g_string_truncate(text, at - text->str);
}

void append_count(GString *out, int64_t count)
{
    if (count < 1000) {
        g_string_append_printf(out, "%" PRId64, count);
        return;
    }
    append_count(out, count / 1000);
    g_string_append_printf(out, ",%03" PRId64, count % 1000);
}

void append_duration(GString *out, int64_t ms)
{
    int64_t seconds = ms / 1000, minutes = seconds / 60;
    if (seconds == 0)
        g_string_append_printf(out, "%" PRId64 " ms", ms);
    else if (minutes == 0)
        g_string_append_printf(out, "%.1f s", (double)ms / 1000);
    else if (minutes < 60)
        g_string_append_printf(out, "%" PRId64 " min %" PRId64 " s", minutes, seconds % 60);
    else
        g_string_append_printf(out, "%" PRId64 " h %" PRId64 " min", minutes / 60, minutes % 60);
}
