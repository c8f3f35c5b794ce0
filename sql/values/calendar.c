#include "sql/values/calendar.h"

#include <pthread.h>

enum { DAYS_IN_400_YEARS = 146097, DAYS_FROM_MARCH_0000 = 719468 };

int64_t floor_divide(int64_t dividend, int64_t divisor)
{
    return dividend / divisor - (dividend % divisor < 0);
}

int days_in_month(int year, int month)
{
    static const int days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    return days[month - 1] + (month == 2 && year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
}

/* Years are counted from March here, which puts the leap day last. */
static int64_t days_before_year(int64_t year)
{
    return year * 365 + floor_divide(year, 4) - floor_divide(year, 100) + floor_divide(year, 400);
}

static int days_before_month(int months_since_march)
{
    return (153 * months_since_march + 2) / 5;
}

int64_t civil_to_days(const Civil *civil)
{
    return days_before_year(civil->year - (civil->month <= 2)) + days_before_month((civil->month + 9) % 12) +
           civil->day - 1 - DAYS_FROM_MARCH_0000;
}

Civil civil_from_days(int64_t days)
{
    days += DAYS_FROM_MARCH_0000;
    int64_t year = floor_divide(days * 400, DAYS_IN_400_YEARS) + 1;
    while (days_before_year(year) > days)
        year--;
    int day_of_year = (int)(days - days_before_year(year)), months = (5 * day_of_year + 2) / 153;
    return (Civil){(int)year + (months >= 10), (months + 2) % 12 + 1,
                   day_of_year - days_before_month(months) + 1};
}

static bool date_is_valid(const Civil *civil)
{
    return civil->month >= 1 && civil->month <= 12 && civil->day >= 1 &&
           civil->day <= days_in_month(civil->year, civil->month);
}

bool civil_to_micros(const Civil *civil, int64_t *micros)
{
    enum { LAST_YEAR = 290000 };
    if (!date_is_valid(civil) || ABS(civil->year) > LAST_YEAR || civil->hour > 23 || civil->minute > 59 ||
        civil->second > 59)
        return false;
    *micros = civil_to_days(civil) * G_TIME_SPAN_DAY + civil->hour * G_TIME_SPAN_HOUR +
              civil->minute * G_TIME_SPAN_MINUTE + civil->second * G_TIME_SPAN_SECOND + civil->microsecond;
    return true;
}

Civil civil_from_micros(int64_t micros)
{
    Civil civil = civil_from_days(floor_divide(micros, G_TIME_SPAN_DAY));
    int64_t time = (micros % G_TIME_SPAN_DAY + G_TIME_SPAN_DAY) % G_TIME_SPAN_DAY;
    civil.hour = (int)(time / G_TIME_SPAN_HOUR);
    civil.minute = (int)(time / G_TIME_SPAN_MINUTE % 60);
    civil.second = (int)(time / G_TIME_SPAN_SECOND % 60);
    civil.microsecond = (int)(time % G_TIME_SPAN_SECOND);
    return civil;
}

static bool offset_parse(Text text, int *seconds)
{
    *seconds = 0;
    if (text_length(text) == 1 && *text.at == 'Z')
        return true;
    bool named =
        text.at < text.end && g_ascii_isupper(*text.at) &&
        (text_take_word(&text, "UTC") || text_take_word(&text, "GMT") || text_take_word(&text, "UT"));
    if (text.at == text.end)
        return named;
    bool negative = text_take(&text, '-');
    int parts[3] = {0};
    if ((!negative && !text_take(&text, '+')) || !text_take_digits(&text, 2, &parts[0]))
        return false;
    for (int i = 1; i < 3 && text.at < text.end; i++) {
        int fewest = text_take(&text, ':') && i == 1 ? 1 : 2;
        if (text_take_digits(&text, 2, &parts[i]) < fewest || parts[i] > 59)
            return false;
    }
    *seconds = (parts[0] * 3600 + parts[1] * 60 + parts[2]) * (negative ? -1 : 1);
    return text.at == text.end && ABS(*seconds) <= 18 * 3600;
}

static GTimeZone *zone_load(Text text)
{
    /* Java's short names. */
    static const char *const short_names[][2] = {
        {"PST", "America/Los_Angeles"}, {"CST", "America/Chicago"}, {"AST", "America/Anchorage"},
        {"IST", "Asia/Kolkata"},        {"JST", "Asia/Tokyo"},      {"CTT", "Asia/Shanghai"},
        {"BST", "Asia/Dhaka"},          {"ECT", "Europe/Paris"},    {"AET", "Australia/Sydney"},
        {"BET", "America/Sao_Paulo"},
    };
    int seconds = 0;
    if (offset_parse(text, &seconds))
        return g_time_zone_new_offset(seconds);
    g_autofree char *name = g_strndup(text.at, text_length(text));
    for (size_t i = 0; i < G_N_ELEMENTS(short_names); i++)
        if (g_str_equal(name, short_names[i][0]))
            return g_time_zone_new_identifier(short_names[i][1]);
    /* GLib also takes paths and POSIX rules for names, which data must not choose. */
    bool is_region = g_ascii_isupper(*name) &&
                     strspn(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "/_+-") == text_length(text) &&
                     (strchr(name, '/') || !strpbrk(name, G_CSET_DIGITS));
    return is_region ? g_time_zone_new_identifier(name) : NULL;
}

/* GLib reads a zone's file again whenever its last user has let go of it, so one reference is kept. */
GTimeZone *zone_find(Text name)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static GHashTable *kept;
    pthread_mutex_lock(&lock);
    GTimeZone *zone = zone_load(name);
    if (!kept)
        kept = g_hash_table_new(g_str_hash, g_str_equal);
    GTimeZone *known = zone ? g_hash_table_lookup(kept, g_time_zone_get_identifier(zone)) : NULL;
    if (known)
        g_time_zone_unref(zone);
    else if (zone)
        g_hash_table_insert(kept, (char *)g_time_zone_get_identifier(zone), zone);
    pthread_mutex_unlock(&lock);
    return known ? known : zone;
}

/* GLib walks all of a zone's changes for each question, so stretches of time without one are remembered. */
static int64_t offset_at(GTimeZone *zone, int64_t micros)
{
    enum { STRETCH_SECONDS = 1 << 18, STRETCHES = 1024 };
    static _Thread_local struct Stretch {
        GTimeZone *zone;
        int32_t number, offset_seconds;
        bool is_even;
    } stretches[STRETCHES];
    if (!zone)
        return 0;
    int64_t seconds = floor_divide(micros, G_TIME_SPAN_SECOND),
            number = floor_divide(seconds, STRETCH_SECONDS);
    struct Stretch *stretch = &stretches[(uint64_t)number % STRETCHES];
    if (stretch->zone != zone || stretch->number != number) {
        int first = g_time_zone_find_interval(zone, G_TIME_TYPE_UNIVERSAL, number * STRETCH_SECONDS),
            last = g_time_zone_find_interval(zone, G_TIME_TYPE_UNIVERSAL, (number + 1) * STRETCH_SECONDS);
        *stretch =
            (struct Stretch){zone, (int32_t)number, g_time_zone_get_offset(zone, first), first == last};
    }
    return G_TIME_SPAN_SECOND *
           (stretch->is_even ? stretch->offset_seconds
                             : g_time_zone_get_offset(
                                   zone, g_time_zone_find_interval(zone, G_TIME_TYPE_UNIVERSAL, seconds)));
}

int64_t zone_from_utc(GTimeZone *zone, int64_t micros)
{
    return micros + offset_at(zone, micros);
}

/* A local time that a change of the clocks skips or repeats takes the offset from before the change. */
int64_t zone_to_utc(GTimeZone *zone, int64_t local_micros)
{
    if (!zone)
        return local_micros;
    int64_t before = offset_at(zone, local_micros - G_TIME_SPAN_DAY),
            after = offset_at(zone, local_micros + G_TIME_SPAN_DAY);
    bool changed =
        offset_at(zone, local_micros - before) != before && offset_at(zone, local_micros - after) == after;
    return local_micros - (changed ? after : before);
}

/* yyyy[-m[-d]]. Anything may follow only after the day. */
static bool take_date(Text *text, int year_digits, Civil *civil)
{
    *civil = (Civil){.month = 1, .day = 1};
    bool negative = !text_take(text, '+') && text_take(text, '-');
    if (text_take_digits(text, year_digits, &civil->year) < 4)
        return false;
    civil->year *= negative ? -1 : 1;
    int *fields[] = {&civil->month, &civil->day};
    for (int i = 0; i < 2 && text->at < text->end; i++)
        if (!text_take(text, '-') || !text_take_digits(text, 2, fields[i]))
            return false;
    return date_is_valid(civil);
}

bool date_parse(Text text, int32_t *days)
{
    Civil civil;
    text = text_trimmed(text);
    if (!take_date(&text, 7, &civil) || (text.at < text.end && *text.at != ' ' && *text.at != 'T'))
        return false;
    *days = (int32_t)civil_to_days(&civil);
    return *days == civil_to_days(&civil);
}

/* h[:m[:s[.f]]]. A zone may follow only after the seconds. */
static bool take_time(Text *text, Civil *civil)
{
    int *fields[] = {&civil->hour, &civil->minute, &civil->second};
    for (int i = 0; i < 3 && (!i || text->at < text->end); i++)
        if ((i && !text_take(text, ':')) || !text_take_digits(text, 2, fields[i]))
            return false;
    if (!text_take(text, '.'))
        return true;
    for (int digits = text_take_digits(text, 6, &civil->microsecond); digits < 6; digits++)
        civil->microsecond *= 10;
    for (int ignored = 0; text_take_digits(text, 9, &ignored);)
        continue;
    return true;
}

static bool read_timestamp(GTimeZone *fallback, Text text, bool ignore_zone, int64_t *micros)
{
    Civil civil;
    text = text_trimmed(text);
    if (!take_date(&text, 6, &civil))
        return false;
    if (text.at < text.end && !((text_take(&text, ' ') || text_take(&text, 'T')) && take_time(&text, &civil)))
        return false;
    if (!civil_to_micros(&civil, micros))
        return false;
    if (text.at == text.end) {
        *micros = zone_to_utc(fallback, *micros);
        return true;
    }
    int seconds = 0;
    if (offset_parse(text_trimmed(text), &seconds)) {
        *micros -= ignore_zone ? 0 : seconds * G_TIME_SPAN_SECOND;
        return true;
    }
    GTimeZone *zone = zone_find(text_trimmed(text));
    if (zone && !ignore_zone)
        *micros = zone_to_utc(zone, *micros);
    return zone != NULL;
}

bool timestamp_parse(Text text, bool ignore_zone, int64_t *micros)
{
    return read_timestamp(NULL, text, ignore_zone, micros);
}

bool timestamp_parse_in(GTimeZone *zone, Text text, int64_t *micros)
{
    return read_timestamp(zone, text, false, micros);
}

void padded_print(int value, int width, GString *out)
{
    char digits[16];
    int count = 0;
    for (; value || !count; value /= 10)
        digits[count++] = (char)('0' + value % 10);
    for (; width > count; width--)
        g_string_append_c(out, '0');
    while (count--)
        g_string_append_c(out, digits[count]);
}

static void field_print(char separator, int value, GString *out)
{
    g_string_append_c(out, separator);
    padded_print(value, 2, out);
}

static void fraction_print(int microsecond, GString *out)
{
    if (!microsecond)
        return;
    g_string_append_c(out, '.');
    padded_print(microsecond, 6, out);
    while (out->str[out->len - 1] == '0')
        g_string_truncate(out, out->len - 1);
}

void date_print(int64_t days, GString *out)
{
    Civil civil = civil_from_days(days);
    if (civil.year < 0 || civil.year > 9999)
        g_string_append_c(out, civil.year < 0 ? '-' : '+');
    padded_print(ABS(civil.year), 4, out);
    field_print('-', civil.month, out);
    field_print('-', civil.day, out);
}

void timestamp_print(int64_t micros, GString *out)
{
    Civil civil = civil_from_micros(micros);
    date_print(floor_divide(micros, G_TIME_SPAN_DAY), out);
    field_print(' ', civil.hour, out);
    field_print(':', civil.minute, out);
    field_print(':', civil.second, out);
    fraction_print(civil.microsecond, out);
}

void interval_print(int64_t value, IntervalUnit first, IntervalUnit last, GString *out)
{
    static const uint64_t sizes[] = {
        12, 1, G_TIME_SPAN_DAY, G_TIME_SPAN_HOUR, G_TIME_SPAN_MINUTE, G_TIME_SPAN_SECOND};
    static const char *const separators[] = {"", "-", "", " ", ":", ":"};
    uint64_t rest = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    g_string_append(out, value < 0 ? "INTERVAL '-" : "INTERVAL '");
    for (IntervalUnit unit = first; unit <= last; rest %= sizes[unit++])
        g_string_append_printf(out, "%s%0*" G_GUINT64_FORMAT, unit == first ? "" : separators[unit],
                               unit > UNIT_DAY ? 2 : 1, rest / sizes[unit]);
    fraction_print(last == UNIT_SECOND ? (int)rest : 0, out);
    g_string_append_printf(out, "' %s", interval_unit_name(first));
    if (last != first)
        g_string_append_printf(out, " TO %s", interval_unit_name(last));
}

bool datetime_normalise(GTimeZone *zone, const char *text, TypeKind kind, GString *out)
{
    int32_t days = 0;
    int64_t micros = 0;
    if (kind == TYPE_DATE && date_parse(text_of(text), &days))
        date_print(days, out);
    else if (kind != TYPE_DATE && read_timestamp(kind == TYPE_TIMESTAMP ? zone : NULL, text_of(text),
                                                 kind == TYPE_TIMESTAMP_NTZ, &micros))
        timestamp_print(micros, out);
    else
        return false;
    return true;
}
