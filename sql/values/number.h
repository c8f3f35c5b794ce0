#pragma once
#include "sql/type.h"
#include "sql/values/text.h"

#include <float.h>
#include <math.h>

__extension__ typedef __int128 Int128;

/* DuckDB holds a DECIMAL of up to so many digits in 64 bits. */
enum { MAX_NARROW_PRECISION = 18 };

/* A number as written: its digits, times ten to the `exponent`. */
typedef struct {
    bool negative;
    Text digits; /* may hold a point, which counts for nothing */
    int exponent;
} Numeral;

/* Java reads the digits of every script. Returns `text` with 0 to 9 for them, in `buffer` if it had others.
 */
Text with_ascii_digits(Text text, GString *buffer);

bool numeral_parse(Text text, Numeral *numeral);
/* Rounds half away from zero; `scale` may be negative. False if the result has too many digits. */
bool numeral_to_decimal(const Numeral *numeral, int precision, int scale, Int128 *unscaled);

extern const Int128 powers_of_ten[MAX_DECIMAL_PRECISION + 1];

static inline Int128 power_of_ten(int exponent)
{
    return powers_of_ten[exponent];
}

int decimal_digits(Int128 unscaled);
void decimal_print(Int128 unscaled, int scale, GString *out);

int64_t integer_max(TypeKind kind);
/* A value from -max - 1 to max. */
bool integer_parse(Text text, int64_t max, int64_t *value);

/* `single` is FLOAT. */
bool floating_parse(Text text, bool single, double *value);
/* As Java does: the fewest digits that tell it from its neighbours. */
void floating_print(double value, bool single, GString *out);
/* Rounds those digits, not the binary value, half away from zero. */
double floating_round(double value, bool single, int scale);
/* Sets `whole` to that result times ten to the `scale`. False near a tie, where binary arithmetic may err. */
static inline bool floating_round_quickly(double value, int scale, double *whole)
{
    if (scale < 0 || scale > DBL_DIG)
        return false;
    double scaled = value * (double)(int64_t)power_of_ten(scale);
    /* The sum has no room for a fraction. */
    *whole = scaled + 0x1.8p52 - 0x1.8p52;
    return fabs(scaled) < 1e12 && fabs(scaled - *whole) < 0.499;
}
