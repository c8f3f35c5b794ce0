#include "engine/files/json_cursor.h"

#include "base/error.h"

enum { MAX_DEPTH = 500 };

bool json_fail_expecting(JsonCursor *cursor, const char *expected)
{
    if (!text_check_encoding(cursor->line, cursor->error))
        return false;
    if (cursor->at == cursor->line.end)
        return fail(cursor->error, WEIR_ERROR_DATA, "malformed JSON: the record ends where %s should follow",
                    expected);
    g_autofree char *found = text_excerpt((Text){cursor->at, cursor->line.end});
    return fail(cursor->error, WEIR_ERROR_DATA, "malformed JSON at column %ld: expected %s, but found: %s",
                g_utf8_pointer_to_offset(cursor->line.at, cursor->at) + 1, expected, found);
}

bool json_close(JsonCursor *cursor, char bracket)
{
    return json_take(cursor, bracket) ||
           json_fail_expecting(cursor, bracket == '}' ? "a comma or }" : "a comma or ]");
}

/* The code unit of the \uXXXX at `escape`, or -1. */
static int32_t code_unit(const char *escape)
{
    if (escape[0] != '\\' || escape[1] != 'u')
        return -1;
    int32_t unit = 0;
    for (int i = 2; i < 6; i++) {
        if (!g_ascii_isxdigit(escape[i]))
            return -1;
        unit = unit << 4 | g_ascii_xdigit_value(escape[i]);
    }
    return unit;
}

/* The character that a backslash and `letter` stand for, or 0. */
static char short_escape(char letter)
{
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    return meanings[strchrnul(letters, letter) - letters];
}

/* Checks a string, and gives what lies between its quotes. */
static inline bool scan_string(JsonCursor *cursor, Text *inside, bool *has_escapes)
{
    const char *start = cursor->at + 1, *at = start;
    unsigned char all_bits = 0;
    for (unsigned char c; (c = *at) != '"'; at++) {
        all_bits |= c;
        if (G_LIKELY(c >= ' ' && c != '\\'))
            continue;
        if (c != '\\' || (!short_escape(at[1]) && code_unit(at) < 0)) {
            cursor->at = at;
            return json_fail_expecting(cursor,
                                       !c ? "a closing quote" : "an escape such as \\\\, \\t or \\u00e9");
        }
        *has_escapes = true;
        at++;
    }
    cursor->at = at + 1;
    *inside = (Text){start, at};
    return all_bits < 0x80 || text_check_encoding(*inside, cursor->error);
}

static bool unescape(JsonCursor *cursor, Text *text)
{
    GString *out = g_string_truncate(cursor->unescaped, 0);
    const char *at = text->at;
    for (const char *escape; (escape = memchr(at, '\\', text->end - at));) {
        g_string_append_len(out, at, escape - at);
        int32_t code = escape[1] == 'u' ? code_unit(escape) : short_escape(escape[1]);
        at = escape + (escape[1] == 'u' ? 6 : 2);
        if ((code & 0xFC00) == 0xD800 && (code_unit(at) & 0xFC00) == 0xDC00) {
            code = 0x10000 + ((code & 0x3FF) << 10) + (code_unit(at) & 0x3FF);
            at += 6;
        } else if ((code & ~0x7FF) == 0xD800) {
            return fail(cursor->error, WEIR_ERROR_DATA, "%.6s is only half of a character", escape);
        }
        g_string_append_unichar(out, code);
    }
    g_string_append_len(out, at, text->end - at);
    *text = (Text){out->str, out->str + out->len};
    return true;
}

bool json_read_string(JsonCursor *cursor, Text *text)
{
    bool has_escapes = false;
    return scan_string(cursor, text, &has_escapes) && (!has_escapes || unescape(cursor, text));
}

static bool take_number(Text *rest)
{
    text_take(rest, '-');
    if (!text_take(rest, '0') && !text_length(text_take_all_digits(rest)))
        return false;
    if (text_take(rest, '.') && !text_length(text_take_all_digits(rest)))
        return false;
    if (!text_take(rest, 'e') && !text_take(rest, 'E'))
        return true;
    if (!text_take(rest, '+'))
        text_take(rest, '-');
    return text_length(text_take_all_digits(rest)) > 0;
}

static bool take_word(Text *rest)
{
    Text word = {rest->at, rest->at + (*rest->at == '-' || *rest->at == '+')};
    while (g_ascii_isalpha(*word.end))
        word.end++;
    rest->at = word.end;
    return text_is(word, "null") || text_is(word, "true") || text_is(word, "false") ||
           text_is_special_number(word);
}

bool json_read_bare(JsonCursor *cursor, Text *text)
{
    Text rest = {cursor->at, cursor->line.end};
    bool is_number = is_digit(rest.at[*rest.at == '-']);
    if (!(is_number ? take_number(&rest) : take_word(&rest)) || is_digit(*rest.at))
        return json_fail_expecting(cursor, "a value");
    *text = (Text){cursor->at, rest.at};
    cursor->at = rest.at;
    return true;
}

bool json_read_key(JsonCursor *cursor, Text *key)
{
    if (json_peek(cursor) != '"')
        return json_fail_expecting(cursor, "a key in double quotes");
    return json_read_string(cursor, key) &&
           (json_take(cursor, ':') || json_fail_expecting(cursor, "a colon"));
}

static bool skip(JsonCursor *cursor, int depth)
{
    Text text;
    bool has_escapes = false;
    char first = json_peek(cursor), last = first == '{' ? '}' : ']';
    if (first == '"')
        return scan_string(cursor, &text, &has_escapes);
    if (first != '{' && first != '[')
        return json_read_bare(cursor, &text);
    if (depth == MAX_DEPTH)
        return fail(cursor->error, WEIR_ERROR_DATA, "the JSON is nested more than %d levels deep", MAX_DEPTH);
    cursor->at++;
    if (json_take(cursor, last))
        return true;
    do {
        if ((first == '{' && !json_read_key(cursor, &text)) || !skip(cursor, depth + 1))
            return false;
    } while (json_take(cursor, ','));
    return json_close(cursor, last);
}

bool json_skip_value(JsonCursor *cursor, Text *written)
{
    json_peek(cursor);
    written->at = cursor->at;
    bool valid = skip(cursor, 0);
    written->end = cursor->at;
    return valid;
}
