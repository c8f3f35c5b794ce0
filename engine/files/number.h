#pragma once
#include <stdint.h>

#include "engine/files/text.h"

/* Numbers in decimal notation. These return false unless all of `text` is one that fits. */

bool number_read_integer(Text text, int64_t largest, int64_t *value);

/* Also NaN and the infinities. A float is rounded once, and given as a double. */
bool number_read_floating(Text text, bool is_float, double *value);
/* Only NaN and the infinities. */
bool number_read_special(Text text, double *value);

/* The value times 10^scale, rounded half away from zero. */
bool number_read_decimal(Text text, int precision, int scale, __int128 *value);
