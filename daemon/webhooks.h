#pragma once
#include "daemon/daemon.h"

/* Tells the URLs in a spec's `notifications` how its updates ended: at least once, and each URL in order. */
typedef struct Webhooks Webhooks;

#define ALERT_SUCCESS "on-update-success"
#define ALERT_FAILURE "on-update-failure"
#define ALERT_FATAL_FAILURE "on-update-fatal-failure" /* one that is not tried again */
#define ALERT_FLOW_FAILURE "on-flow-failure"

Webhooks *webhooks_new(Daemon *daemon);
/* Accepts NULL. Calls that are under way are made again after the next start. */
void webhooks_free(Webhooks *webhooks);

/* These two are called within the step in which it happens. */
struct Update;
/* The update has its last state. */
void webhooks_note_end(const struct Update *update, bool will_retry);
void webhooks_note_flow_failure(const struct Update *update, const char *flow, const char *message);
