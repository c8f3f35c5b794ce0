#pragma once
#include "daemon/daemon.h"

/* The API's Lanes: what runs, what waits and why, and the jobs that have ended within `last_ms`. Call within
 * a transaction. */
cJSON *lane_status(Daemon *daemon, int64_t last_ms);
