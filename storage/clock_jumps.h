#pragma once
#include "storage/db.h"

/* What state.db knows of jumps in the time of day. Call inside a transaction. */

typedef struct {
    int64_t lead_ms;   /* how far the time of day is ahead of the steady clock (base/clock.h) */
    int64_t by_ms;     /* the last jump that a daemon saw, or 0 */
    int64_t landed_ms; /* the time of day just after it */
    bool is_return;    /* it undid the one before */
} ClockJump;

/* Differences below this are drift, or a small correction. */
enum { CLOCK_JUMP_LEAST_MS = 10 * 1000 };

ClockJump clock_jumps_last(Db *db);

/* The steady time for a daemon that starts at `now_ms`: the time since the last one counts, but never
 * backwards. */
int64_t clock_jumps_resume(Db *db, int64_t now_ms);

/* Records that the time of day has jumped to `now_ms`, and keeps the timeouts of runs as long as they were.
 * If that undoes a jump forwards, the times recorded in between are put right, in the Delta logs too. */
ClockJump clock_jumps_add(Db *db, int64_t now_ms, int64_t steady_ms);
