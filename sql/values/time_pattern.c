#include "sql/values/time_pattern.h"

#include "base/error.h"
#include "sql/values/calendar.h"
#include "sql/values/number.h"

/* A letter `count` times, a bracket of an optional section, or with `letter` 0 the byte `literal`. */
typedef struct {
    char letter, literal;
    int count;
    bool is_fixed_number; /* of just `count` digits */
} Piece;

struct TimePattern {
    GArray *pieces;
};

enum { MOST_OPEN_SECTIONS = 16 };

static const char *const months[] = {"January", "February", "March",     "April",   "May",      "June",
                                     "July",    "August",   "September", "October", "November", "December"};

const char *weekday_name(int64_t days)
{
    static const char *const names[] = {"Thursday", "Friday",  "Saturday", "Sunday",
                                        "Monday",   "Tuesday", "Wednesday"};
    return names[(days % 7 + 7) % 7];
}

static int most_letters(char letter, bool for_parsing)
{
    static const int printed[128] = {
        ['y'] = 6, ['M'] = 4, ['L'] = 4, ['d'] = 2, ['D'] = 3, ['H'] = 2, ['h'] = 2,
        ['K'] = 2, ['k'] = 2, ['m'] = 2, ['s'] = 2, ['S'] = 9, ['a'] = 1, ['X'] = 5,
        ['x'] = 5, ['Z'] = 3, ['E'] = 4, ['Q'] = 4, ['q'] = 2, ['z'] = 3};
    return for_parsing && strchr("EQqz", letter) ? 0 : printed[(int)letter];
}

static void add_piece(TimePattern *pattern, Piece piece)
{
    piece.is_fixed_number =
        (piece.count == 2 && strchr("yMLdHhKkms", piece.letter)) || (piece.count == 3 && piece.letter == 'D');
    g_array_append_val(pattern->pieces, piece);
}

/* After an opening quote. Two quotes stand for one, inside quotes and outside. */
static bool add_quoted(TimePattern *pattern, Text *text)
{
    if (text_take(text, '\'')) {
        add_piece(pattern, (Piece){.literal = '\''});
        return true;
    }
    while (text->at < text->end) {
        char c = *text->at++;
        if (c == '\'' && !text_take(text, '\''))
            return true;
        add_piece(pattern, (Piece){.literal = c});
    }
    return false;
}

TimePattern *time_pattern_new(Text text, bool for_parsing, GError **error)
{
    g_autoptr(TimePattern) pattern = g_new(TimePattern, 1);
    pattern->pieces = g_array_new(TRUE, FALSE, sizeof(Piece));
    int open_sections = 0;
    for (Text rest = text; rest.at < rest.end;) {
        const char *start = rest.at++;
        bool valid = !strchr("{}#", *start);
        if (*start == '\'') {
            valid = add_quoted(pattern, &rest);
        } else if (g_ascii_isalpha(*start)) {
            while (text_take(&rest, *start))
                continue;
            valid = rest.at - start <= most_letters(*start, for_parsing);
            add_piece(pattern, (Piece){*start, .count = (int)(rest.at - start)});
        } else if (*start == '[' || *start == ']') {
            open_sections += *start == '[' ? 1 : -1;
            valid = open_sections >= 0 && open_sections <= MOST_OPEN_SECTIONS;
            add_piece(pattern, (Piece){*start});
        } else {
            add_piece(pattern, (Piece){.literal = *start});
        }
        if (!valid) {
            fail(error, WEIR_ERROR_INVALID,
                 "the pattern '%.*s' holds %.*s, which is not supported for %s times", (int)text_length(text),
                 text.at, (int)(rest.at - start), start, for_parsing ? "reading" : "writing");
            return NULL;
        }
    }
    return g_steal_pointer(&pattern);
}

void time_pattern_free(TimePattern *pattern)
{
    if (pattern)
        g_array_unref(pattern->pieces);
    g_free(pattern);
}

static int64_t new_year(int year)
{
    return civil_to_days(&(Civil){year, 1, 1});
}

static int field_value(char letter, const Civil *civil)
{
    switch (letter) {
    case 'M':
    case 'L':
        return civil->month;
    case 'd':
        return civil->day;
    case 'D':
        return (int)(civil_to_days(civil) - new_year(civil->year)) + 1;
    case 'H':
        return civil->hour;
    case 'h':
        return (civil->hour + 11) % 12 + 1;
    case 'K':
        return civil->hour % 12;
    case 'k':
        return (civil->hour + 23) % 24 + 1;
    case 'm':
        return civil->minute;
    case 's':
        return civil->second;
    default:
        return (civil->month + 2) / 3;
    }
}

static void print_year(int year, int count, GString *out)
{
    if (count != 2 && (year < 0 || (count >= 4 && year >= power_of_ten(count))))
        g_string_append_c(out, year < 0 ? '-' : '+');
    padded_print(count == 2 ? ABS(year) % 100 : ABS(year), count, out);
}

static bool is_month_name(const Piece *piece)
{
    return (piece->letter == 'M' || piece->letter == 'L') && piece->count > 2;
}

static void print_offset(const Piece *piece, int seconds, GString *out)
{
    int count = piece->letter == 'Z' ? 2 : piece->count, size = ABS(seconds);
    int parts[] = {size / 3600, size / 60 % 60, count > 3 ? size % 60 : 0};
    bool is_zero = !parts[0] && !parts[1] && !parts[2];
    if (is_zero && piece->letter == 'X') {
        g_string_append_c(out, 'Z');
        return;
    }
    padded_print(parts[0], 2, g_string_append_c(out, seconds < 0 && !is_zero ? '-' : '+'));
    for (int i = 1; i < 3; i++)
        if (parts[i] || (i == 1 && count > 1))
            padded_print(parts[i], 2, g_string_append(out, count == 3 || count == 5 ? ":" : ""));
}

static void print_piece(const Piece *piece, const Civil *civil, int offset_seconds, GString *out)
{
    size_t start = out->len;
    if (!piece->letter) {
        g_string_append_c(out, piece->literal);
    } else if (piece->letter == 'y') {
        print_year(civil->year, piece->count, out);
    } else if (piece->is_fixed_number && piece->count == 2) {
        int value = field_value(piece->letter, civil);
        memcpy(buffer_extend(out, 2), (char[]){(char)('0' + value / 10), (char)('0' + value % 10)}, 2);
    } else if (piece->letter == 'E' || is_month_name(piece)) {
        const char *name =
            piece->letter == 'E' ? weekday_name(civil_to_days(civil)) : months[civil->month - 1];
        g_string_append_len(out, name, piece->count == 4 ? -1 : 3);
    } else if (piece->letter == 'S') {
        padded_print(civil->microsecond * 1000, 9, out);
        g_string_truncate(out, start + piece->count);
    } else if (piece->letter == 'a') {
        g_string_append(out, civil->hour < 12 ? "AM" : "PM");
    } else if (piece->letter == 'Q' && piece->count == 4) {
        static const char *const ordinals[] = {"1st", "2nd", "3rd", "4th"};
        g_string_append_printf(out, "%s quarter", ordinals[field_value('Q', civil) - 1]);
    } else if (piece->letter == 'Q' && piece->count == 3) {
        padded_print(field_value('Q', civil), 1, g_string_append_c(out, 'Q'));
    } else if (piece->letter == 'z') {
        g_string_append(out, "UTC");
    } else if (strchr("XxZ", piece->letter)) {
        print_offset(piece, offset_seconds, out);
    } else if (piece->count) {
        padded_print(field_value(piece->letter, civil), piece->count, out);
    }
}

bool time_pattern_names_zone(const TimePattern *pattern)
{
    for (guint i = 0; i < pattern->pieces->len; i++)
        if (g_array_index(pattern->pieces, Piece, i).letter == 'z')
            return true;
    return false;
}

void time_pattern_print(const TimePattern *pattern, GTimeZone *zone, int64_t micros, GString *out)
{
    int64_t local = zone_from_utc(zone, micros);
    Civil civil = civil_from_micros(local);
    for (guint i = 0; i < pattern->pieces->len; i++)
        print_piece(&g_array_index(pattern->pieces, Piece, i), &civil,
                    (int)((local - micros) / G_TIME_SPAN_SECOND), out);
}

/* What has been read so far, by letter. The offset, in seconds, is under 'X'. */
typedef struct {
    Text rest;
    uint64_t seen;
    int values['z' - 'A' + 1];
} Reading;

static bool has(const Reading *reading, char letter)
{
    return reading->seen >> (letter - 'A') & 1;
}

static int value_or(const Reading *reading, char letter, int fallback)
{
    return has(reading, letter) ? reading->values[letter - 'A'] : fallback;
}

/* A field may come twice, but not with two values. */
static bool note(Reading *reading, char letter, int value)
{
    bool agrees = value_or(reading, letter, value) == value;
    reading->seen |= UINT64_C(1) << (letter - 'A');
    reading->values[letter - 'A'] = value;
    return agrees;
}

static bool read_number(Reading *reading, const Piece *piece)
{
    int most = piece->count, value = 0;
    bool is_year = piece->letter == 'y';
    bool negative = is_year && piece->count != 2 && text_take(&reading->rest, '-');
    bool is_signed = negative || (is_year && piece->count >= 4 && text_take(&reading->rest, '+'));
    if (!piece->is_fixed_number) {
        /* It leaves their digits to the numbers of fixed width that follow at once. */
        Text digits = reading->rest;
        most = text_take_digits(&digits, 9, &value);
        most += text_take_digits(&digits, 9, &value);
        for (const Piece *next = piece + 1; next->is_fixed_number || next->letter == 'S'; next++)
            most -= next->letter == 'S' ? 0 : next->count;
    }
    int count = text_take_digits(&reading->rest, CLAMP(most, piece->count, 9), &value);
    if (count < piece->count ||
        (is_year && piece->count >= 4 && !negative && is_signed != (count > piece->count)))
        return false;
    value = is_year && piece->count == 2 ? 2000 + value : negative ? -value : value;
    return note(reading, piece->letter == 'L' ? 'M' : piece->letter, value);
}

static bool read_offset(Reading *reading, const Piece *piece)
{
    Text *text = &reading->rest;
    if (piece->letter == 'X' && text_take_word(text, "Z"))
        return note(reading, 'X', 0);
    int count = piece->letter == 'Z' ? 2 : piece->count, parts[3] = {0};
    bool negative = text_take(text, '-'), colons = count == 3 || count == 5;
    if ((!negative && !text_take(text, '+')) || text_take_digits(text, 2, &parts[0]) != 2)
        return false;
    for (int i = 1; i < (count > 3 ? 3 : 2); i++) {
        Text rest = *text;
        int part = 0;
        if ((!colons || text_take(&rest, ':')) && text_take_digits(&rest, 2, &part) == 2 && part < 60) {
            parts[i] = part;
            *text = rest;
        } else if (i == 1 && count > 1) {
            return false;
        }
    }
    int seconds = parts[0] * 3600 + parts[1] * 60 + parts[2];
    return seconds <= 18 * 3600 && note(reading, 'X', negative ? -seconds : seconds);
}

static bool read_piece(Reading *reading, const Piece *piece)
{
    Text *text = &reading->rest;
    if (!piece->letter)
        return text_take(text, piece->literal) || text_take(text, g_ascii_tolower(piece->literal)) ||
               text_take(text, g_ascii_toupper(piece->literal));
    int value = 0;
    if (piece->is_fixed_number && piece->letter != 'y')
        return text_take_digits(text, piece->count, &value) == piece->count &&
               note(reading, piece->letter == 'L' ? 'M' : piece->letter, value);
    if (piece->letter == 'a')
        return text_take_word(text, "AM") ? note(reading, 'a', 0)
                                          : text_take_word(text, "PM") && note(reading, 'a', 12);
    if (strchr("XxZ", piece->letter))
        return read_offset(reading, piece);
    if (piece->letter == 'S') {
        int nanoseconds = 0, digits = text_take_digits(text, piece->count, &nanoseconds);
        for (int place = digits; place < 9; place++)
            nanoseconds *= 10;
        return digits && note(reading, 'S', nanoseconds / 1000);
    }
    if (!is_month_name(piece))
        return read_number(reading, piece);
    for (int month = 0; month < 12; month++) {
        char brief[4];
        g_strlcpy(brief, months[month], sizeof brief);
        if (text_take_word(text, piece->count == 4 ? months[month] : brief))
            return note(reading, 'M', month + 1);
    }
    return false;
}

/* Reads up to the bracket that closes the section, or the end, and leaves `*at` there. */
static bool read_section(const TimePattern *pattern, guint *at, Reading *reading)
{
    bool matches = true;
    for (; *at < pattern->pieces->len; ++*at) {
        const Piece *piece = &g_array_index(pattern->pieces, Piece, *at);
        if (piece->letter == ']')
            break;
        if (piece->letter != '[') {
            matches = matches && read_piece(reading, piece);
            continue;
        }
        Reading attempt = *reading;
        ++*at;
        if (read_section(pattern, at, &attempt))
            *reading = attempt;
    }
    return matches;
}

static bool resolve_hour(const Reading *reading, int *hour)
{
    int on_clock = value_or(reading, 'h', 12), from_one = value_or(reading, 'k', 24),
        from_zero = value_or(reading, 'K', 0);
    if (on_clock < 1 || on_clock > 12 || from_one < 1 || from_one > 24 || from_zero > 11)
        return false;
    int of_half = has(reading, 'h') ? on_clock % 12 : from_zero;
    if (!has(reading, 'H') && !has(reading, 'k')) {
        *hour = of_half + value_or(reading, 'a', 0);
        return true;
    }
    *hour = value_or(reading, 'H', from_one % 24);
    return value_or(reading, 'a', *hour / 12 * 12) == *hour / 12 * 12 &&
           (of_half == *hour % 12 || (!has(reading, 'h') && !has(reading, 'K')));
}

static bool parse(const TimePattern *pattern, GTimeZone *zone, Text text, bool ignore_offset, int64_t *micros)
{
    Reading reading = {text};
    if (!read_section(pattern, &(guint){0}, &reading) || reading.rest.at != text.end)
        return false;
    int year = value_or(&reading, 'y', 1970);
    Civil day = has(&reading, 'D') ? civil_from_days(new_year(year) + value_or(&reading, 'D', 1) - 1)
                                   : (Civil){year, 1, 1};
    Civil civil = {year,
                   value_or(&reading, 'M', day.month),
                   value_or(&reading, 'd', day.day),
                   0,
                   value_or(&reading, 'm', 0),
                   value_or(&reading, 's', 0),
                   value_or(&reading, 'S', 0)};
    if (has(&reading, 'D') && (day.year != year || day.month != civil.month || day.day != civil.day))
        return false;
    if (!resolve_hour(&reading, &civil.hour) || !civil_to_micros(&civil, micros))
        return false;
    *micros = has(&reading, 'X') && !ignore_offset ? *micros - value_or(&reading, 'X', 0) * G_TIME_SPAN_SECOND
                                                   : zone_to_utc(zone, *micros);
    return true;
}

bool time_pattern_parse(const TimePattern *pattern, GTimeZone *zone, Text text, int64_t *micros)
{
    return parse(pattern, zone, text, false, micros);
}

bool time_pattern_parse_local(const TimePattern *pattern, Text text, int64_t *micros)
{
    return parse(pattern, NULL, text, true, micros);
}
