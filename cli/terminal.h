#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* How a C string holds a NUL character: as in modified UTF-8. */
#define TEXT_NUL "\xc0\x80"

static inline bool text_starts_with_nul(const char *text)
{
    return text[0] == TEXT_NUL[0] && text[1] == TEXT_NUL[1];
}

/* Text from users' files and rows is shown, never obeyed: a terminal would run its escape sequences. */

/* Appends `text`, with all control characters but those in `kept` as JSON's escapes, and U+FFFD for bad
 * UTF-8. */
void terminal_escape(GString *out, const char *text, const char *kept);
/* As fprintf and fflush, escaping all control characters but newline and tab. */
void terminal_print(FILE *stream, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The columns that escaped text takes up. */
size_t terminal_width(const char *text);
/* Shortens escaped text to at most `columns`. */
void terminal_clip(GString *text, size_t columns);

/* Append "1,234,567", and "45 ms", "1.2 s" or "3 min 20 s". */
void append_count(GString *out, int64_t count);
void append_duration(GString *out, int64_t ms);
