/* Text that stands for bytes or for numbers. A last argument that is true gives NULL in place of a failure.
 */
#include "engine/functions/scalar.h"

static void to_base64(Call *call)
{
    enum { LINE_LENGTH = 76 };
    Text bytes = call_text(call, 0);
    g_autofree char *code = g_base64_encode((const guchar *)bytes.at, text_length(bytes));
    for (Text rest = text_of(code); rest.at < rest.end;) {
        Text line = {rest.at, rest.at + MIN(text_length(rest), LINE_LENGTH)};
        call_append(call, text_of(rest.at > code ? "\r\n" : ""));
        call_append(call, line);
        rest.at = line.end;
    }
    return_buffer(call);
}

/* Appends the digits, with their padding. Unless `strict`, other characters count for nothing. */
static bool gather_base64(Text text, bool strict, GString *digits)
{
    size_t padding = 0;
    for (const char *c = text.at; c < text.end; c++) {
        bool is_digit = g_ascii_isalnum(*c) || *c == '+' || *c == '/';
        if ((is_digit && padding) || (strict && !is_digit && *c != '=' && !g_ascii_isspace(*c)))
            return false;
        if (is_digit)
            g_string_append_c(digits, *c);
        padding += *c == '=';
    }
    size_t missing = -digits->len % 4;
    g_string_append_len(digits, "===", (gssize)missing);
    return missing < 3 && (!padding || padding == missing || (!strict && missing && padding > missing));
}

/* The second argument says whether to be strict. */
static void from_base64(Call *call)
{
    if (!gather_base64(call_text(call, 0), ARGUMENT(call, 1, bool), call->text)) {
        call_refuse(call, 2, "%s is not Base64; try_to_binary gives NULL instead",
                    call_excerpt(call, call_text(call, 0)));
        return;
    }
    gsize length = 0;
    if (call->text->len)
        g_base64_decode_inplace(call->text->str, &length);
    g_string_truncate(call->text, length);
    return_buffer(call);
}

static void from_hex(Call *call)
{
    Text text = call_text(call, 0);
    for (int byte = 0; text.at < text.end; text.at++) {
        if (!g_ascii_isxdigit(*text.at)) {
            call_refuse(call, 1, "%s is not hexadecimal; try_to_binary gives NULL instead",
                        call_excerpt(call, call_text(call, 0)));
            return;
        }
        byte = (byte & 0xF) << 4 | g_ascii_xdigit_value(*text.at);
        if (text_length(text) % 2)
            g_string_append_c(call->text, (char)byte);
    }
    return_buffer(call);
}

/* Bytes, and iconv's names for the character sets that they are in and are to be in. */
static void convert(Call *call)
{
    Text bytes = call_text(call, 0);
    g_autofree char *from = text_copy(call_text(call, 1)), *to = text_copy(call_text(call, 2));
    gsize length = 0;
    g_autofree char *result = g_convert(bytes.at, (gssize)text_length(bytes), to, from, NULL, &length, NULL);
    if (result)
        return_text(call, (Text){result, result + length});
    else
        call_fail(call, "%s cannot be converted from %s to %s", call_excerpt(call, bytes), from, to);
}

static int digit_value(char c)
{
    return g_ascii_isdigit(c) ? c - '0' : g_ascii_isalpha(c) ? g_ascii_tolower(c) - 'a' + 10 : G_MAXINT;
}

/* The number has 64 bits and no sign, unless the base that it is written in is negative. */
static void change_base(Call *call)
{
    Text text = call_text(call, 0);
    int64_t from = ARGUMENT(call, 1, int32_t), to = ARGUMENT(call, 2, int32_t), base = ABS(to);
    while (text_take(&text, ' '))
        continue;
    if (from < 2 || from > 36 || base < 2 || base > 36 || text.at == text.end) {
        return_null(call);
        return;
    }
    bool negative = text_take(&text, '-');
    uint64_t value = 0;
    for (; text.at < text.end && digit_value(*text.at) < from; text.at++)
        if (__builtin_mul_overflow(value, from, &value) ||
            __builtin_add_overflow(value, digit_value(*text.at), &value))
            call_fail(call, "conv takes numbers of up to 64 bits");
    if (negative && to > 0)
        value = value > INT64_MAX ? UINT64_MAX : -value;
    if (to < 0 && value > INT64_MAX) {
        value = -value;
        negative = true;
    }
    do
        g_string_prepend_c(call->text, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[value % base]);
    while (value /= base);
    if (negative && to < 0)
        g_string_prepend_c(call->text, '-');
    return_buffer(call);
}

const Scalar encoding_scalars[] = {
    {"weir_to_base64", "y>s", to_base64},       {"weir_from_base64", "sbb>y", from_base64},
    {"weir_from_hex", "sb>y", from_hex},        {"weir_convert", "yss>y", convert},
    {"weir_change_base", "sii>s", change_base}, {NULL},
};
