#include "engine/files/text.h"

#include "base/error.h"

enum { EXCERPT_BYTES = 100 };

bool text_is_special_number(Text text)
{
    if (!text_take(&text, '+'))
        text_take(&text, '-');
    return text_length(text) && !is_digit(*text.at) &&
           (text_is_word(text, "NaN") || text_is_word(text, "Inf") || text_is_word(text, "Infinity"));
}

char *text_excerpt(Text text)
{
    g_autofree char *valid = g_utf8_make_valid(text.at, (gssize)MIN(text_length(text), EXCERPT_BYTES));
    GString *shown = g_string_new(NULL);
    for (const char *c = valid; *c; c++)
        if (*c == '\t')
            g_string_append(shown, "\\t");
        else if (g_ascii_iscntrl(*c))
            g_string_append_printf(shown, "\\x%02x", *c);
        else
            g_string_append_c(shown, *c);
    if (text_length(text) > EXCERPT_BYTES)
        g_string_append(shown, "...");
    return g_string_free(shown, FALSE);
}

/* Passes over plain ASCII eight bytes at a time. */
static Text skip_ascii(Text text)
{
    const guint64 ones = 0x0101010101010101, high_bits = ones << 7;
    for (guint64 word; text_length(text) >= sizeof word; text.at += sizeof word) {
        memcpy(&word, text.at, sizeof word);
        if ((word | (word - ones)) & high_bits)
            break;
    }
    return text;
}

bool text_check_encoding(Text text, GError **error)
{
    text = skip_ascii(text);
    const char *invalid = NULL;
    if (g_utf8_validate_len(text.at, text_length(text), &invalid))
        return true;
    if (!*invalid)
        return fail(error, WEIR_ERROR_DATA, "the record holds a NUL byte, which is not text");
    return fail(error, WEIR_ERROR_DATA,
                "the byte 0x%02X is not UTF-8 text: save the file as UTF-8, or name its encoding, as in "
                "encoding => 'windows-1252'",
                (unsigned char)*invalid);
}

void text_append_json(GString *out, Text text)
{
    g_string_append_c(out, '"');
    for (const char *at = text.at; at < text.end; at++) {
        if ((guchar)*at < ' ') {
            g_string_append_printf(out, "\\u%04x", *at);
            continue;
        }
        if (*at == '"' || *at == '\\')
            g_string_append_c(out, '\\');
        g_string_append_c(out, *at);
    }
    g_string_append_c(out, '"');
}

static void free_buffer(void *buffer)
{
    g_string_free(buffer, TRUE);
}

GString *text_buffer_new(Arena *arena)
{
    return arena_own(arena, g_string_new(NULL), free_buffer);
}
