#pragma once
#include "daemon/daemon.h"

typedef struct Request Request;

/* Returns the reply, for the server to free; or NULL, having set `error` or put the answer off. */
typedef cJSON *(*Handler)(Request *request, GError **error);

/* One authenticated call of a route. */
struct Request {
    Daemon *daemon;
    /* The body and the query. Query values are strings, or lists where a key repeats. */
    cJSON *arguments;
    cJSON *parameters; /* the path's, by name */
    const GString *body;
    const char *idempotency_key; /* the header's value, checked; or NULL */
    struct EventStreams *streams;
};

/* Puts the answer off until the update or statement `id` ends or the time is up, and then lets `then` give
 * it, which has the parameters but no longer the body or the arguments. Returns NULL. */
cJSON *request_wait(Request *request, const char *id, int64_t limit_ms, Handler then);

/* Answers with a copy of `text` in place of JSON. Returns NULL. */
cJSON *request_send_text(Request *request, const char *content_type, const char *text);
/* The same for a text that lasts as long as the program. */
cJSON *request_send_static(Request *request, const char *content_type, const char *text);

/* For answers that need the HTTP library. The first takes `response` and returns NULL. */
struct MHD_Response;
cJSON *request_send_response(Request *request, unsigned status, const char *content_type,
                             struct MHD_Response *response);
struct MHD_Connection *request_connection(const Request *request);

/* Whether the token that it came with has not been replaced since. */
bool request_token_holds(const Request *request);

/* "" if it was not sent. */
const char *request_header(const Request *request, const char *name);

/* Puts the answer off until request_answer, which takes `reply` or else reports `error`. */
void request_defer(Request *request);
void request_answer(Request *request, cJSON *reply, const GError *error);
