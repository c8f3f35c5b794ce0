#pragma once
#include "base/arena.h"
#include "sql/values/text.h"

/* What the readers of files need of Text beyond sql/values/text.h. */

static inline bool text_is(Text text, const char *string)
{
    return text_length(text) == strlen(string) && memcmp(text.at, string, text_length(text)) == 0;
}

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Moves past the digits at the start, and returns them. */
static inline Text text_take_all_digits(Text *text)
{
    const char *start = text->at, *end = start;
    while (end < text->end && is_digit(*end))
        end++;
    text->at = end;
    return (Text){start, end};
}

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static inline Text text_trim_start(Text text)
{
    while (text.at < text.end && is_blank(*text.at))
        text.at++;
    return text;
}

static inline Text text_trim_end(Text text)
{
    while (text.at < text.end && is_blank(text.end[-1]))
        text.end--;
    return text;
}

static inline Text text_trim(Text text)
{
    return text_trim_end(text_trim_start(text));
}

/* Whether it is NaN or an infinity. */
bool text_is_special_number(Text text);

/* The start of `text`, fit for a message, for g_free. */
char *text_excerpt(Text text);

/* Fails with WEIR_ERROR_DATA unless `text` is UTF-8 without NUL bytes. */
bool text_check_encoding(Text text, GError **error);

/* Appends it as a JSON string. */
void text_append_json(GString *out, Text text);

static inline Text text_in(const GString *string)
{
    return (Text){string->str, string->str + string->len};
}

/* An empty string that lives in `arena`. */
GString *text_buffer_new(Arena *arena);
