#include "sql/values/number_pattern.h"

#include "base/error.h"

static bool is_well_formed(const char *letters)
{
    return g_regex_match_simple("^(?!.*[SM].*[SM])[SM]?\\$?([09]+(,[09]+)*)?(\\.9*)?[SM]?$", letters, 0, 0);
}

NumberPattern *number_pattern_new(Text text, GError **error)
{
    g_autofree NumberPattern *pattern = g_new0(NumberPattern, 1);
    bool after_point = false;
    Text rest = text;
    for (size_t i = 0; rest.at < rest.end && i + 1 < sizeof pattern->letters; i++) {
        char letter = text_take_word(&rest, "MI") ? 'M' : g_ascii_toupper(*rest.at++);
        letter = letter == 'G' ? ',' : letter == 'D' ? '.' : letter;
        if (!letter || (letter == 'M' && g_ascii_toupper(rest.at[-1]) == 'M'))
            letter = '?';
        after_point |= letter == '.';
        if (letter == '0' || letter == '9') {
            letter = after_point                                     ? '9'
                     : i && g_ascii_isdigit(pattern->letters[i - 1]) ? pattern->letters[i - 1]
                                                                     : letter;
            pattern->precision++;
            pattern->scale += after_point;
        }
        pattern->letters[i] = letter;
    }
    if (rest.at == rest.end && pattern->precision && pattern->precision <= MAX_DECIMAL_PRECISION &&
        is_well_formed(pattern->letters))
        return g_steal_pointer(&pattern);
    fail(error, WEIR_ERROR_INVALID,
         "the number pattern '%.*s' is not supported; write up to 38 digits as in '$9,990.00', with S or MI "
         "at one end",
         (int)text_length(text), text.at);
    return NULL;
}

/* One character for each digit of the pattern: a space for a zero in front, and all "#" if they do not fit.
 */
static void spread_digits(const NumberPattern *pattern, Int128 magnitude, int scale, char *digits)
{
    for (; scale > pattern->scale && magnitude % 10 == 0; scale--)
        magnitude /= 10;
    for (int place = 0; place < pattern->precision; place++) {
        bool is_padding = place < pattern->scale - scale;
        digits[pattern->precision - 1 - place] =
            (char)(is_padding                            ? '0'
                   : magnitude || place < pattern->scale ? '0' + magnitude % 10
                                                         : ' ');
        magnitude /= is_padding ? 1 : 10;
    }
    if (magnitude || scale > pattern->scale)
        memset(digits, '#', pattern->precision);
}

/* A sign moves along to stay next to the digits. */
static void append_space(GString *out)
{
    bool after_sign = out->len && strchr("+-", out->str[out->len - 1]);
    g_string_insert_c(out, (gssize)out->len - after_sign, ' ');
}

static void drop_last_point(GString *out)
{
    if (out->len && out->str[out->len - 1] == '.')
        out->str[out->len - 1] = ' ';
}

static void append_sign(GString *out, char sign)
{
    drop_last_point(out);
    size_t at = out->len;
    while (at && out->str[at - 1] == ' ')
        at--;
    g_string_insert_c(out, (gssize)at, sign);
}

void number_pattern_print(const NumberPattern *pattern, Int128 unscaled, int scale, GString *out)
{
    char digits[MAX_DECIMAL_PRECISION] = {0};
    spread_digits(pattern, ABS(unscaled), scale, digits);
    const char *digit = digits;
    for (const char *letter = pattern->letters; *letter; letter++) {
        char *last = out->str + out->len - (out->len > 0), c = g_ascii_isdigit(*letter) ? *digit++ : *letter;
        if (c == '.' && *last == ' ')
            *last = '0';
        if (c == 'S' || (c == 'M' && unscaled < 0))
            append_sign(out, unscaled < 0 ? '-' : '+');
        else if (c == ' ' && *letter == '0')
            g_string_append_c(out, '0');
        else if (c == ' ' || c == 'M' || (c == ',' && !g_ascii_isdigit(*last)))
            append_space(out);
        else
            g_string_append_c(out, c);
    }
    drop_last_point(out);
}

/* How many digits the last group of `text` has. Moves its end to before that group's comma, or to NULL. */
static int take_last_group(Text *text)
{
    int digits = 0;
    while (text->end && text->end > text->at && text->end[-1] != ',')
        digits += g_ascii_isdigit(*--text->end);
    text->end = text->end && text->end > text->at ? text->end - 1 : NULL;
    return digits;
}

/* Reads digits and commas, which must match those of `wanted` group by group from the right. */
static bool read_groups(Text *text, Text wanted, Int128 *value, int *count)
{
    Text given = *text;
    for (; text->at < text->end &&
           (g_ascii_isdigit(*text->at) || g_ascii_isspace(*text->at) || *text->at == ',');
         text->at++)
        if (g_ascii_isdigit(*text->at) && ++*count <= MAX_DECIMAL_PRECISION)
            *value = *value * 10 + (*text->at - '0');
    given.end = text->at;
    while (wanted.end) {
        bool exact = wanted.end[-1] == '0';
        int room = take_last_group(&wanted), digits = take_last_group(&given);
        if (digits > room || (exact && digits < room))
            return false;
    }
    return !given.end;
}

bool number_pattern_parse(const NumberPattern *pattern, Text text, Int128 *unscaled)
{
    bool negative = false, in_fraction = false;
    int count = 0, whole_count = 0;
    *unscaled = 0;
    for (const char *letter = pattern->letters; *letter;) {
        Text run = {letter, letter + MAX(strspn(letter, "09,"), 1)};
        letter = run.end;
        if (g_ascii_isdigit(*run.at) && !read_groups(&text, run, unscaled, &count))
            return false;
        if (*run.at == '$' && !text_take(&text, '$'))
            return false;
        in_fraction |= *run.at == '.' && text_take(&text, '.');
        if (g_ascii_isalpha(*run.at) && !(negative = text_take(&text, '-')) && *run.at == 'S')
            text_take(&text, '+');
        whole_count = in_fraction ? whole_count : count;
    }
    *unscaled *= (negative ? -1 : 1) * power_of_ten(pattern->scale - (count - whole_count));
    return count && text.at == text.end;
}
