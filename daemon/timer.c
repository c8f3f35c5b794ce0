#include "daemon/timer.h"

struct Timer {
    struct event *event;
    void (*call)(void *context);
    void *context;
};

static void on_time(G_GNUC_UNUSED int fd, G_GNUC_UNUSED short what, void *context)
{
    Timer *timer = context;
    timer->call(timer->context);
}

Timer *timer_new(struct event_base *loop, void (*call)(void *context), void *context)
{
    Timer *timer = g_new(Timer, 1);
    *timer = (Timer){evtimer_new(loop, on_time, timer), call, context};
    return timer;
}

void timer_free(Timer *timer)
{
    if (timer)
        event_free(timer->event);
    g_free(timer);
}

void timer_set(Timer *timer, int64_t delay_ms)
{
    delay_ms = MAX(delay_ms, 0);
    (void)evtimer_add(timer->event, &((struct timeval){delay_ms / 1000, delay_ms % 1000 * 1000}));
}

void timer_set_unless_pending(Timer *timer, int64_t delay_ms)
{
    if (!evtimer_pending(timer->event, NULL))
        timer_set(timer, delay_ms);
}

void timer_cancel(Timer *timer)
{
    (void)evtimer_del(timer->event);
}
