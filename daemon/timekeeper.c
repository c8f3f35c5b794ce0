#include "daemon/timekeeper.h"

#include "base/clock.h"
#include "daemon/duty.h"
#include "daemon/log.h"
#include "storage/clock_jumps.h"

bool timekeeper_start(Daemon *daemon, GError **error)
{
    db_begin(daemon->db);
    daemon->clock_lead_ms = clock_jumps_last(daemon->db).lead_ms;
    clock_set_steady(clock_jumps_resume(daemon->db, clock_now_ms()));
    return db_end(daemon->db, error);
}

static char *describe_span(int64_t ms)
{
    static const struct {
        int64_t seconds;
        const char *name;
    } units[] = {{1, "seconds"}, {60, "minutes"}, {3600, "hours"}, {86400, "days"}};
    double seconds = (double)ms / 1000;
    size_t unit = 0;
    while (unit + 1 < G_N_ELEMENTS(units) && seconds >= 1.9 * (double)units[unit + 1].seconds)
        unit++;
    return g_strdup_printf("%.0f %s", seconds / (double)units[unit].seconds, units[unit].name);
}

void timekeeper_read_clock(Daemon *daemon)
{
    daemon->now_ms = clock_now_ms();
    int64_t steady_ms = clock_steady_ms();
    if (ABS(daemon->now_ms - steady_ms - daemon->clock_lead_ms) < CLOCK_JUMP_LEAST_MS)
        return;
    db_begin(daemon->db);
    const ClockJump jump = clock_jumps_add(daemon->db, daemon->now_ms, steady_ms);
    int64_t newest_event_ms = events_newest_ms(daemon->db);
    /* The step that follows meets the same trouble and reports it, and the one after that tries again. */
    if (!db_end(daemon->db, NULL))
        return;
    daemon->clock_lead_ms = jump.lead_ms;
    daemon->last_event_ms = daemon->event_ms = newest_event_ms;
    g_autofree char *span = describe_span(ABS(jump.by_ms));
    log_warning("the clock has jumped %s by %s; retention and timeouts go by the time that really passes",
                jump.by_ms > 0 ? "forwards" : "back", span);
    duty_wake(daemon->schedules);
}
