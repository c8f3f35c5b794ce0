#pragma once
#include "cli/client.h"

/* Calls `visit` with each of the pipeline's events that match `filter`, oldest first. */
bool follow_events_each(Client *client, const char *pipeline_id, const char *filter,
                        void (*visit)(void *context, const cJSON *event), void *context, GError **error);

/* Prints the files that an event says are waiting, if it does. */
void follow_events_print_waiting(const cJSON *event);

/* Prints what the flows of a continuous update do after `since_ms`, until it ends or the user interrupts. */
bool follow_events_live(Client *client, const char *pipeline_id, const char *update_id, int64_t since_ms,
                        GError **error);
