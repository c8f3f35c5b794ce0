#include "sql/values/number.h"

#include <float.h>
#include <locale.h>
#include <math.h>
#include <pthread.h>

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
    if (text_is_ascii(text))
        return text;
    for (const char *c = text.at; c < text.end; c = g_utf8_next_char(c)) {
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

#define THREE(power) (power), (power)*10, (power)*100
#define NINE(power) THREE(power), THREE((power)*1000), THREE((power)*1000000)
#define E9 ((Int128)1000000000)
#define E18 (E9 * E9)
const Int128 powers_of_ten[] = {NINE((Int128)1), NINE(E9), NINE(E18), NINE(E18 *E9), THREE(E18 *E18)};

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

static locale_t c_locale;

static void make_c_locale(void)
{
    c_locale = newlocale(LC_ALL_MASK, "C", NULL);
}

static double read_floating(const char *text, bool single, char **end)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_c_locale);
    return single ? strtof_l(text, end, c_locale) : strtod_l(text, end, c_locale);
}

/* With few digits and no exponent, both numbers are exact, so one division rounds correctly. */
static bool parse_short_double(Text text, double *value)
{
    int64_t digits = 0;
    const char *point = NULL;
    if (text_length(text) > DBL_DIG)
        return false;
    for (const char *c = text.at; c < text.end; c++)
        if (*c >= '0' && *c <= '9')
            digits = digits * 10 + (*c - '0');
        else if (*c == '.' && !point)
            point = c;
        else
            return false;
    *value = (double)digits / (double)(int64_t)power_of_ten(point ? (int)(text.end - point) - 1 : 0);
    return text_length(text) > (point != NULL);
}

bool floating_parse(Text text, bool single, double *value)
{
    text = text_trimmed(text);
    Text bare = text;
    bool negative = take_sign(&bare);
    if (!single && parse_short_double(bare, value)) {
        *value = negative ? -*value : *value;
        return true;
    }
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

/* The same as `shortest`, in exact integers, for the usual magnitudes. False where it cannot tell. */
static bool shortest_quickly(double magnitude, bool single, Scientific *scientific)
{
    if (magnitude < 1e-4 || magnitude >= (single ? 1e6 : 1e15))
        return false;
    int bits = single ? FLT_MANT_DIG : DBL_MANT_DIG, power = 0, exponent = -4;
    Int128 mantissa = (int64_t)(frexp(magnitude, &power) * (double)(INT64_C(1) << bits));
    int shift = bits - power;
    while (exponent < 0 ? mantissa * power_of_ten(-exponent - 1) >> shift
                        : magnitude >= (double)(int64_t)power_of_ten(exponent + 1))
        exponent++;
    for (int count = single ? FLT_DIG : DBL_DIG; count <= DBL_DECIMAL_DIG; count++) {
        Int128 unit = power_of_ten(count - 1 - exponent), exact = mantissa * unit,
               half = (Int128)1 << (shift - 1);
        Int128 digits = (exact + half) >> shift, error = ABS(exact - (digits << shift));
        /* Below a power of two, the neighbour is nearer. */
        if (error == half || digits == power_of_ten(count) || (error && mantissa == INT64_C(1) << (bits - 1)))
            return false;
        if (2 * error >= unit)
            continue;
        char *text = scientific->text, *at = text + count;
        memcpy(at + 1,
               (char[]){'e', exponent < 0 ? '-' : '+', (char)('0' + ABS(exponent) / 10),
                        (char)('0' + ABS(exponent) % 10), 0},
               5);
        for (uint64_t rest = (uint64_t)digits; at > text; rest /= 10)
            *at-- = (char)('0' + rest % 10);
        text[0] = text[1];
        text[1] = '.';
        return true;
    }
    return false;
}

/* A finite magnitude as "d.ddde+xx", perhaps with zeros after the digits that matter. */
static Scientific shortest(double magnitude, bool single)
{
    Scientific digits;
    if (shortest_quickly(magnitude, single, &digits))
        return digits;
    bool subnormal = magnitude < (single ? FLT_MIN : DBL_MIN);
    for (int places = subnormal ? 1 : single ? FLT_DIG - 1 : DBL_DIG - 1;; places++) {
        char format[] = {'%', '.', (char)('0' + places / 10), (char)('0' + places % 10), 'e', 0};
        g_ascii_formatd(digits.text, sizeof digits.text, format, magnitude);
        double nearest = read_floating(digits.text, single, NULL);
        if (nearest == magnitude)
            return digits;
        /* Above a power of two the neighbour is farther off, so digits that are not the nearest may do. */
        char *last = digits.text + places + 1;
        if (nearest < magnitude && frexp(magnitude, &(int){0}) == 0.5 && (*last)++ < '9' &&
            read_floating(digits.text, single, NULL) == magnitude)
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
    int exponent = 0;
    text_take_digits(&(Text){end + 2, scientific.text + sizeof scientific.text}, 3, &exponent);
    exponent = end[1] == '-' ? -exponent : exponent;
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

double floating_round(double value, bool single, int scale)
{
    if (!isfinite(value))
        return value;
    /* Adding zero turns -0.0 into 0.0. */
    double whole = 0;
    if (!single && floating_round_quickly(value, scale, &whole))
        return whole / (double)(int64_t)power_of_ten(scale) + 0.0;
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
