#pragma once
#include "api/listener.h"
#include "daemon/daemon.h"

/* The HTTP server. It runs on the daemon's event loop. */
typedef struct Server Server;

/* Opens the listener and takes its socket. With TLS, a certificate must have been loaded. */
Server *server_new(Daemon *daemon, Listener *listener, GError **error);
/* Call after daemon_stop. Clients that still wait are answered first. Accepts NULL. */
void server_free(Server *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Server, server_free)
