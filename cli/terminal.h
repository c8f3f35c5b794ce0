#pragma once
#include <glib.h>
#include <stdint.h>
#include <stdio.h>

/* Text from users' files and rows is shown, never obeyed: a terminal would run its escape sequences. */

/* Appends `text`, with invalid UTF-8 and all control characters but those in `kept` as JSON's escapes. */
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
