#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* sql/values/ reads and writes single values as Spark does, for literals and for rows alike. */

/* Bytes that belong to someone else and need not end in a NUL. */
typedef struct {
    const char *at, *end;
} Text;

static inline Text text_of(const char *string)
{
    return (Text){string, string + strlen(string)};
}

static inline size_t text_length(Text text)
{
    return text.end - text.at;
}

static inline bool texts_are_equal(Text a, Text b)
{
    return text_length(a) == text_length(b) && memcmp(a.at, b.at, text_length(a)) == 0;
}

/* For g_free. */
static inline char *text_copy(Text text)
{
    return g_strndup(text.at, text_length(text));
}

/* Without the spaces and control characters at its ends, which casts ignore. */
static inline Text text_trimmed(Text text)
{
    while (text.at < text.end && ((guchar)*text.at <= ' ' || *text.at == 0x7F))
        text.at++;
    while (text.at < text.end && ((guchar)text.end[-1] <= ' ' || text.end[-1] == 0x7F))
        text.end--;
    return text;
}

/* Moves past `c` if it comes first. */
static inline bool text_take(Text *text, char c)
{
    bool found = text->at < text->end && *text->at == c;
    text->at += found;
    return found;
}

/* Moves past `word`, in either letter case, if it comes first. */
static inline bool text_take_word(Text *text, const char *word)
{
    bool found = text_length(*text) >= strlen(word) && g_ascii_strncasecmp(text->at, word, strlen(word)) == 0;
    text->at += found ? strlen(word) : 0;
    return found;
}

static inline bool text_is_word(Text text, const char *word)
{
    return text_take_word(&text, word) && text.at == text.end;
}

/* Moves past up to `most` (at most 9) digits, and returns how many there were. */
static inline int text_take_digits(Text *text, int most, int *value)
{
    int count = 0;
    for (*value = 0; count < most && text->at < text->end && g_ascii_isdigit(*text->at); count++)
        *value = *value * 10 + (*text->at++ - '0');
    return count;
}
