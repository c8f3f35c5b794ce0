#include "cli/client.h"

#include "base/error.h"
#include "cli/terminal.h"

#include <curl/curl.h>

enum { TRIES_MAX = 30 };

struct Client {
    CURL *curl;
    char *base_url, *token, *token_file, *pin_file;
};

typedef struct curl_slist Headers;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Headers, curl_slist_free_all)

static size_t collect(const char *bytes, size_t size, size_t count, void *text)
{
    g_string_append_len(text, bytes, (gssize)(size * count));
    return size * count;
}

Client *client_new(const char *base_url, const Credentials *credentials)
{
    Client *client = g_new(Client, 1);
    *client = (Client){curl_easy_init(), g_strdup(base_url), g_strdup(credentials->token),
                       g_strdup(credentials->token_file),
                       g_str_has_prefix(base_url, "https:") ? g_strdup(credentials->pin_file) : NULL};
    if (credentials->ca_file) {
        curl_easy_setopt(client->curl, CURLOPT_CAINFO, credentials->ca_file);
        curl_easy_setopt(client->curl, CURLOPT_CAPATH, NULL);
    }
    curl_easy_setopt(client->curl, CURLOPT_CONNECTTIMEOUT, 30L);
    curl_easy_setopt(client->curl, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(client->curl, CURLOPT_WRITEFUNCTION, collect);
    curl_easy_setopt(client->curl, CURLOPT_PROTOCOLS_STR, "http,https");
    /* A proxy named in the environment would be handed the token. */
    curl_easy_setopt(client->curl, CURLOPT_PROXY, "");
    curl_easy_setopt(client->curl, CURLOPT_NOSIGNAL, 1L);
    /* Without a token this is a probe of an address that may be stale, and anything may listen there. */
    curl_easy_setopt(client->curl, CURLOPT_TIMEOUT, client->token || client->token_file ? 0L : 2L);
    return client;
}

void client_free(Client *client)
{
    if (!client)
        return;
    curl_easy_cleanup(client->curl);
    g_free(client->token);
    g_free(client->token_file);
    g_free(client->pin_file);
    g_free(client->base_url);
    g_free(client);
}

/* cJSON would end a string at an escaped NUL. */
static void keep_nuls(char *json)
{
    if (!strstr(json, "\\u0000"))
        return;
    char *to = json;
    for (const char *from = json; *from;) {
        if (*from == '\\' && strncmp(from, "\\u0000", strlen("\\u0000")) == 0) {
            to = mempcpy(to, TEXT_NUL, strlen(TEXT_NUL));
            from += strlen("\\u0000");
            continue;
        }
        if (*from == '\\' && from[1])
            *to++ = *from++;
        *to++ = *from++;
    }
    *to = '\0';
}

static cJSON *read_reply(long status, char *text, GError **error)
{
    keep_nuls(text);
    if (status == 200)
        return json_parse(text, error);
    g_autoptr(cJSON) envelope = json_parse(text, NULL);
    const char *message = json_string(envelope, "message");
    WeirError code = status == 404   ? WEIR_ERROR_NOT_FOUND
                     : status == 409 ? WEIR_ERROR_CONFLICT
                                     : WEIR_ERROR_INVALID;
    if (message)
        fail(error, code, "%s", message);
    else
        fail(error, code, "the daemon answered with HTTP status %ld", status);
    return NULL;
}

static bool read_credentials(Client *client, GError **error)
{
    g_autofree char *token = NULL, *pin = NULL;
    if ((client->token_file && !g_file_get_contents(client->token_file, &token, NULL, error)) ||
        (client->pin_file && !g_file_get_contents(client->pin_file, &pin, NULL, error)))
        return false;
    if (token) {
        g_free(client->token);
        client->token = g_steal_pointer(&token);
    }
    /* The checks are dropped only once the pin stands in for them. */
    if (pin && curl_easy_setopt(client->curl, CURLOPT_PINNEDPUBLICKEY, pin) == CURLE_OK) {
        curl_easy_setopt(client->curl, CURLOPT_SSL_VERIFYPEER, 0L);
        curl_easy_setopt(client->curl, CURLOPT_SSL_VERIFYHOST, 0L);
    }
    return !client->token || !strpbrk(g_strstrip(client->token), "\r\n") ||
           fail(error, WEIR_ERROR_INVALID, "%s holds more than a token", client->token_file ?: "WEIR_TOKEN");
}

/* A NULL value leaves the header out. */
static Headers *add_header(Headers *headers, const char *start, const char *value)
{
    g_autofree char *line = g_strconcat(start, value, NULL);
    return value ? curl_slist_append(headers, line) : headers;
}

typedef struct {
    const char *bytes; /* NULL for none */
    size_t length;
    const char *type, *idempotency_key;
} Body;

/* The daemon says so, having changed nothing, when it has no room for a large request or reply. */
static bool is_asked_to_retry(CURL *curl)
{
    long status = 0;
    curl_off_t seconds = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &seconds);
    return status == 429 && seconds > 0;
}

static cJSON *perform(Client *client, const char *method, const char *url, Body body, GError **error)
{
    if (!read_credentials(client, error))
        return NULL;
    g_autoptr(Headers) headers = add_header(NULL, "Content-Type: ", body.type);
    headers = add_header(headers, "Authorization: Bearer ", client->token);
    headers = add_header(headers, "Idempotency-Key: ", body.idempotency_key);
    g_autoptr(GString) received = g_string_new(NULL);
    curl_easy_setopt(client->curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(client->curl, CURLOPT_URL, url);
    curl_easy_setopt(client->curl, CURLOPT_CUSTOMREQUEST, method);
    curl_easy_setopt(client->curl, CURLOPT_WRITEDATA, received);
    curl_easy_setopt(client->curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)body.length);
    if (body.bytes)
        curl_easy_setopt(client->curl, CURLOPT_POSTFIELDS, body.bytes);
    else
        curl_easy_setopt(client->curl, CURLOPT_HTTPGET, 1L);
    CURLcode outcome = curl_easy_perform(client->curl);
    for (int tries = 1; tries < TRIES_MAX && outcome == CURLE_OK && is_asked_to_retry(client->curl);
         tries++) {
        g_usleep(G_USEC_PER_SEC);
        g_string_truncate(received, 0);
        outcome = curl_easy_perform(client->curl);
    }
    if (outcome == CURLE_PEER_FAILED_VERIFICATION) {
        fail(error, WEIR_ERROR_INVALID,
             "the certificate of %s is not trusted. It must be current, be for that host name, and come from "
             "one of the system's authorities or from that of --ca-file",
             client->base_url);
        return NULL;
    }
    if (outcome != CURLE_OK) {
        fail(error, WEIR_ERROR_PASSING, "no answer from the daemon at %s: %s", client->base_url,
             curl_easy_strerror(outcome));
        return NULL;
    }
    long status = 0;
    curl_easy_getinfo(client->curl, CURLINFO_RESPONSE_CODE, &status);
    return read_reply(status, received->str, error);
}

cJSON *client_call(Client *client, const char *method, const cJSON *body, GError **error, const char *path,
                   ...)
{
    g_autoptr(GString) url = g_string_new(client->base_url);
    va_list arguments;
    va_start(arguments, path);
    g_string_append_vprintf(url, path, arguments);
    va_end(arguments);

    g_autofree char *sent = body ? json_print(body) : NULL;
    return perform(client, method, url->str, (Body){sent, sent ? strlen(sent) : 0, "application/json"},
                   error);
}

cJSON *client_post_lines(Client *client, const char *path, const char *lines, size_t length,
                         const char *idempotency_key, GError **error)
{
    g_autofree char *url = g_strconcat(client->base_url, path, NULL);
    return perform(client, "POST", url, (Body){lines, length, "application/x-ndjson", idempotency_key},
                   error);
}

bool client_send(Client *client, const char *method, const cJSON *body, GError **error, const char *path)
{
    g_autoptr(cJSON) reply = client_call(client, method, body, error, "%s", path);
    return reply != NULL;
}
