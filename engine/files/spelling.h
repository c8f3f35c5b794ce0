#pragma once
#include "engine/files/text.h"
#include "sql/type.h"

/* How one file, or one of its columns, writes numbers and dates. */
typedef struct Spelling Spelling;

/* Whether `text` reads as a value of `type`, which is not nested, just as a scan would read it. */
bool spelling_fits(Spelling *spelling, const Type *type, Text text);
