#include "engine/files/moment.h"

#include "sql/values/calendar.h"

enum { MAX_ZONE_MINUTES = 18 * 60, FRACTION_DIGITS = 6 };

static inline bool take_number(Text *text, int fewest_digits, int most_digits, int largest, int *value)
{
    return text_take_digits(text, most_digits, value) >= fewest_digits && *value <= largest;
}

static inline bool settle_date(const Civil *date, int32_t *days)
{
    if (!date->year || !date->month || date->month > 12 || !date->day)
        return false;
    *days = (int32_t)civil_to_days(date);
    return date->day <= days_in_month(date->year, date->month);
}

static inline bool is_date_mark(const Text *text)
{
    return text->at < text->end && (*text->at == '-' || *text->at == '/' || *text->at == '.');
}

static bool take_year_first(Text *text, Civil *date)
{
    if (!take_number(text, 4, 4, 9999, &date->year) || !is_date_mark(text))
        return false;
    char mark = *text->at++;
    return take_number(text, 1, 2, 12, &date->month) && text_take(text, mark) &&
           take_number(text, 1, 2, 31, &date->day);
}

static bool take_year_last(Text *text, DateOrder order, Civil *date)
{
    bool is_day_first = order == ORDER_DAY_FIRST;
    if (order == ORDER_UNKNOWN || !take_number(text, 1, 2, 31, is_day_first ? &date->day : &date->month) ||
        !is_date_mark(text))
        return false;
    char mark = *text->at++;
    return (is_day_first || mark != '.') &&
           take_number(text, 1, 2, 31, is_day_first ? &date->month : &date->day) && text_take(text, mark) &&
           take_number(text, 4, 4, 9999, &date->year);
}

static bool take_month_name(Text *text, int *month)
{
    static const char *const names[] = {"january",   "february", "march",    "april",
                                        "may",       "june",     "july",     "august",
                                        "september", "october",  "november", "december"};
    Text word = {text->at, text->at};
    while (word.end < text->end && g_ascii_isalpha(*word.end))
        word.end++;
    for (*month = 12; *month && text_length(word) >= 3; --*month) {
        if ((*word.at | ' ') == *names[*month - 1] &&
            g_ascii_strncasecmp(word.at, names[*month - 1], text_length(word)) == 0) {
            text->at = word.end;
            return true;
        }
    }
    return false;
}

static bool take_gap(Text *text)
{
    if (!text_take(text, ','))
        text_take(text, '.');
    return text_take(text, ' ') || text_take(text, '-') || text_take(text, '/');
}

static bool take_named_month(Text *text, Civil *date)
{
    bool has_both = take_month_name(text, &date->month)
                        ? take_gap(text) && take_number(text, 1, 2, 31, &date->day)
                        : take_number(text, 1, 2, 31, &date->day) && take_gap(text) &&
                              take_month_name(text, &date->month);
    return has_both && take_gap(text) && take_number(text, 4, 4, 9999, &date->year);
}

static bool take_date(Text *text, DateOrder order, int32_t *days)
{
    Civil date = {0};
    Text start = *text;
    if (take_year_first(text, &date))
        return settle_date(&date, days);
    *text = start;
    if (take_year_last(text, order, &date))
        return settle_date(&date, days);
    *text = start;
    return take_named_month(text, &date) && settle_date(&date, days);
}

/* Applies an AM or PM, if one follows. */
static bool take_half_of_day(Text *text, int *hour)
{
    Text rest = *text;
    if (text_length(rest) < 2)
        return true;
    if (!text_take(&rest, ' '))
        text_take_word(&rest, "\u202F");
    bool is_late = text_take_word(&rest, "PM");
    if (!is_late && !text_take_word(&rest, "AM"))
        return true;
    *text = rest;
    bool is_valid = *hour >= 1 && *hour <= 12;
    *hour = *hour % 12 + (is_late ? 12 : 0);
    return is_valid;
}

static bool take_fraction(Text *text, int64_t *us)
{
    Text digits = text_take_all_digits(text);
    for (size_t i = 0; i < FRACTION_DIGITS; i++)
        *us = *us * 10 + (i < text_length(digits) ? digits.at[i] - '0' : 0);
    return text_length(digits) > 0;
}

static bool take_time(Text *text, int64_t *time_us)
{
    int hour = 0, minute = 0, second = 0;
    int64_t us = 0;
    if (!take_number(text, 1, 2, 23, &hour) || !text_take(text, ':') || !take_number(text, 1, 2, 59, &minute))
        return false;
    if (text_take(text, ':') &&
        (!take_number(text, 1, 2, 59, &second) ||
         ((text_take(text, '.') || text_take(text, ',')) && !take_fraction(text, &us))))
        return false;
    if (!take_half_of_day(text, &hour))
        return false;
    *time_us = (int64_t)((hour * 60 + minute) * 60 + second) * G_USEC_PER_SEC + us;
    return true;
}

static bool read_offset(Text text, int64_t *zone_us)
{
    bool behind = text_take(&text, '-');
    int hours = 0, minutes = 0;
    if ((!behind && !text_take(&text, '+')) || !take_number(&text, 1, 2, 18, &hours))
        return false;
    if ((text_take(&text, ':') || text_length(text)) && !take_number(&text, 2, 2, 59, &minutes))
        return false;
    minutes += hours * 60;
    *zone_us = (int64_t)(behind ? -minutes : minutes) * 60 * G_USEC_PER_SEC;
    return !text_length(text) && minutes <= MAX_ZONE_MINUTES;
}

static bool read_zone(Text text, int64_t *zone_us)
{
    if (text_is(text, "Z"))
        return true;
    text_take(&text, ' ');
    Text name = {text.at, text.at + MIN(text_length(text), 3)};
    if (!text_is(name, "UTC") && !text_is(name, "GMT"))
        return read_offset(text, zone_us);
    return name.end == text.end || read_offset((Text){name.end, text.end}, zone_us);
}

/* Two digits, or else a number too large for any field. */
static inline int pair_at(const char *at)
{
    return is_digit(at[0]) && is_digit(at[1]) ? (at[0] - '0') * 10 + at[1] - '0' : 100;
}

/* The commonest spelling, 2026-01-31T23:59:00 with or without Z, in one step. */
static inline bool read_usual(const char *at, size_t length, Moment *moment)
{
    enum { LENGTH = sizeof "2026-01-31T23:59:00" - 1 };
    if ((length != LENGTH && (length != LENGTH + 1 || at[LENGTH] != 'Z')) || at[4] != '-' || at[7] != '-' ||
        (at[10] != 'T' && at[10] != ' ') || at[13] != ':' || at[16] != ':')
        return false;
    int century = pair_at(at), year = pair_at(at + 2), hour = pair_at(at + 11), minute = pair_at(at + 14),
        second = pair_at(at + 17);
    moment->time_us = (int64_t)((hour * 60 + minute) * 60 + second) * G_USEC_PER_SEC;
    moment->has_zone = length > LENGTH;
    return century < 100 && year < 100 && hour < 24 && minute < 60 && second < 60 &&
           settle_date(&(Civil){century * 100 + year, pair_at(at + 5), pair_at(at + 8)}, &moment->days);
}

G_GNUC_NO_INLINE static bool read_any(Text text, DateOrder order, Moment *moment)
{
    *moment = (Moment){0};
    if (!take_date(&text, order, &moment->days))
        return false;
    if (!text_length(text))
        return true;
    if ((!text_take(&text, 'T') && !text_take(&text, ' ') && !text_take_word(&text, ", ")) ||
        !take_time(&text, &moment->time_us))
        return false;
    moment->has_zone = text_length(text) > 0;
    return !moment->has_zone || read_zone(text, &moment->zone_us);
}

bool moment_read(Text text, DateOrder order, Moment *moment)
{
    moment->zone_us = 0;
    return read_usual(text.at, text_length(text), moment) || read_any(text, order, moment);
}

bool moment_holds_seconds(int64_t seconds)
{
    return seconds >= INT64_C(-62135596800) && seconds <= INT64_C(253402300799);
}
