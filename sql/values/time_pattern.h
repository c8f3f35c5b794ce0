#pragma once
#include "sql/values/text.h"

/* Spark's patterns for dates and times, such as "yyyy-MM-dd HH:mm", in English. */
typedef struct TimePattern TimePattern;

/* Fails on letters that Spark refuses, and on those that are not supported here. */
TimePattern *time_pattern_new(Text text, bool for_parsing, GError **error);
void time_pattern_free(TimePattern *pattern);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TimePattern, time_pattern_free)

/* Whether it writes the zone's name, which is known only for UTC. */
bool time_pattern_names_zone(const TimePattern *pattern);

/* A NULL `zone` is UTC. */
void time_pattern_print(const TimePattern *pattern, GTimeZone *zone, int64_t micros, GString *out);
bool time_pattern_parse(const TimePattern *pattern, GTimeZone *zone, Text text, int64_t *micros);
/* As a TIMESTAMP_NTZ: an offset in the text is read and ignored. */
bool time_pattern_parse_local(const TimePattern *pattern, Text text, int64_t *micros);

/* "Monday", for a count of days since 1970-01-01. */
const char *weekday_name(int64_t days);
