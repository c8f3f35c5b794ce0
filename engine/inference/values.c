#include "engine/inference/values.h"

#include <float.h>
#include <math.h>

enum { PRINTED_BYTES = MAX_NUMBER_BYTES + 16 };

/* A number's digits from the first to the last that is not 0, and the power of ten of the first. */
typedef struct {
    char digits[MAX_NUMBER_BYTES];
    int count, exponent;
    int scale; /* as it is written, zeros included */
} Digits;

static bool is_above(Text digits, const char *limit)
{
    size_t length = text_length(digits);
    return length != strlen(limit) ? length > strlen(limit) : memcmp(digits.at, limit, length) > 0;
}

static Facts facts_of_integer(Text digits, bool is_negative)
{
    int count = (int)text_length(digits);
    if (count <= DBL_DIG)
        return (Facts){SEEN_INTEGER, count};
    if (count > MAX_DECIMAL_PRECISION)
        return (Facts){SEEN_CODE};
    bool is_huge = is_above(digits, is_negative ? "9223372036854775808" : "9223372036854775807");
    bool is_inexact = is_above(digits, "9007199254740992");
    return (Facts){SEEN_INTEGER | (is_huge ? SEEN_HUGE : 0) | (is_inexact ? SEEN_INEXACT : 0), count};
}

static void read_digits(Text text, Digits *number)
{
    Text whole = text_take_all_digits(&text);
    Text fraction = text_take(&text, '.') ? text_take_all_digits(&text) : (Text){whole.end, whole.end};
    int power = 0;
    if (text_take_word(&text, "e")) {
        bool is_negative = !text_take(&text, '+') && text_take(&text, '-');
        text_take_digits(&text, 6, &power);
        power = is_negative ? -power : power;
    }
    number->scale = MAX((int)text_length(fraction) - power, 0);
    number->exponent = (int)text_length(whole) - 1 + power;
    int length = number->count = 0;
    for (const char *c = whole.at; c < fraction.end; c++) {
        if (*c == '0' && !length)
            number->exponent--;
        else if (*c != '.')
            number->digits[length++] = *c;
        if (*c > '0')
            number->count = length;
    }
}

/* True for nearly all of the long numbers that are the shortest spelling of a DOUBLE, and for no others. */
static bool is_shortest_double(const Digits *number)
{
    enum { MOST_DIGITS = 17, MOST_EXACT_POWER = 27 };
    int decimals = number->count - 1 - number->exponent;
    if (LDBL_MANT_DIG < 64 || number->count > MOST_DIGITS || decimals < 0 || decimals > MOST_EXACT_POWER)
        return false;
    int64_t digits = 0, fives = 1;
    for (int i = 0; i < number->count; i++)
        digits = digits * 10 + (number->digits[i] - '0');
    for (int i = 0; i < decimals; i++)
        fives *= 5;
    /* The twos of a power of ten change only the exponent. The margins cover this arithmetic's own errors. */
    double nearest = (double)((long double)digits / (long double)fives);
    long double back = nearest * (long double)fives;
    long double reach = (nextafter(nearest, INFINITY) - nearest) / 2 * (long double)fives + 0.05L;
    long double shorter = (long double)(digits - digits % 10);
    return fabsl(back - (long double)digits) < 0.49L && back - shorter > reach && shorter + 10 - back > reach;
}

static const char *print_double(double value, int digits, char printed[PRINTED_BYTES])
{
    char format[16];
    g_snprintf(format, sizeof format, "%%.%de", digits - 1);
    return g_ascii_formatd(printed, PRINTED_BYTES, format, value);
}

/* What the nearest DOUBLE does to the digits: 0 if it prints as just those. */
static guint loss_as_double(Text text, const Digits *number)
{
    if (number->count == 0 || (number->count <= DBL_DIG && abs(number->exponent) < DBL_MAX_10_EXP - 1) ||
        is_shortest_double(number))
        return 0;
    char printed[PRINTED_BYTES];
    *(char *)mempcpy(printed, text.at, text_length(text)) = '\0';
    double value = g_ascii_strtod(printed, NULL);
    bool has_exponent = strpbrk(printed, "eE");
    Digits again;
    read_digits(text_of(print_double(value, number->count, printed)), &again);
    if (!isfinite(value) || again.count != number->count ||
        memcmp(again.digits, number->digits, number->count) != 0)
        return SEEN_INEXACT;
    return !has_exponent && g_ascii_strtod(print_double(value, number->count - 1, printed), NULL) == value
               ? SEEN_PADDED
               : 0;
}

Facts facts_of_number(Text text)
{
    bool is_negative = text_take(&text, '-');
    Text rest = text;
    Text whole = text_take_all_digits(&rest);
    if (!text_length(rest))
        return facts_of_integer(whole, is_negative);
    if (!text_length(whole) && *rest.at != '.')
        return (Facts){SEEN_SPECIAL};
    /* Most fractions are short enough for a DOUBLE to give every digit back. */
    if (text_length(text) <= DBL_DIG && text_length(whole) && *whole.at != '0' && text_take(&rest, '.')) {
        int scale = (int)text_length(text_take_all_digits(&rest));
        if (!text_length(rest))
            return (Facts){SEEN_FRACTION, (int)text_length(whole), scale};
    }
    if (text_length(text) >= MAX_NUMBER_BYTES)
        return (Facts){SEEN_TEXT};
    Digits number;
    read_digits(text, &number);
    Facts facts = {SEEN_FRACTION, number.count ? MAX(number.exponent + 1, 0) : 0, number.scale};
    facts.seen |= loss_as_double(text, &number);
    if (!(facts.seen & SEEN_INEXACT))
        return facts;
    return facts.whole_digits + facts.scale <= MAX_DECIMAL_PRECISION ? facts : (Facts){SEEN_TEXT};
}

Seen seen_in_moment(Spelling *spelling, Text text)
{
    int64_t value = 0;
    bool has_time = memchr(text.at, ':', text_length(text));
    if ((has_time || spelling->timestamp_pattern) &&
        spelling_read_moment(spelling, TYPE_TIMESTAMP, text, &value))
        return SEEN_TIMESTAMP;
    return !has_time && spelling_read_moment(spelling, TYPE_DATE, text, &value) ? SEEN_DATE : SEEN_TEXT;
}

/* Part numbers and hexadecimal ids look like 12E3, which no program writes for a number; and telephone
 * numbers like +49 301 234. */
static bool only_looks_like_number(Text text)
{
    if (text_take(&text, '+'))
        return !memchr(text.at, '.', text_length(text)) && !memchr(text.at, ',', text_length(text));
    text_take_all_digits(&text);
    return text_take_word(&text, "e") && text_length(text) && is_digit(*text.at);
}

static Facts facts_of_spelt_number(Spelling *spelling, Text text)
{
    Text rest = text;
    text_take(&rest, '-');
    Text digits = text_take_all_digits(&rest);
    if (text_length(digits) && !text_length(rest))
        return *digits.at == '0' && text_length(digits) > 1 ? (Facts){SEEN_CODE} : facts_of_number(text);
    bool has_point = text_length(digits) && text_take(&rest, '.') && text_length(text_take_all_digits(&rest));
    bool is_plain = has_point && !text_length(rest) && !spelling_may_group(spelling, text);
    if (text_length(digits) > 1 && *digits.at == '0')
        return (Facts){SEEN_TEXT};
    if (is_plain || (!only_looks_like_number(text) && spelling_plain_number(spelling, &text)))
        return facts_of_number(text);
    return (Facts){SEEN_TEXT};
}

Facts facts_of_text(Spelling *spelling, Text text, bool tries_moments)
{
    text = text_trim(text);
    if (!text_length(text))
        return (Facts){0};
    if (g_ascii_isalpha(*text.at) && (text_is_word(text, "true") || text_is_word(text, "false")))
        return (Facts){SEEN_BOOLEAN};
    /* A stated format such as yyyyMMdd may look like a number. */
    bool has_pattern = spelling->date_pattern || spelling->timestamp_pattern;
    Seen moment = has_pattern && tries_moments ? seen_in_moment(spelling, text) : SEEN_TEXT;
    if (moment != SEEN_TEXT)
        return (Facts){moment};
    Facts facts = facts_of_spelt_number(spelling, text);
    return facts.seen == SEEN_TEXT && tries_moments && !has_pattern ? (Facts){seen_in_moment(spelling, text)}
                                                                    : facts;
}
