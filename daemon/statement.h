#pragma once
#include "daemon/job.h"

enum { STATEMENT_KEPT_MS = 60 * 60 * 1000, STATEMENTS_MAX = 10000 };

typedef enum {
    STATEMENT_PENDING,
    STATEMENT_RUNNING,
    STATEMENT_SUCCEEDED, /* this and those below are ends */
    STATEMENT_FAILED,
    STATEMENT_CANCELED,
} StatementState;

/* A query and its result. It lives in memory and under DIR/tmp, until STATEMENT_KEPT_MS after its end. */
typedef struct {
    Daemon *daemon;
    char *id;
    char *folder; /* of its chunks */
    StatementState state;
    Job *job;
    cJSON *reply;  /* the worker's, once it has succeeded */
    GError *error; /* once it has failed */
    Timer *expiry;
} Statement;

/* `query` has the members of a query request (engine/protocol.h) but kind and folder. The daemon owns the
 * result. WEIR_ERROR_OUT_OF_MEMORY if it already holds STATEMENTS_MAX. */
Statement *statement_start(Daemon *daemon, const cJSON *query, GError **error);
Statement *statement_find(Daemon *daemon, const char *id, GError **error);
/* Does nothing once it has ended. */
void statement_cancel(Statement *statement);
/* Cancels and frees it. */
void statement_forget(Statement *statement);

/* For the daemon's table of statements. */
void statement_free(void *data);
