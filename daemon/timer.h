#pragma once
#include <event2/event.h>
#include <glib.h>
#include <stdint.h>

/* A call that the event loop makes once, some time after each timer_set. */
typedef struct Timer Timer;

Timer *timer_new(struct event_base *loop, void (*call)(void *context), void *context);
/* Accepts NULL, and may be called from the timer's own call. */
void timer_free(Timer *timer);

/* Replaces any earlier time. */
void timer_set(Timer *timer, int64_t delay_ms);
/* Keeps the earlier time, if there is one. */
void timer_set_unless_pending(Timer *timer, int64_t delay_ms);
void timer_cancel(Timer *timer);

/* For intervals: it does not follow changes to the time of day. */
static inline int64_t timer_now_ms(void)
{
    return g_get_monotonic_time() / 1000;
}
