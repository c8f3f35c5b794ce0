#include "engine/functions/scalar.h"
#include "sql/values/calendar.h"
#include "sql/values/time_pattern.h"

#include <math.h>

static void *make_printing_pattern(Text text, GError **error)
{
    return time_pattern_new(text, false, error);
}

static void *make_parsing_pattern(Text text, GError **error)
{
    return time_pattern_new(text, true, error);
}

static void format(Call *call)
{
    const TimePattern *pattern =
        call_cached(call, 1, make_printing_pattern, (GDestroyNotify)time_pattern_free);
    if (pattern && call_zone(call, 2) && time_pattern_names_zone(pattern))
        call_fail(call, "the pattern letter z is supported only in UTC; XXX writes the offset");
    else if (pattern)
        time_pattern_print(pattern, call_zone(call, 2), ARGUMENT(call, 0, int64_t), call->text);
    return_buffer(call);
}

static void parse_as(Call *call, bool ignore_zone, bool lenient)
{
    const TimePattern *pattern =
        call_cached(call, 1, make_parsing_pattern, (GDestroyNotify)time_pattern_free);
    if (!pattern ||
        (ignore_zone
             ? time_pattern_parse_local(pattern, call_text(call, 0), &RESULT(call, int64_t))
             : time_pattern_parse(pattern, call_zone(call, 3), call_text(call, 0), &RESULT(call, int64_t))))
        return;
    Text wanted = call_text(call, 1);
    if (lenient)
        return_null(call);
    else
        call_fail(call, "%s does not fit the pattern '%.*s'; try_to_timestamp gives NULL instead",
                  call_excerpt(call, call_text(call, 0)), (int)text_length(wanted), wanted.at);
}

static void parse(Call *call)
{
    parse_as(call, false, ARGUMENT(call, 2, bool));
}

static void parse_ntz(Call *call)
{
    parse_as(call, true, false);
}

static int month_number(const Civil *civil)
{
    return civil->year * 12 + civil->month;
}

static int seconds_into_month(const Civil *civil)
{
    return ((civil->day * 24 + civil->hour) * 60 + civil->minute) * 60 + civil->second;
}

/* The local date of an instant, with the seconds that have passed since that day began. */
static Civil day_and_seconds(GTimeZone *zone, int64_t micros)
{
    int64_t days = floor_divide(zone_from_utc(zone, micros), G_TIME_SPAN_DAY);
    Civil civil = civil_from_days(days);
    civil.second = (int)((micros - zone_to_utc(zone, days * G_TIME_SPAN_DAY)) / G_TIME_SPAN_SECOND);
    return civil;
}

static void months_between(Call *call)
{
    enum { SECONDS_IN_LONG_MONTH = 31 * 24 * 3600 };
    GTimeZone *zone = call_zone(call, 3);
    Civil end = day_and_seconds(zone, ARGUMENT(call, 0, int64_t)),
          start = day_and_seconds(zone, ARGUMENT(call, 1, int64_t));
    double months = month_number(&end) - month_number(&start);
    bool both_last =
        end.day == days_in_month(end.year, end.month) && start.day == days_in_month(start.year, start.month);
    if (end.day != start.day && !both_last)
        months += (double)(seconds_into_month(&end) - seconds_into_month(&start)) / SECONDS_IN_LONG_MONTH;
    RESULT(call, double) = ARGUMENT(call, 2, bool) ? floor(months * 1e8 + 0.5) / 1e8 : months;
}

static void whole_months(Call *call)
{
    Civil start = civil_from_micros(ARGUMENT(call, 0, int64_t)),
          end = civil_from_micros(ARGUMENT(call, 1, int64_t));
    int months = month_number(&end) - month_number(&start);
    int64_t lead = (seconds_into_month(&end) - seconds_into_month(&start)) * G_TIME_SPAN_SECOND +
                   end.microsecond - start.microsecond;
    RESULT(call, int64_t) = months - (months > 0 && lead < 0) + (months < 0 && lead > 0);
}

/* Five INTs, a DECIMAL of seconds with six places, and whether fields out of range give NULL. */
static void make_timestamp(Call *call)
{
    Int128 micros = call_decimal(call, 5);
    Civil minute = {ARGUMENT(call, 0, int32_t), ARGUMENT(call, 1, int32_t), ARGUMENT(call, 2, int32_t),
                    ARGUMENT(call, 3, int32_t), ARGUMENT(call, 4, int32_t)};
    int64_t *result = &RESULT(call, int64_t);
    if (micros < 0 || micros > G_TIME_SPAN_MINUTE || minute.hour < 0 || minute.minute < 0 ||
        !civil_to_micros(&minute, result) || __builtin_add_overflow(*result, micros, result))
        call_refuse(call, 6, "a field of a timestamp is out of range; try_make_timestamp gives NULL instead");
}

static void exact_seconds(Call *call)
{
    Int128 unscaled = call_decimal(call, 0);
    int excess = call->inputs[0].scale - 6;
    Int128 divisor = power_of_ten(MAX(excess, 0));
    if (unscaled % divisor ||
        __builtin_mul_overflow(unscaled / divisor, power_of_ten(MAX(-excess, 0)), &RESULT(call, int64_t)))
        call_fail(call, "timestamp_seconds takes whole microseconds within the range of a TIMESTAMP");
}

static void next_day(Call *call)
{
    Text name = call_text(call, 1);
    int64_t after = ARGUMENT(call, 0, int32_t) + INT64_C(1);
    for (int64_t day = after; day < after + 7; day++) {
        const char *full = weekday_name(day);
        size_t length = text_length(name);
        if ((length == 2 || length == 3 || length == strlen(full)) &&
            !g_ascii_strncasecmp(name.at, full, length)) {
            RESULT(call, int32_t) = (int32_t)day;
            return;
        }
    }
    call_fail(call, "%s is not a day of the week", call_excerpt(call, name));
}

const Scalar time_scalars[] = {
    {"weir_time_format", "Ts>s", format},
    {"weir_time_parse", "ssb>T", parse},
    {"weir_time_format", "Tss>s", format},
    {"weir_time_parse", "ssbs>T", parse},
    {"weir_months_between", "TTbs>d", months_between},
    {"weir_months_between", "TTb>d", months_between},
    {"weir_whole_months", "TT>l", whole_months},
    {"weir_time_parse_ntz", "ss>T", parse_ntz},
    {"weir_make_timestamp", "iiiiinb>T", make_timestamp},
    {"weir_exact_seconds", "n>T", exact_seconds},
    {"weir_next_day", "Ds>D", next_day},
    {NULL},
};
