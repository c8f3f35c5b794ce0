#include "engine/files/number.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>

/* A number is whole.fraction times 10^exponent. */
typedef struct {
    bool negative;
    Text whole, fraction;
    int64_t exponent;
} Digits;

static inline bool take_sign(Text *text)
{
    return !text_take(text, '+') && text_take(text, '-');
}

bool number_read_integer(Text text, int64_t largest, int64_t *value)
{
    bool negative = take_sign(&text);
    uint64_t magnitude = 0;
    for (const char *c = text.start; c < text.end; c++) {
        if (!is_digit(*c) || magnitude > INT64_MAX / 10)
            return false;
        magnitude = magnitude * 10 + (*c - '0');
    }
    *value = (int64_t)(negative ? -magnitude : magnitude);
    return text_length(text) > 0 && magnitude <= (uint64_t)largest + negative;
}

static bool split(Text text, Digits *digits)
{
    digits->negative = take_sign(&text);
    digits->whole = text_take_digits(&text);
    digits->fraction = text_take(&text, '.') ? text_take_digits(&text) : (Text){text.start, text.start};
    digits->exponent = 0;
    if (!text_length(digits->whole) && !text_length(digits->fraction))
        return false;
    if (text_take(&text, 'e') || text_take(&text, 'E'))
        return number_read_integer(text, INT32_MAX, &digits->exponent);
    return text.start == text.end;
}

static int64_t digit_count(const Digits *digits)
{
    return (int64_t)(text_length(digits->whole) + text_length(digits->fraction));
}

/* Counts through the whole part and then the fraction; 0 outside them. */
static int digit_at(const Digits *digits, int64_t index)
{
    int64_t whole = (int64_t)text_length(digits->whole);
    if (index < 0 || index >= digit_count(digits))
        return 0;
    return (index < whole ? digits->whole.start[index] : digits->fraction.start[index - whole]) - '0';
}

bool number_read_special(Text text, double *value)
{
    bool is_nan = text_is_word(text, "NaN"), negative = take_sign(&text);
    *value = is_nan ? NAN : negative ? -INFINITY : INFINITY;
    return is_nan || text_is_word(text, "Inf") || text_is_word(text, "Infinity");
}

/* Where the digits and the power of ten are both exact, one division rounds correctly. */
static bool read_short(const Digits *digits, bool is_float, double *value)
{
    static const double powers[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    if (digits->exponent || digit_count(digits) > (is_float ? 7 : 15))
        return false;
    int64_t all = 0;
    for (int64_t i = 0; i < digit_count(digits); i++)
        all = all * 10 + digit_at(digits, i);
    double power = powers[text_length(digits->fraction)];
    double magnitude = is_float ? (float)all / (float)power : (double)all / power;
    *value = digits->negative ? -magnitude : magnitude;
    return true;
}

bool number_read_floating(Text text, bool is_float, double *value)
{
    Digits digits;
    if (!split(text, &digits))
        return number_read_special(text, value);
    if (read_short(&digits, is_float, value))
        return true;
    g_autofree char *string = g_strndup(text.start, text_length(text));
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    *value = is_float ? strtof_l(string, NULL, plain) : strtod_l(string, NULL, plain);
    freelocale(plain);
    return isfinite(*value);
}

bool number_read_decimal(Text text, int precision, int scale, __int128 *value)
{
    Digits digits;
    if (!split(text, &digits))
        return false;
    int64_t kept = (int64_t)text_length(digits.whole) + digits.exponent + scale, first = 0;
    while (first < digit_count(&digits) && digit_at(&digits, first) == 0)
        first++;
    if (first == digit_count(&digits))
        first = kept;
    if (kept - first > precision)
        return false;

    __int128 magnitude = 0, limit = 1;
    for (int64_t i = first; i < kept; i++)
        magnitude = magnitude * 10 + digit_at(&digits, i);
    magnitude += digit_at(&digits, kept) >= 5;
    for (int i = 0; i < precision; i++)
        limit *= 10;
    *value = digits.negative ? -magnitude : magnitude;
    return magnitude < limit;
}
