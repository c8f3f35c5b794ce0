#pragma once
#include "api/request.h"

/* The clients that follow events as server-sent events. Each reads state.db at its own pace, so a slow one
 * holds one batch and nobody up. */
typedef struct EventStreams EventStreams;

/* `next_run` is set whenever the HTTP library has something new to do. */
EventStreams *event_streams_new(Daemon *daemon, Timer *next_run);
/* Has every stream end at the library's next run. This and the next accept NULL. */
void event_streams_end(EventStreams *streams);
/* Once the library has stopped. */
void event_streams_free(EventStreams *streams);

/* Answers with the events that `search`, which is copied, finds after the one numbered `after`. Returns NULL.
 */
cJSON *event_stream_open(Request *request, const EventSearch *search, int64_t after, GError **error);
