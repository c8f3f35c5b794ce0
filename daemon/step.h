#pragma once
#include "daemon/daemon.h"

/* A step is one transaction. It records something that happened with all that follows from it, down to the
 * attempts that start next; only then do workers hear of those. A step that writes nothing costs no sync.
 *
 * Memory changes freely within a step. If the transaction fails, daemon_start_over throws all of that away.
 */
void step_begin(Daemon *daemon);
bool step_end(Daemon *daemon, GError **error);

/* Calls `sequel` after the step is committed and its jobs are sent, in the order of asking. It may take a
 * step of its own. `destroy`, which may be NULL, gets `data` whether or not that happens. */
void step_then(Daemon *daemon, void (*sequel)(Daemon *daemon, void *data), void *data,
               GDestroyNotify destroy);

void step_add_event(Daemon *daemon, const Event *event);
/* Has those who follow events look again after this step, as adding an event does. */
void step_wake_followers(Daemon *daemon);
void step_tell_scheduler(Daemon *daemon, const SchedulerEvent *event);
