#pragma once
#include "sql/values/number.h"

/* The patterns of to_number and to_char, such as "S$9,990.00". */
typedef struct {
    /* The pattern in the letters 0 9 , . $ S and M, which is MI. Each digit of a run is as its first. */
    char letters[2 * MAX_DECIMAL_PRECISION + 8];
    int precision, scale;
} NumberPattern;

/* For g_free. Fails on what Spark refuses, and on PR. */
NumberPattern *number_pattern_new(Text text, GError **error);

void number_pattern_print(const NumberPattern *pattern, Int128 unscaled, int scale, GString *out);
/* The result has the pattern's scale. */
bool number_pattern_parse(const NumberPattern *pattern, Text text, Int128 *unscaled);
