#pragma once
#include "engine/files/spelling.h"
#include "engine/inference/shape.h"

/* What one value shows of the type that it needs. */

/* A number as JSON writes it, NaN or an infinity. */
Facts facts_of_number(Text text);

static inline bool facts_suit_double(Facts facts)
{
    return !(facts.seen & (SEEN_INEXACT | SEEN_CODE | SEEN_TEXT));
}

/* SEEN_DATE, SEEN_TIMESTAMP or SEEN_TEXT. */
Seen seen_in_moment(Spelling *spelling, Text text);

/* A field of a CSV file, or a folder's value. Dates are dear to rule out, so they are tried only on request.
 */
Facts facts_of_text(Spelling *spelling, Text text, bool tries_moments);
