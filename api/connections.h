#pragma once
#include "daemon/timer.h"

#include <microhttpd.h>

enum { CONNECTIONS_MAX = 2000, PATIENCE_SECONDS = 30 };

/* Hangs up on clients that keep the daemon waiting: when their time is up, or when their place is needed. The
 * library's own time limit starts anew at each byte. */
typedef struct {
    struct event_base *loop;
    int count;
    Timer *next_run; /* of the library */
    GQueue awaited;  /* those whose turn it is, with the one that has been silent longest first */
} Connections;

/* For MHD_OPTION_NOTIFY_CONNECTION, with a Connections. */
void connections_notify(void *connections, struct MHD_Connection *connection, void **context,
                        enum MHD_ConnectionNotificationCode code);

/* It is the client's turn: to send a request, or to take a reply of `reply_bytes`. */
void connection_await(struct MHD_Connection *connection, size_t reply_bytes);
/* The client has sent something of use. That gains it no time, but others lose their places first. */
void connection_note_progress(struct MHD_Connection *connection);
/* It is the daemon's turn. */
void connection_serve(struct MHD_Connection *connection);
