#include "engine/files/moment.h"

#include "sql/values/calendar.h"

enum { MAX_ZONE_MINUTES = 18 * 60, FRACTION_DIGITS = 6 };

static inline bool take_number(Text *text, int fewest_digits, int most_digits, int largest, int *value)
{
    return text_take_digits(text, most_digits, value) >= fewest_digits && *value <= largest;
}

static bool take_date(Text *text, int32_t *days)
{
    Civil date = {0};
    if (!take_number(text, 4, 4, 9999, &date.year) || !text_take(text, '-') ||
        !take_number(text, 1, 2, 12, &date.month) || !text_take(text, '-') ||
        !take_number(text, 1, 2, 31, &date.day) || !date.year || !date.month || !date.day)
        return false;
    *days = (int32_t)civil_to_days(&date);
    return date.day <= days_in_month(date.year, date.month);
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
        (!take_number(text, 1, 2, 59, &second) || (text_take(text, '.') && !take_fraction(text, &us))))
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

bool moment_read(Text text, Moment *moment)
{
    *moment = (Moment){0};
    if (!take_date(&text, &moment->days))
        return false;
    if (!text_length(text))
        return true;
    if ((!text_take(&text, 'T') && !text_take(&text, ' ')) || !take_time(&text, &moment->time_us))
        return false;
    moment->has_zone = text_length(text) > 0;
    return !moment->has_zone || read_zone(text, &moment->zone_us);
}

bool moment_holds_seconds(int64_t seconds)
{
    return seconds >= INT64_C(-62135596800) && seconds <= INT64_C(253402300799);
}
