#pragma once
#include "daemon/timer.h"

#include <stdbool.h>

/* `first_ms`, doubled for each earlier try, up to `longest_ms`. */
static inline int64_t pace_back_off(int64_t first_ms, int earlier_tries, int64_t longest_ms)
{
    enum { DOUBLINGS_MAX = 20 };
    return MIN(first_ms << MIN(earlier_tries, DOUBLINGS_MAX), longest_ms);
}

/* Slows down work that keeps being prompted and keeps finding nothing to do. */
typedef struct {
    int in_vain; /* times in a row */
    int64_t last_ms;
} Pace;

/* The work has just ended. Returns the time (timer_now_ms) before which it should not be done again. */
static inline int64_t pace_note(Pace *pace, bool was_in_vain)
{
    enum { FIRST_MS = 1, LONGEST_MS = 1000, CALM_MS = 3000 };
    int64_t now_ms = timer_now_ms();
    pace->in_vain = was_in_vain && now_ms - pace->last_ms < CALM_MS ? pace->in_vain + 1 : 0;
    pace->last_ms = now_ms;
    return now_ms + (pace->in_vain ? pace_back_off(FIRST_MS, pace->in_vain, LONGEST_MS) : 0);
}
