#pragma once
#include "sql/type.h"
#include "sql/values/text.h"

/* The proleptic Gregorian calendar, with a year 0. Days and microseconds count from 1970-01-01. */

typedef struct {
    int year, month, day, hour, minute, second, microsecond;
} Civil;

int days_in_month(int year, int month);
int64_t civil_to_days(const Civil *civil);
/* False if a field or the whole is out of range. */
bool civil_to_micros(const Civil *civil, int64_t *micros);
Civil civil_from_days(int64_t days);
Civil civil_from_micros(int64_t micros);
int64_t floor_divide(int64_t dividend, int64_t divisor);

/* "Z", "+02:00", "UTC+2" or a region such as "Europe/Paris"; NULL if there is none. A zone lasts as long as
 * the process. Where a function takes one, NULL is UTC. */
GTimeZone *zone_find(Text name);
int64_t zone_to_utc(GTimeZone *zone, int64_t local_micros);
int64_t zone_from_utc(GTimeZone *zone, int64_t micros);

/* As casts from and to STRING do. With `ignore_zone` it is a TIMESTAMP_NTZ. */
bool date_parse(Text text, int32_t *days);
bool timestamp_parse(Text text, bool ignore_zone, int64_t *micros);
/* A TIMESTAMP, which is in `zone` unless the text names another. */
bool timestamp_parse_in(GTimeZone *zone, Text text, int64_t *micros);
void date_print(int64_t days, GString *out);
void timestamp_print(int64_t micros, GString *out);
/* `value` is in months or microseconds. */
void interval_print(int64_t value, IntervalUnit first, IntervalUnit last, GString *out);
/* At least `width` digits. */
void padded_print(int value, int width, GString *out);

/* Appends `text`, a DATE or one of the timestamps, as a literal of that kind spells it. A TIMESTAMP is read
 * in `zone`. */
bool datetime_normalise(GTimeZone *zone, const char *text, TypeKind kind, GString *out);
