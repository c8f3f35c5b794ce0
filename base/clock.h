#pragma once
#include <glib.h>
#include <stdint.h>

/* Milliseconds since the epoch. */
static inline int64_t clock_now_ms(void)
{
    return g_get_real_time() / 1000;
}

/* The time by which the daemon measures ages. It runs like the time of day, but does not jump with it. The
 * daemon sets it as it starts (storage/clock_jumps.h); in other processes it means nothing. */
int64_t clock_steady_ms(void);
void clock_set_steady(int64_t steady_ms);
