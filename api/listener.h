#pragma once
#include <glib.h>
#include <netinet/in.h>
#include <stdbool.h>

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} Address;

/* Where the API is to listen. */
typedef struct {
    Address address;
    int socket; /* -1 until it is open */
    bool has_tls;
} Listener;

/* Takes the socket that systemd passed, if it passed one. Otherwise reads HOST:PORT, where HOST is localhost
 * or an address (IPv6 in brackets). Beyond loopback, WEIR_ERROR_INVALID unless there is TLS or a proxy. */
bool listener_plan(Listener *listener, const char *text, bool has_tls, bool is_behind_proxy, GError **error);
/* The caller then owns the socket. */
bool listener_open(Listener *listener, GError **error);

/* For g_free. The local one has loopback in place of an address that stands for all. */
char *listener_url(const Listener *listener);
char *listener_local_url(const Listener *listener);
