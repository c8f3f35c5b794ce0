#pragma once
#include "daemon/daemon.h"

/* Publishes flows' commits on a thread, one table at a time, so that the event loop can go on to the next
 * flows while the Delta log is synced. Call everything outside a step. */
typedef struct Publisher Publisher;

Publisher *publisher_new(Daemon *daemon);
/* Call once the background's tasks are done. Accepts NULL. */
void publisher_free(Publisher *publisher);

void publisher_add(Publisher *publisher, const char *table);
bool publisher_has(const Publisher *publisher, const char *table);
/* Returns once the thread is idle. It stays so until the loop's next turn, or the next publisher_add. */
void publisher_await(Publisher *publisher);
/* The caller is about to publish the table itself. */
void publisher_hand_over(Publisher *publisher, const char *table);
