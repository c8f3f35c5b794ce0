/* Numbers laid out as text. Most take the text that a cast gives, whose digits are those that Java works on.
 */
#include "engine/functions/scalar.h"
#include "sql/values/number_pattern.h"

#include <math.h>

/* The letters by which forms name them. */
typedef enum { HALF_UP = 'u', HALF_EVEN = 'e', CEILING = 'c', FLOOR = 'f' } Rounding;

static bool rounds_away(const GString *digits, size_t kept, bool negative, Rounding rounding)
{
    const char *dropped = digits->str + kept;
    if (rounding == CEILING || rounding == FLOOR)
        return dropped[strspn(dropped, "0")] && negative == (rounding == FLOOR);
    bool is_tie = *dropped == '5' && !dropped[1 + strspn(dropped + 1, "0")];
    return is_tie && rounding == HALF_EVEN ? dropped[-1] % 2 : *dropped >= '5';
}

static void insert_repeated(GString *text, gssize at, char c, int64_t count)
{
    g_autofree char *run = g_strnfill(MAX(count, 0), c);
    g_string_insert(text, at, run);
}

/* Writes the magnitude with `places` digits after the point, or with zeros for the last -`places` before it.
 */
static void print_rounded(const Numeral *numeral, int places, Rounding rounding, GString *out)
{
    for (const char *c = numeral->digits.at; c < numeral->digits.end; c++)
        if (*c != '.')
            g_string_append_c(out, *c);
    int excess = -numeral->exponent - places, fraction = MAX(places, 0);
    insert_repeated(out, -1, '0', -excess);
    insert_repeated(out, 0, '0', 1 + fraction + MAX(excess, 0));
    size_t kept = out->len - MAX(excess, 0);
    bool carries = rounds_away(out, kept, numeral->negative, rounding);
    for (char *digit = g_string_truncate(out, kept)->str + kept - 1; carries; digit--) {
        carries = *digit == '9';
        *digit = (char)(carries ? '0' : *digit + 1);
    }
    insert_repeated(out, -1, '0', -places);
    g_string_erase(out, 0, (gssize)MIN(strspn(out->str, "0"), out->len - fraction - 1));
    if (fraction)
        g_string_insert_c(out, (gssize)out->len - fraction, '.');
}

static void group_thousands(GString *number)
{
    for (gssize at = (gssize)strcspn(number->str, ".") - 3; at > 0; at -= 3)
        g_string_insert_c(number, at, ',');
}

/* A number, the places to keep, and a Rounding. */
static void round_text(Call *call)
{
    Numeral numeral;
    if (!numeral_parse(call_text(call, 0), &numeral)) {
        return_text(call, call_text(call, 0));
        return;
    }
    print_rounded(&numeral, ARGUMENT(call, 1, int32_t), *call_text(call, 2).at, call->text);
    if (numeral.negative && call->text->str[strspn(call->text->str, "0.")])
        g_string_prepend_c(call->text, '-');
    return_buffer(call);
}

/* A number, the places to show, and whether it is a DOUBLE, whose binary value settles what looks like a tie.
 */
static void format_number(Call *call)
{
    enum { MOST_PLACES = 340 };
    Text text = call_text(call, 0);
    int places = ARGUMENT(call, 1, int32_t);
    Numeral numeral;
    double value = 0;
    if (places < 0) {
        return_null(call);
        return;
    }
    if (places > MOST_PLACES) {
        call_fail(call, "format_number shows at most %d places", MOST_PLACES);
        return;
    }
    if (!numeral_parse(text, &numeral)) {
        return_text(call, *text.at == 'N' ? text : text_of(*text.at == '-' ? "-∞" : "∞"));
        return;
    }
    if (ARGUMENT(call, 2, bool) && -numeral.exponent == places + 1 && numeral.digits.end[-1] == '5' &&
        floating_parse(text, false, &value))
        g_string_printf(call->text, "%.*f", places, fabs(value));
    else
        print_rounded(&numeral, places, HALF_EVEN, call->text);
    group_thousands(call->text);
    if (numeral.negative)
        g_string_prepend_c(call->text, '-');
    return_buffer(call);
}

static bool has_flag(const Call *call, char flag)
{
    return memchr(call_text(call, 1).at, flag, text_length(call_text(call, 1)));
}

static void print_number_field(Call *call, int width, int precision)
{
    Text text = call_text(call, 0);
    Numeral numeral;
    const char *sign = text_take(&text, '-') ? "-"
                       : *text.at == 'N'     ? ""
                       : has_flag(call, '+') ? "+"
                       : has_flag(call, ' ') ? " "
                                             : "";
    bool is_finite = has_flag(call, 'x') || numeral_parse(text, &numeral);
    if (is_finite && has_flag(call, 'f'))
        print_rounded(&numeral, precision < 0 ? 6 : precision, HALF_UP, call->text);
    else
        call_append(call, text);
    if (is_finite && has_flag(call, ','))
        group_thousands(call->text);
    if (is_finite && has_flag(call, '0'))
        insert_repeated(call->text, 0, '0', width - (int64_t)(call->text->len + strlen(sign)));
    g_string_prepend(call->text, sign);
}

/* One field of format_string: a value's text, the flags with the conversion's letter, the width and the
 * precision, which is negative if there is none. Java counts in units of UTF-16. */
static void format_field(Call *call)
{
    int width = ARGUMENT(call, 2, int32_t), precision = ARGUMENT(call, 3, int32_t), units = 0;
    if (!call_is_null(call, 0) && !has_flag(call, 's')) {
        print_number_field(call, width, precision);
        units = (int)call->text->len;
    } else {
        for (Text text = call_is_null(call, 0) ? text_of("null") : call_text(call, 0);
             text.at < text.end && units != precision; text.at = g_utf8_next_char(text.at)) {
            bool is_pair = (guchar)*text.at >= 0xF0, is_cut = is_pair && units + 1 == precision;
            call_append(call, is_cut ? text_of("?") : (Text){text.at, g_utf8_next_char(text.at)});
            units += 1 + (is_pair && !is_cut);
        }
    }
    insert_repeated(call->text, has_flag(call, '-') ? -1 : 0, ' ', width - units);
    return_buffer(call);
}

static void *make_pattern(Text text, GError **error)
{
    return number_pattern_new(text, error);
}

static void print_by_pattern(Call *call)
{
    const NumberPattern *pattern = call_cached(call, 1, make_pattern, g_free);
    if (pattern)
        number_pattern_print(pattern, call_decimal(call, 0), call->inputs[0].scale, call->text);
    return_buffer(call);
}

static void parse_by_pattern(Call *call)
{
    const NumberPattern *pattern = call_cached(call, 1, make_pattern, g_free);
    Int128 unscaled = 0;
    if (pattern &&
        number_pattern_parse(pattern, with_ascii_digits(call_text(call, 0), call->text), &unscaled))
        return_decimal(call, unscaled);
    else
        call_refuse(call, 2, "%s does not fit the number pattern; try_to_number gives NULL instead",
                    call_excerpt(call, call_text(call, 0)));
}

const Scalar format_scalars[] = {
    {"weir_round_text", "sis>s", round_text},
    {"weir_format_number", "sib>s", format_number},
    {"weir_format_field", "ssii>s", format_field, .sees_nulls = true},
    {"weir_number_print", "ns>s", print_by_pattern},
    {"weir_number_parse", "ssb>n", parse_by_pattern},
    {NULL},
};
