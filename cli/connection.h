#pragma once
#include "cli/client.h"

/* A command's use of the daemon that holds a data folder. */
typedef struct {
    Client *client;
    GPid private_daemon; /* 0 unless this command started the daemon */
    int clients_fd;      /* DIR/clients, locked shared: a private daemon stays while anyone holds it */
} Connection;

/* Connects to the daemon that holds the existing `folder`. If there is none, starts a private one, adding
 * `serve_options` (NULL-terminated, or NULL) to its arguments; a G_OPTION_ERROR says that it refused them. */
Connection *connection_open(const char *folder, char **serve_options, GError **error);

/* Waits for the command's own private daemon to exit, unless other commands still use it. Accepts NULL. */
void connection_close(Connection *connection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Connection, connection_close)
