#pragma once
#include <stdint.h>

#include "engine/files/text.h"

/* A date, with or without a time and a zone. Files are read more strictly than by a cast, which takes "2026"
 * for a date and "10:30" for a time of today. */
typedef struct {
    int32_t days;    /* since 1970-01-01 */
    int64_t time_us; /* since midnight */
    bool has_zone;
    int64_t zone_us; /* ahead of UTC */
} Moment;

/* Of dates like 01/02/2026. */
typedef enum { ORDER_UNKNOWN, ORDER_DAY_FIRST, ORDER_MONTH_FIRST } DateOrder;

/* Reads a date with a year of four digits: 2026-01-31 or, in a known order, 31-01-2026, with -, / or points;
 * 31 Jan 2026; January 31, 2026. Then optionally T or a space and [h]h:mm[:ss[.fraction]] [AM|PM], and a
 * zone: Z, UTC, GMT or an offset. Digits beyond microseconds are cut off. False unless all of `text` is that.
 */
bool moment_read(Text text, DateOrder order, Moment *moment);

/* Whether so many seconds after 1970 fall into the years 1 to 9999. */
bool moment_holds_seconds(int64_t seconds);
