#include "daemon/destination.h"

#include "base/error.h"

enum { URL_LENGTH_MAX = 2048 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CURLU, curl_url_cleanup)

/* For g_free; NULL if the URL lacks it. */
static char *part_of(CURLU *url, CURLUPart which)
{
    char *part = NULL;
    (void)curl_url_get(url, which, &part, CURLU_DEFAULT_PORT);
    char *copy = g_strdup(part);
    curl_free(part);
    return copy;
}

/* libcurl has resolved plain dot segments. A server may find more by decoding, or by reading \ as /. */
static bool may_climb(const char *path)
{
    g_autofree char *decoded = g_uri_unescape_string(path, NULL);
    return !decoded || strstr(decoded, "..") || strpbrk(decoded, "\\%");
}

static CURLU *parse(const char *text, GError **error)
{
    g_autoptr(CURLU) url = curl_url();
    bool is_url = strlen(text) <= URL_LENGTH_MAX && curl_url_set(url, CURLUPART_URL, text, 0) == CURLUE_OK;
    g_autofree char *scheme = part_of(url, CURLUPART_SCHEME), *user = part_of(url, CURLUPART_USER);
    g_autofree char *path = part_of(url, CURLUPART_PATH);
    if (!is_url || (g_strcmp0(scheme, "http") != 0 && g_strcmp0(scheme, "https") != 0))
        fail(error, WEIR_ERROR_INVALID,
             "A webhook's address is an http or https URL of at most %d characters.", URL_LENGTH_MAX);
    else if (user)
        fail(error, WEIR_ERROR_INVALID, "A webhook's URL must not hold a user name or password.");
    else if (may_climb(path))
        fail(error, WEIR_ERROR_INVALID, "The path of a webhook's URL must not hold '..', '\\' or '%%25'.");
    else
        return g_steal_pointer(&url);
    return NULL;
}

static char *origin_of(CURLU *url)
{
    g_autofree char *scheme = part_of(url, CURLUPART_SCHEME), *host = part_of(url, CURLUPART_HOST);
    g_autofree char *port = part_of(url, CURLUPART_PORT);
    g_autofree char *origin = g_strdup_printf("%s://%s:%s", scheme, host, port);
    return g_ascii_strdown(origin, -1);
}

char *destination_origin(const char *url)
{
    g_autoptr(CURLU) parsed = parse(url, NULL);
    return parsed ? origin_of(parsed) : g_strdup("an address that is not valid");
}

bool destinations_check(char **allowed, GError **error)
{
    for (; allowed && *allowed; allowed++) {
        g_autoptr(CURLU) url = parse(*allowed, error);
        if (url && !strpbrk(*allowed, "?#*"))
            continue;
        if (url)
            fail(error, WEIR_ERROR_INVALID,
                 "Give a scheme, a host, and a port or path if you like, but no ?, # or *.");
        g_prefix_error(error, "allow-webhook: ");
        return false;
    }
    return true;
}

static bool covers(CURLU *allowed, CURLU *url)
{
    g_autofree char *allowed_origin = origin_of(allowed), *origin = origin_of(url);
    g_autofree char *root = part_of(allowed, CURLUPART_PATH), *path = part_of(url, CURLUPART_PATH);
    if (!g_str_equal(allowed_origin, origin) || !g_str_has_prefix(path, root))
        return false;
    char next = path[strlen(root)];
    return !next || next == '/' || g_str_has_suffix(root, "/");
}

bool destination_check(char **allowed, const char *url, GError **error)
{
    g_autoptr(CURLU) parsed = parse(url, error);
    if (!parsed)
        return false;
    for (; allowed && *allowed; allowed++) {
        g_autoptr(CURLU) root = parse(*allowed, NULL);
        if (root && covers(root, parsed))
            return true;
    }
    g_autofree char *origin = origin_of(parsed);
    return fail(error, WEIR_ERROR_INVALID,
                "The webhook's URL at %s is not under any that the daemon's --allow-webhook names.", origin);
}
