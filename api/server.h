#pragma once
#include "api/listener.h"
#include "daemon/daemon.h"

/* The HTTP server. It runs on the daemon's event loop. */
typedef struct Server Server;

Server *server_new(Daemon *daemon, Address address, GError **error);
/* Call after daemon_run. Clients that still wait are answered first. Accepts NULL. */
void server_free(Server *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Server, server_free)

const char *server_url(const Server *server);
