#include "api/listener.h"

#include "base/error.h"

#include <arpa/inet.h>
#include <unistd.h>

bool address_parse(const char *text, Address *address, GError **error)
{
    const char *colon = strrchr(text, ':');
    guint64 port = 0;
    if (!colon || !g_ascii_string_to_unsigned(colon + 1, 10, 0, G_MAXUINT16, &port, NULL))
        return fail(error, WEIR_ERROR_INVALID, "'%s' is not HOST:PORT", text);
    g_autofree char *host = g_strndup(text, colon - text);
    if (g_str_equal(host, "[::1]")) {
        *address = (Address){
            .v6 = {.sin6_family = AF_INET6, .sin6_port = htons(port), .sin6_addr = in6addr_loopback}};
        return true;
    }
    *address = (Address){.v4 = {.sin_family = AF_INET, .sin_port = htons(port)}};
    return (inet_pton(AF_INET, g_str_equal(host, "localhost") ? "127.0.0.1" : host, &address->v4.sin_addr) ==
                1 &&
            ntohl(address->v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET) ||
           fail(error, WEIR_ERROR_INVALID,
                "'%s' is not a loopback address: without TLS the token would cross the network in clear",
                host);
}

static char *url_of(const Address *address)
{
    if (address->any.sa_family == AF_INET6)
        return g_strdup_printf("http://[::1]:%d", ntohs(address->v6.sin6_port));
    char host[INET_ADDRSTRLEN];
    return g_strdup_printf("http://%s:%d", inet_ntop(AF_INET, &address->v4.sin_addr, host, sizeof host),
                           ntohs(address->v4.sin_port));
}

int listener_open(Address address, char **url, GError **error)
{
    g_autofree char *wanted = url_of(&address);
    socklen_t length = sizeof address;
    int fd = socket(address.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(fd, &address.any, length) == 0 && listen(fd, SOMAXCONN) == 0 &&
        getsockname(fd, &address.any, &length) == 0) {
        *url = url_of(&address);
        return fd;
    }
    fail_errno(error, "cannot listen on %s", wanted);
    if (fd >= 0)
        (void)close(fd);
    return -1;
}
