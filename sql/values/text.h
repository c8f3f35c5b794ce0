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

/* GLib's own appending is a call that checks too much for code that runs on every row. */
static inline char *buffer_extend(GString *buffer, size_t length)
{
    size_t start = buffer->len;
    if (start + length >= buffer->allocated_len)
        return g_string_set_size(buffer, start + length)->str + start;
    buffer->str[buffer->len += length] = 0;
    return buffer->str + start;
}

static inline void buffer_append(GString *buffer, Text text)
{
    memcpy(buffer_extend(buffer, text_length(text)), text.at, text_length(text));
}

static inline GString *buffer_clear(GString *buffer)
{
    buffer->str[buffer->len = 0] = 0;
    return buffer;
}

/* For looking at eight bytes at once. */
#define EACH_BYTE(value) (UINT64_MAX / 0xFF * (value))

static inline uint64_t word_at(const char *at)
{
    uint64_t word = 0;
    memcpy(&word, at, sizeof word);
    return word;
}

/* Whether `test` gives other than 0 for some eight bytes of `text`. Spaces fill up a shorter text. */
static inline bool text_has_word(Text text, uint64_t (*test)(uint64_t word))
{
    uint64_t found = 0, word = EACH_BYTE(' ');
    if (text_length(text) < sizeof word) {
        for (; text.at < text.end; text.at++)
            word = word << 8 | (guchar)*text.at;
        return test(word);
    }
    for (; text_length(text) > sizeof word; text.at += sizeof word)
        found |= test(word_at(text.at));
    return found | test(word_at(text.end - sizeof word));
}

static inline uint64_t word_beyond_ascii(uint64_t word)
{
    return word & EACH_BYTE(0x80);
}

static inline bool text_is_ascii(Text text)
{
    return !text_has_word(text, word_beyond_ascii);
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
    const char *at = text->at, *end = at + MIN(text->end - at, most);
    int number = 0;
    for (; at < end && *at >= '0' && *at <= '9'; at++)
        number = number * 10 + (*at - '0');
    int count = (int)(at - text->at);
    *value = number;
    text->at = at;
    return count;
}
