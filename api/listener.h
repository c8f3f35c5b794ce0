#pragma once
#include <glib.h>
#include <netinet/in.h>
#include <stdbool.h>

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} Address;

/* Reads HOST:PORT, where HOST is localhost or a loopback address (IPv6 in brackets). WEIR_ERROR_INVALID
 * otherwise. */
bool address_parse(const char *text, Address *address, GError **error);

/* Returns a listening socket and sets `url`, for g_free, to where it listens; or returns -1. */
int listener_open(Address address, char **url, GError **error);
