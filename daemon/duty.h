#pragma once
#include "daemon/daemon.h"

/* Work whose times of day are kept in state.db. It is done in a step of its own: at start-up, when it is due,
 * when it is woken, and after an outage. A private daemon does none. */
typedef struct Duty Duty;

/* `work` returns when it is next due, in milliseconds since the epoch, or 0 for not until it is woken. It
 * must bear being called early. */
Duty *duty_new(Daemon *daemon, int64_t (*work)(Daemon *daemon));
/* Accepts NULL. */
void duty_free(Duty *duty);

/* Has the work done at the loop's next turn. It may be called within a step. */
void duty_wake(Duty *duty);
