#include "base/clock.h"

#include <time.h>

static int64_t steady_at_boot_ms;

static int64_t since_boot_ms(void)
{
    struct timespec time = {0};
    (void)clock_gettime(CLOCK_BOOTTIME, &time);
    return time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

int64_t clock_steady_ms(void)
{
    return steady_at_boot_ms + since_boot_ms();
}

void clock_set_steady(int64_t steady_ms)
{
    steady_at_boot_ms = steady_ms - since_boot_ms();
}
