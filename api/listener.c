#include "api/listener.h"

#include "base/error.h"

#include <arpa/inet.h>
#include <glib-unix.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

static bool parse_address(const char *text, Address *address, GError **error)
{
    const char *colon = strrchr(text, ':');
    guint64 port = 0;
    if (!colon || !g_ascii_string_to_unsigned(colon + 1, 10, 0, G_MAXUINT16, &port, NULL))
        return fail(error, WEIR_ERROR_INVALID, "'%s' is not HOST:PORT", text);
    bool is_v6 = *text == '[' && colon[-1] == ']';
    g_autofree char *host = is_v6 ? g_strndup(text + 1, colon - text - 2) : g_strndup(text, colon - text);
    *address = is_v6 ? (Address){.v6 = {.sin6_family = AF_INET6, .sin6_port = htons(port)}}
                     : (Address){.v4 = {.sin_family = AF_INET, .sin_port = htons(port)}};
    return inet_pton(address->any.sa_family, g_str_equal(host, "localhost") ? "127.0.0.1" : host,
                     is_v6 ? (void *)&address->v6.sin6_addr : &address->v4.sin_addr) == 1 ||
           fail(error, WEIR_ERROR_INVALID,
                "'%s' is neither localhost nor an address such as 0.0.0.0 or [::1]", host);
}

static bool is_loopback(const Address *address)
{
    return address->any.sa_family == AF_INET6
               ? IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr)
               : ntohl(address->v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

static bool read_address(Listener *listener)
{
    return getsockname(listener->socket, &listener->address.any, &(socklen_t){sizeof(Address)}) == 0;
}

static bool adopt(Listener *listener, int passed, GError **error)
{
    if (passed != 1 || sd_is_socket_inet(SD_LISTEN_FDS_START, AF_UNSPEC, SOCK_STREAM, true, 0) <= 0)
        return fail(error, WEIR_ERROR_INVALID, "the socket unit must pass one listening TCP socket");
    listener->socket = SD_LISTEN_FDS_START;
    return g_unix_set_fd_nonblocking(listener->socket, true, error) &&
           (read_address(listener) || fail_errno(error, "cannot use the socket that was passed"));
}

bool listener_plan(Listener *listener, const char *text, bool has_tls, bool is_behind_proxy, GError **error)
{
    *listener = (Listener){.socket = -1, .has_tls = has_tls};
    /* This also keeps the socket and its variables from children. */
    int passed = sd_listen_fds(true);
    if (!(passed ? adopt(listener, passed, error) : parse_address(text, &listener->address, error)))
        return false;
    g_autofree char *url = listener_url(listener);
    return is_loopback(&listener->address) || has_tls || is_behind_proxy ||
           fail(error, WEIR_ERROR_INVALID,
                "%s is not a loopback address: without TLS the token would cross the network in clear. Give "
                "--tls-cert and --tls-key, or --behind-proxy if a proxy does TLS.",
                url);
}

bool listener_open(Listener *listener, GError **error)
{
    if (listener->socket >= 0)
        return true;
    g_autofree char *wanted = listener_url(listener);
    int fd = listener->socket =
        socket(listener->address.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(fd, &listener->address.any, sizeof(Address)) == 0 && listen(fd, SOMAXCONN) == 0 &&
        read_address(listener))
        return true;
    fail_errno(error, "cannot listen on %s", wanted);
    if (fd >= 0)
        (void)close(fd);
    listener->socket = -1;
    return false;
}

char *listener_url(const Listener *listener)
{
    const Address *address = &listener->address;
    const char *scheme = listener->has_tls ? "https" : "http";
    char host[INET6_ADDRSTRLEN];
    if (address->any.sa_family == AF_INET6)
        return g_strdup_printf("%s://[%s]:%d", scheme,
                               inet_ntop(AF_INET6, &address->v6.sin6_addr, host, sizeof host),
                               ntohs(address->v6.sin6_port));
    return g_strdup_printf("%s://%s:%d", scheme, inet_ntop(AF_INET, &address->v4.sin_addr, host, sizeof host),
                           ntohs(address->v4.sin_port));
}

char *listener_local_url(const Listener *listener)
{
    Listener local = *listener;
    Address *address = &local.address;
    if (address->any.sa_family == AF_INET6 && IN6_IS_ADDR_UNSPECIFIED(&address->v6.sin6_addr))
        address->v6.sin6_addr = in6addr_loopback;
    else if (address->any.sa_family == AF_INET && address->v4.sin_addr.s_addr == INADDR_ANY)
        address->v4.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    return listener_url(&local);
}
