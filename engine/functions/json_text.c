#include "engine/functions/json_text.h"

#include <math.h>

static uint64_t has_byte_below(uint64_t word, guchar limit)
{
    return (word - EACH_BYTE(limit)) & ~word & EACH_BYTE(0x80);
}

static uint64_t has_special_or(uint64_t word, char quote)
{
    return has_byte_below(word, ' ') | has_byte_below(word ^ EACH_BYTE('\\'), 1) |
           has_byte_below(word ^ EACH_BYTE(quote), 1);
}

static uint64_t may_need_respelling(uint64_t word)
{
    return has_special_or(word, '\'');
}

static uint64_t may_need_escapes(uint64_t word)
{
    return has_special_or(word, '"') | word_beyond_ascii(word);
}

/* Whether the escape of half a character, from D800 if `high` and else from DC00, comes next. */
static bool starts_with_half(Text text, bool high)
{
    return text_take_word(&text, "\\ud") && text_length(text) >= 3 &&
           g_ascii_xdigit_value(*text.at) >> 2 == (high ? 2 : 3);
}

static void respell_escape(Text *rest, bool for_paths, GString *out)
{
    enum { HALF_LENGTH = 6 };
    size_t length = MIN(text_length(*rest), 2);
    if (starts_with_half(*rest, true) && starts_with_half((Text){rest->at + HALF_LENGTH, rest->end}, false)) {
        length = (size_t)2 * HALF_LENGTH;
    } else if (!for_paths && (starts_with_half(*rest, true) || starts_with_half(*rest, false))) {
        g_string_append_c(out, '?');
        rest->at += HALF_LENGTH;
        return;
    } else if (rest->at[length - 1] == '\'') {
        rest->at++;
        length = 1;
    }
    g_string_append_len(out, rest->at, (gssize)length);
    rest->at += length;
}

/* Rewrites what Spark accepts beyond the standard, and puts the text on one line. */
static void respell(Text rest, bool for_paths, GString *out)
{
    for (char quote = 0; rest.at < rest.end;) {
        if (quote && *rest.at == '\\') {
            respell_escape(&rest, for_paths, out);
            continue;
        }
        char c = *rest.at++;
        if (quote ? c == quote : c == '"' || c == '\'') {
            quote = quote ? 0 : c;
            g_string_append_c(out, '"');
        } else if (quote && (c == '"' || ((guchar)c < ' ' && for_paths))) {
            g_string_append_printf(out, "\\u%04x", c);
        } else {
            g_string_append_c(out, !quote && c == '\n' ? ' ' : c);
        }
    }
}

JsonCursor json_argument(Call *call, bool for_paths)
{
    Text text = call_text(call, 0);
    GString *copy = call_scratch(call, 0);
    if (text_has_word(text, may_need_respelling))
        respell(text, for_paths, copy);
    else
        buffer_append(copy, text);
    return (JsonCursor){
        .line = {copy->str, copy->str + copy->len}, .at = copy->str, .unescaped = call_scratch(call, 1)};
}

void json_append_string(Text text, JsonStyle style, GString *out)
{
    static const char special[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
    g_string_append_c(out, '"');
    if (!text_has_word(text, may_need_escapes)) {
        buffer_append(out, text);
        text.at = text.end;
    }
    for (const char *c = text.at; c < text.end; c++) {
        guchar byte = *c;
        if (byte >= 0xF0 && style.escapes_pairs) {
            gunichar beyond = g_utf8_get_char(c) - 0x10000;
            g_string_append_printf(out, "\\u%04X\\u%04X", 0xD800 + (beyond >> 10), 0xDC00 + (beyond & 0x3FF));
            c += 3;
        } else if (byte >= ' ' && byte != '"' && byte != '\\') {
            g_string_append_c(out, *c);
        } else if (byte && strchr(special, byte)) {
            g_string_append_printf(out, "\\%c", letters[strchr(special, byte) - special]);
        } else {
            g_string_append_printf(out, "\\u%04X", byte);
        }
    }
    g_string_append_c(out, '"');
}

bool json_is_special_number(Text text)
{
    static const char *const words[] = {"NaN", "Infinity", "+Infinity", "-Infinity", "+INF", "-INF"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (text_is(text, words[i]))
            return true;
    return false;
}

static bool copy_bare(JsonCursor *cursor, JsonStyle style, GString *out)
{
    Text text;
    if (!json_read_bare(cursor, &text))
        return false;
    bool is_special = text_is_special_number(text);
    Text rest = text;
    text_take(&rest, '-');
    double value = 0;
    if ((is_special || (text_length(text_take_all_digits(&rest)) && rest.at < rest.end)) &&
        floating_parse(text, false, &value)) {
        const char *quote = isfinite(value) ? "" : "\"";
        floating_print(value, false, g_string_append(out, quote));
        g_string_append(out, quote);
    } else {
        text.at += text_is(text, "-0");
        g_string_append_len(out, text.at, (gssize)text_length(text));
    }
    return !is_special || (style.allows_nan && json_is_special_number(text));
}

/* The value has been checked, so its depth is bounded. */
static bool copy_checked(JsonCursor *cursor, JsonStyle style, GString *out)
{
    Text text;
    char first = json_peek(cursor), closing = first == '{' ? '}' : ']';
    if (first == '"') {
        if (!json_read_string(cursor, &text))
            return false;
        json_append_string(text, style, out);
        return true;
    }
    if (first != '{' && first != '[')
        return copy_bare(cursor, style, out);
    g_string_append_c(out, first);
    for (int count = 0; json_next(cursor, closing, &count);) {
        if (count > 1)
            g_string_append_c(out, ',');
        if (first == '{' && json_read_key(cursor, &text)) {
            json_append_string(text, style, out);
            g_string_append_c(out, ':');
        }
        if (!copy_checked(cursor, style, out))
            return false;
    }
    g_string_append_c(out, closing);
    return true;
}

bool json_copy_value(JsonCursor *cursor, JsonStyle style, GString *out)
{
    Text written;
    JsonCursor start = *cursor;
    return json_skip_value(cursor, &written) && copy_checked(&start, style, out);
}

bool json_pass_value(JsonCursor *cursor, JsonStyle style, Text *written)
{
    JsonCursor start = *cursor;
    if (!json_skip_value(cursor, written))
        return false;
    size_t length = text_length(*written);
    if (style.allows_nan || *written->at == '"' || is_digit(*written->at) ||
        (!memchr(written->at, 'N', length) && !memchr(written->at, 'I', length)))
        return true;
    g_autoptr(GString) unused = g_string_new(NULL);
    return copy_checked(&start, style, unused);
}
