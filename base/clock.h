#pragma once
#include <glib.h>
#include <stdint.h>

/* Milliseconds since the epoch. */
static inline int64_t clock_now_ms(void)
{
    return g_get_real_time() / 1000;
}
