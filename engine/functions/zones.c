#include "engine/functions/scalar.h"
#include "sql/values/calendar.h"

GTimeZone *call_zone(Call *call, int index)
{
    if (index >= call->count)
        return NULL;
    Text name = call_text(call, index);
    if (call->zone && text_length(name) == text_length(call->zone_name) &&
        memcmp(name.at, call->zone_name.at, text_length(name)) == 0)
        return call->zone;
    call->zone_name = name;
    if (!(call->zone = zone_find(name)))
        call_fail(call, "there is no time zone %s", call_excerpt(call, name));
    return call->zone;
}

static bool check_range(Call *call, int64_t micros)
{
    int64_t margin = 2 * G_TIME_SPAN_DAY;
    if (micros < INT64_MIN + margin || micros > INT64_MAX - margin)
        call_fail(call, "a timestamp is out of range");
    return !call->error;
}

static void from_utc(Call *call)
{
    GTimeZone *zone = call_zone(call, 1);
    if (check_range(call, ARGUMENT(call, 0, int64_t)))
        RESULT(call, int64_t) = zone_from_utc(zone, ARGUMENT(call, 0, int64_t));
}

static void to_utc(Call *call)
{
    GTimeZone *zone = call_zone(call, 1);
    if (check_range(call, ARGUMENT(call, 0, int64_t)))
        RESULT(call, int64_t) = zone_to_utc(zone, ARGUMENT(call, 0, int64_t));
}

/* A local time that the clocks show twice keeps the offset that `origin` has, if that is one of the two. */
static int64_t instant_like(GTimeZone *zone, int64_t local, int64_t origin)
{
    int64_t same_offset = local - (zone_from_utc(zone, origin) - origin);
    return zone_from_utc(zone, same_offset) == local ? same_offset : zone_to_utc(zone, local);
}

static void to_utc_like(Call *call)
{
    GTimeZone *zone = call_zone(call, 2);
    int64_t local = ARGUMENT(call, 0, int64_t), origin = ARGUMENT(call, 1, int64_t);
    if (check_range(call, local) && check_range(call, origin))
        RESULT(call, int64_t) = instant_like(zone, local, origin);
}

static bool add_months(int64_t *micros, int64_t count)
{
    Civil civil = civil_from_micros(*micros);
    int64_t month = civil.year * INT64_C(12) + civil.month - 1 + count, year = floor_divide(month, 12);
    civil.year = (int)year;
    civil.month = (int)(month - year * 12) + 1;
    civil.day = MIN(civil.day, days_in_month(civil.year, civil.month));
    return civil_to_micros(&civil, micros);
}

/* Months and whole days move the date and keep the time of day. The rest is time that passes. */
static void add(Call *call)
{
    GTimeZone *zone = call_zone(call, 3);
    int64_t start = ARGUMENT(call, 0, int64_t), micros = ARGUMENT(call, 2, int64_t);
    if (!check_range(call, start))
        return;
    int64_t local = zone_from_utc(zone, start), rest = micros % G_TIME_SPAN_DAY;
    int months = ARGUMENT(call, 1, int32_t);
    if ((months && !add_months(&local, months)) || __builtin_add_overflow(local, micros - rest, &local))
        local = INT64_MAX;
    if (check_range(call, local))
        RESULT(call, int64_t) = instant_like(zone, local, start) + rest;
}

const Scalar zone_scalars[] = {
    {"weir_from_utc", "Ts>T", from_utc},
    {"weir_to_utc", "Ts>T", to_utc},
    {"weir_to_utc_like", "TTs>T", to_utc_like},
    {"weir_zone_add", "Tils>T", add},
    {NULL},
};
