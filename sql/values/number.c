#include "sql/values/number.h"

#include <float.h>
#include <locale.h>
#include <math.h>

static bool take_sign(Text *text)
{
    return !text_take(text, '+') && text_take(text, '-');
}

static int skip_digits(Text *text)
{
    const char *start = text->at;
    while (text->at < text->end && g_ascii_isdigit(*text->at))
        text->at++;
    return (int)(text->at - start);
}

Text with_ascii_digits(Text text, GString *buffer)
{
    const char *c = text.at;
    while (c < text.end && !(*c & 0x80))
        c++;
    if (c == text.end)
        return text;
    for (c = text.at; c < text.end; c = g_utf8_next_char(c)) {
        int digit = g_unichar_digit_value(g_utf8_get_char(c));
        g_string_append_c(buffer, digit < 0 ? *c : '0' + digit);
    }
    return (Text){buffer->str, buffer->str + buffer->len};
}

bool numeral_parse(Text text, Numeral *numeral)
{
    text = text_trimmed(text);
    numeral->negative = take_sign(&text);
    numeral->digits.at = text.at;
    int whole = skip_digits(&text);
    int fraction = text_take(&text, '.') ? skip_digits(&text) : 0;
    numeral->digits.end = text.at;
    numeral->exponent = -fraction;
    if (text_take_word(&text, "e")) {
        bool negative = take_sign(&text);
        int exponent = 0;
        if (!text_take_digits(&text, 9, &exponent))
            return false;
        numeral->exponent += negative ? -exponent : exponent;
    }
    return whole + fraction > 0 && text.at == text.end;
}

Int128 power_of_ten(int exponent)
{
    static const int64_t small[] = {1,      10,      100,      1000,      10000,
                                    100000, 1000000, 10000000, 100000000, 1000000000};
    Int128 power = small[exponent % 9];
    for (; exponent >= 9; exponent -= 9)
        power *= small[9];
    return power;
}

bool numeral_to_decimal(const Numeral *numeral, int precision, int scale, Int128 *unscaled)
{
    const char *at = numeral->digits.at, *end = numeral->digits.end;
    int64_t kept = (end - at) - (memchr(at, '.', end - at) != NULL) + (int64_t)numeral->exponent + scale;
    Int128 value = 0, most = power_of_ten(precision - 1);
    for (int64_t i = 0; i < kept && (at < end || value); i++) {
        at += at < end && *at == '.';
        if (value >= most)
            return false;
        value = value * 10 + (at < end ? *at++ - '0' : 0);
    }
    at += at < end && *at == '.';
    value += kept >= 0 && at < end && *at >= '5';
    *unscaled = numeral->negative ? -value : value;
    return value < most * 10;
}

int decimal_digits(Int128 unscaled)
{
    int digits = 1;
    while (unscaled /= 10)
        digits++;
    return digits;
}

void decimal_print(Int128 unscaled, int scale, GString *out)
{
    if (unscaled < 0)
        g_string_append_c(out, '-');
    gssize start = (gssize)out->len;
    for (int place = 0; unscaled || place <= scale; place++, unscaled /= 10) {
        if (place && place == scale)
            g_string_insert_c(out, start, '.');
        g_string_insert_c(out, start, (char)('0' + ABS((int)(unscaled % 10))));
    }
}

int64_t integer_max(TypeKind kind)
{
    return kind == TYPE_TINYINT    ? INT8_MAX
           : kind == TYPE_SMALLINT ? INT16_MAX
           : kind == TYPE_INT      ? INT32_MAX
                                   : INT64_MAX;
}

bool integer_parse(Text text, int64_t max, int64_t *value)
{
    text = text_trimmed(text);
    bool negative = take_sign(&text);
    uint64_t magnitude = 0;
    for (const char *c = text.at; c < text.end; c++) {
        if (!g_ascii_isdigit(*c) || magnitude > INT64_MAX / 10)
            return false;
        magnitude = magnitude * 10 + (*c - '0');
    }
    *value = (int64_t)(negative ? 0 - magnitude : magnitude);
    return text.at < text.end && magnitude <= (uint64_t)max + negative;
}

static double read_floating(const char *text, bool single, char **end)
{
    static locale_t c_locale;
    if (g_once_init_enter(&c_locale))
        g_once_init_leave(&c_locale, newlocale(LC_ALL_MASK, "C", NULL));
    return single ? strtof_l(text, end, c_locale) : strtod_l(text, end, c_locale);
}

bool floating_parse(Text text, bool single, double *value)
{
    text = text_trimmed(text);
    Text bare = text;
    bool negative = take_sign(&bare);
    if (text_is_word(bare, "inf") || text_is_word(bare, "infinity")) {
        *value = negative ? -INFINITY : INFINITY;
        return true;
    }
    if (text_is_word(text, "nan") || (text_length(bare) == 3 && memcmp(bare.at, "NaN", 3) == 0)) {
        *value = NAN;
        return true;
    }
    if (bare.at == bare.end || (!g_ascii_isdigit(*bare.at) && *bare.at != '.'))
        return false;
    /* Java allows a type suffix, and wants an exponent after hexadecimal digits. */
    text.end -= g_ascii_tolower(text.end[-1]) == 'd' || g_ascii_tolower(text.end[-1]) == 'f';
    g_autofree char *copy = g_strndup(text.at, text_length(text));
    char *end = NULL;
    *value = read_floating(copy, single, &end);
    return end == copy + text_length(text) && (!strpbrk(copy, "xX") || strpbrk(copy, "pP"));
}

typedef struct {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
} Scientific;

/* A finite magnitude as "d.ddde+xx", perhaps with zeros after the digits that matter. */
static Scientific shortest(double magnitude, bool single)
{
    Scientific digits;
    bool subnormal = magnitude < (single ? FLT_MIN : DBL_MIN);
    for (int places = subnormal ? 1 : single ? FLT_DIG - 1 : DBL_DIG - 1;; places++) {
        char format[] = {'%', '.', (char)('0' + places / 10), (char)('0' + places % 10), 'e', 0};
        g_ascii_formatd(digits.text, sizeof digits.text, format, magnitude);
        if (read_floating(digits.text, single, NULL) == magnitude)
            return digits;
    }
}

void floating_print(double value, bool single, GString *out)
{
    if (signbit(value) && !isnan(value))
        g_string_append_c(out, '-');
    if (!isfinite(value) || value == 0) {
        g_string_append(out, isnan(value) ? "NaN" : value == 0 ? "0.0" : "Infinity");
        return;
    }
    Scientific scientific = shortest(fabs(value), single);
    char *digits = scientific.text + 1, *end = strchr(digits, 'e');
    int exponent = (int)g_ascii_strtoll(end + 1, NULL, 10);
    *digits = scientific.text[0];
    while (end[-1] == '0')
        end--;
    bool plain = exponent >= -3 && exponent < 7;
    int count = (int)(end - digits), whole = plain ? exponent + 1 : 1;
    for (int place = MIN(whole - 1, 0); place < MAX(count, whole + 1); place++) {
        if (place == whole)
            g_string_append_c(out, '.');
        g_string_append_c(out, place >= 0 && place < count ? digits[place] : '0');
    }
    if (!plain)
        g_string_append_printf(out, "E%d", exponent);
}

bool floating_round_quickly(double value, int scale, double *whole)
{
    if (scale < 0 || scale > DBL_DIG)
        return false;
    double scaled = value * (double)power_of_ten(scale);
    *whole = round(scaled);
    return fabs(scaled) < 1e12 && fabs(scaled - *whole) < 0.499;
}

double floating_round(double value, bool single, int scale)
{
    if (!isfinite(value))
        return value;
    /* Adding zero turns -0.0 into 0.0. */
    double whole = 0;
    if (!single && floating_round_quickly(value, scale, &whole))
        return whole / (double)power_of_ten(scale) + 0.0;
    Scientific scientific = shortest(fabs(value), false);
    Numeral numeral;
    Int128 unscaled = 0;
    numeral_parse(text_of(scientific.text), &numeral);
    if (scale >= -numeral.exponent || !numeral_to_decimal(&numeral, MAX_DECIMAL_PRECISION, scale, &unscaled))
        return value + 0.0;
    g_snprintf(scientific.text, sizeof scientific.text, "%" G_GINT64_FORMAT "e%" G_GINT64_FORMAT,
               (int64_t)unscaled, -(int64_t)scale);
    return copysign(read_floating(scientific.text, single, NULL), value) + 0.0;
}
