#pragma once
#include <stdbool.h>

#include "base/arena.h"

/* Borrowed bytes, which need not end in a NUL. */
typedef struct {
    const char *start, *end;
} Text;

static inline size_t text_length(Text text)
{
    return text.end - text.start;
}

static inline Text text_of(const char *string)
{
    return (Text){string, string + strlen(string)};
}

static inline bool text_is(Text text, const char *string)
{
    return text_length(text) == strlen(string) && memcmp(text.start, string, text_length(text)) == 0;
}

/* Ignores the case of ASCII letters. */
static inline bool text_is_word(Text text, const char *word)
{
    return text_length(text) == strlen(word) && g_ascii_strncasecmp(text.start, word, text_length(text)) == 0;
}

/* Moves past the first character if it is `c`. */
static inline bool text_take(Text *text, char c)
{
    bool found = text->start < text->end && *text->start == c;
    text->start += found;
    return found;
}

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Moves past the digits at the start, and returns them. */
static inline Text text_take_digits(Text *text)
{
    const char *start = text->start, *end = start;
    while (end < text->end && is_digit(*end))
        end++;
    text->start = end;
    return (Text){start, end};
}

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static inline Text text_trim_start(Text text)
{
    while (text.start < text.end && is_blank(*text.start))
        text.start++;
    return text;
}

static inline Text text_trim_end(Text text)
{
    while (text.start < text.end && is_blank(text.end[-1]))
        text.end--;
    return text;
}

static inline Text text_trim(Text text)
{
    return text_trim_end(text_trim_start(text));
}

/* The start of `text`, fit for a message, for g_free. */
char *text_excerpt(Text text);

/* Fails with WEIR_ERROR_DATA unless `text` is UTF-8 without NUL bytes. */
bool text_check_encoding(Text text, GError **error);

/* An empty string that lives in `arena`. */
GString *text_buffer_new(Arena *arena);
