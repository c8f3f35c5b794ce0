#pragma once
#include "daemon/daemon.h"

/* Rows on their way into a table's inbox (storage/inbox.h). Pushes that arrive together share one write and
 * one step. */

/* Called once, outside any step, with a reply to take or else an error. */
typedef void (*PushListener)(void *owner, cJSON *reply, const GError *error);

/* `body` and `key`, which may be NULL, are borrowed until the listener is called. By then the rows are
 * durable, or else none of them will be read. */
void push_start(Daemon *daemon, const char *pipeline_id, const char *table, const GString *body,
                const char *key, PushListener listener, void *owner);
