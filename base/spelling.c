#include "base/spelling.h"

enum { LONGEST_WORD = 64 };

/* Insertions, deletions, replacements and swaps of neighbours, ignoring letter case. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    guint8 cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= a_length; i++)
        for (size_t j = 0; j <= b_length; j++) {
            if (!i || !j) {
                cost[i][j] = i + j;
                continue;
            }
            int best = cost[i - 1][j - 1] + (g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]));
            best = MIN(best, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && g_ascii_tolower(a[i - 1]) == g_ascii_tolower(b[j - 2]) &&
                g_ascii_tolower(a[i - 2]) == g_ascii_tolower(b[j - 1]))
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    return cost[a_length][b_length];
}

const char *nearest_spelling(const char *word, const GPtrArray *candidates)
{
    size_t length = strlen(word), best = (length + 1) / 3 + 1;
    const char *nearest = NULL;
    FOR_EACH (const char, candidate, candidates) {
        size_t other = strlen(candidate), longer = MAX(length, other);
        if (longer > LONGEST_WORD || longer - MIN(length, other) >= best)
            continue;
        size_t distance = edit_distance(word, length, candidate, other);
        if (distance && distance < best) {
            best = distance;
            nearest = candidate;
        }
    }
    return nearest;
}

const char *spelling_hint(Arena *arena, const char *word, const GPtrArray *candidates)
{
    const char *nearest = nearest_spelling(word, candidates);
    return nearest ? arena_printf(arena, "; did you mean %s?", nearest) : "";
}
