#include "daemon/duty.h"

#include "base/clock.h"
#include "daemon/step.h"

/* Timers do not follow the time of day, so a long wait is checked against it now and then. */
enum { LONGEST_WAIT_MS = 10000, OUTAGE_WAIT_MS = 500 };

struct Duty {
    Daemon *daemon;
    int64_t (*work)(Daemon *daemon);
    Timer *timer;
};

static void perform(void *context)
{
    Duty *duty = context;
    Daemon *daemon = duty->daemon;
    int64_t due_ms = 0;
    if (!daemon->outage) {
        step_begin(daemon);
        due_ms = duty->work(daemon);
        (void)step_end(daemon, NULL);
    }
    if (daemon->outage)
        timer_set(duty->timer, OUTAGE_WAIT_MS);
    else if (due_ms)
        timer_set_unless_pending(duty->timer, MIN(due_ms - clock_now_ms(), LONGEST_WAIT_MS));
}

Duty *duty_new(Daemon *daemon, int64_t (*work)(Daemon *daemon))
{
    Duty *duty = g_new(Duty, 1);
    *duty = (Duty){daemon, work, timer_new(daemon->loop, perform, duty)};
    duty_wake(duty);
    return duty;
}

void duty_free(Duty *duty)
{
    if (duty)
        timer_free(duty->timer);
    g_free(duty);
}

void duty_wake(Duty *duty)
{
    if (!duty->daemon->options.is_private)
        timer_set(duty->timer, 0);
}
