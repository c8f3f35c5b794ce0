#pragma once
#include "base/arena.h"

/* The one of `candidates` (strings) that `word` most likely is a misspelling of, or NULL. */
const char *nearest_spelling(const char *word, const GPtrArray *candidates);
/* "; did you mean X?", or "" if none is near. */
const char *spelling_hint(Arena *arena, const char *word, const GPtrArray *candidates);
