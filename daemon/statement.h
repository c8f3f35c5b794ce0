#pragma once
#include "daemon/job.h"

typedef enum {
    STATEMENT_PENDING,
    STATEMENT_RUNNING,
    STATEMENT_SUCCEEDED, /* this and those below are ends */
    STATEMENT_FAILED,
    STATEMENT_CANCELED,
    STATEMENT_CLOSED, /* it succeeded, but its result is gone */
} StatementState;

/* A query and its result. It lives in memory and under DIR/tmp, for a time and while there is room. */
typedef struct {
    Daemon *daemon;
    char *id;
    char *folder; /* of its chunks */
    StatementState state;
    Job *job;
    cJSON *reply;  /* the worker's, once it has succeeded */
    GError *error; /* once it has failed */
    bool has_timed_out;
    int64_t since_ms; /* the timer_now_ms at which it was accepted, first ran, or ended */
    int64_t request_bytes, result_bytes;
    Timer *timer;
} Statement;

/* Takes `query`, which has the members of a query request (engine/protocol.h) but kind and folder. The daemon
 * owns the result. WEIR_ERROR_OUT_OF_MEMORY if too many are unfinished. */
Statement *statement_start(Daemon *daemon, cJSON *query, GError **error);
Statement *statement_find(Daemon *daemon, const char *id, GError **error);
/* Does nothing once it has ended. */
void statement_cancel(Statement *statement);
/* Cancels and frees it. */
void statement_forget(Statement *statement);

/* For the daemon's table of statements. */
void statement_free(void *data);
