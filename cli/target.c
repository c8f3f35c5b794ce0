#include "cli/target.h"

#include "daemon/folder.h"

#include <arpa/inet.h>

static bool misuse(GError **error, const char *message)
{
    g_set_error_literal(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, message);
    return false;
}

static void fill(char **value, const char *variable)
{
    const char *text = g_getenv(variable);
    if (!*value && text && *text)
        *value = g_strdup(text);
}

static bool is_loopback(const char *host)
{
    struct in_addr address;
    return g_str_equal(host, "localhost") || g_str_equal(host, "::1") ||
           (inet_pton(AF_INET, host, &address) == 1 &&
            ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET);
}

static bool settle_url(Target *target, GError **error)
{
    g_autoptr(GUri) uri = g_uri_parse(target->url, G_URI_FLAGS_NONE, NULL);
    const char *host = uri ? g_uri_get_host(uri) : NULL;
    if (!host || !*host || g_uri_get_userinfo(uri) || g_uri_get_query(uri) || g_uri_get_fragment(uri) ||
        !g_strv_contains((const char *[]){"http", "https", NULL}, g_uri_get_scheme(uri)))
        return misuse(error, "--url takes an address such as https://weir.example.com:8470");
    if (g_str_equal(g_uri_get_scheme(uri), "http") && !is_loopback(host))
        return misuse(error,
                      "beyond loopback --url needs https, or the token would cross the network in clear");
    while (g_str_has_suffix(target->url, "/"))
        *strrchr(target->url, '/') = '\0';
    fill(&target->token_file, "WEIR_TOKEN_FILE");
    fill(&target->ca_file, "WEIR_CA_FILE");
    return target->token_file || g_getenv("WEIR_TOKEN") ||
           misuse(error, "--url needs --token-file, or the token in WEIR_TOKEN");
}

bool target_settle(Target *target, GError **error)
{
    if (!target->data && !target->url) {
        fill(&target->data, "WEIR_DATA");
        fill(&target->url, "WEIR_URL");
    }
    if (target->data && target->url)
        return misuse(error, "give either --data (WEIR_DATA) or --url (WEIR_URL), not both");
    if (target->url)
        return settle_url(target, error);
    if (!target->data)
        return misuse(error, "--data is missing");
    return (!target->token_file && !target->ca_file) ||
           misuse(error, "--token-file and --ca-file go with --url");
}

Connection *connection_to(Target *target, GError **error)
{
    if (!target_settle(target, error))
        return NULL;
    if (target->data)
        return folder_check_exists(target->data, error) ? connection_open(target->data, NULL, error) : NULL;
    const Credentials credentials = {g_getenv("WEIR_TOKEN"), target->token_file, target->ca_file};
    Connection *connection = g_new(Connection, 1);
    *connection = (Connection){client_new(target->url, &credentials), .clients_fd = -1};
    return connection;
}

void target_clear(Target *target)
{
    g_free(target->data);
    g_free(target->url);
    g_free(target->token_file);
    g_free(target->ca_file);
}
