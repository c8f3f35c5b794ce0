#pragma once
#include "daemon/daemon.h"

/* Keeps jumps in the time of day from doing harm. Call outside any transaction. */

/* Sets the steady clock from state.db. */
bool timekeeper_start(Daemon *daemon, GError **error);
/* Sets the daemon's `now_ms`. If that has jumped, says so and records it. */
void timekeeper_read_clock(Daemon *daemon);
