#include "cli/client.h"

#include "base/error.h"
#include "cli/terminal.h"

#include <curl/curl.h>

struct Client {
    CURL *curl;
    struct curl_slist *headers;
    char *base_url;
};

static size_t collect(const char *bytes, size_t size, size_t count, void *text)
{
    g_string_append_len(text, bytes, (gssize)(size * count));
    return size * count;
}

Client *client_new(const char *base_url, const char *token)
{
    Client *client = g_new0(Client, 1);
    client->base_url = g_strdup(base_url);
    client->headers = curl_slist_append(NULL, "Content-Type: application/json");
    if (token) {
        g_autofree char *authorization = g_strconcat("Authorization: Bearer ", token, NULL);
        client->headers = curl_slist_append(client->headers, authorization);
    }
    client->curl = curl_easy_init();
    curl_easy_setopt(client->curl, CURLOPT_HTTPHEADER, client->headers);
    curl_easy_setopt(client->curl, CURLOPT_WRITEFUNCTION, collect);
    curl_easy_setopt(client->curl, CURLOPT_PROTOCOLS_STR, "http,https");
    /* A proxy named in the environment would be handed the token. */
    curl_easy_setopt(client->curl, CURLOPT_PROXY, "");
    curl_easy_setopt(client->curl, CURLOPT_NOSIGNAL, 1L);
    /* Without a token this is a probe of an address that may be stale, and anything may listen there. */
    curl_easy_setopt(client->curl, CURLOPT_TIMEOUT, token ? 0L : 2L);
    return client;
}

void client_free(Client *client)
{
    if (!client)
        return;
    curl_easy_cleanup(client->curl);
    curl_slist_free_all(client->headers);
    g_free(client->base_url);
    g_free(client);
}

/* cJSON would end a string at an escaped NUL. */
static void keep_nuls(char *json)
{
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

static cJSON *perform(Client *client, const char *method, const char *url, const char *sent, size_t length,
                      GError **error)
{
    g_autoptr(GString) received = g_string_new(NULL);
    curl_easy_setopt(client->curl, CURLOPT_URL, url);
    curl_easy_setopt(client->curl, CURLOPT_CUSTOMREQUEST, method);
    curl_easy_setopt(client->curl, CURLOPT_WRITEDATA, received);
    curl_easy_setopt(client->curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)length);
    if (sent)
        curl_easy_setopt(client->curl, CURLOPT_POSTFIELDS, sent);
    else
        curl_easy_setopt(client->curl, CURLOPT_HTTPGET, 1L);
    CURLcode outcome = curl_easy_perform(client->curl);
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
    return perform(client, method, url->str, sent, sent ? strlen(sent) : 0, error);
}

cJSON *client_post_lines(Client *client, const char *path, const char *lines, size_t length,
                         const char *idempotency_key, GError **error)
{
    struct curl_slist *headers = curl_slist_append(NULL, "Content-Type: application/x-ndjson");
    for (const struct curl_slist *header = client->headers->next; header; header = header->next)
        headers = curl_slist_append(headers, header->data);
    g_autofree char *key = idempotency_key ? g_strconcat("Idempotency-Key: ", idempotency_key, NULL) : NULL;
    if (key)
        headers = curl_slist_append(headers, key);
    g_autofree char *url = g_strconcat(client->base_url, path, NULL);
    curl_easy_setopt(client->curl, CURLOPT_HTTPHEADER, headers);
    cJSON *reply = perform(client, "POST", url, lines, length, error);
    curl_easy_setopt(client->curl, CURLOPT_HTTPHEADER, client->headers);
    curl_slist_free_all(headers);
    return reply;
}

bool client_send(Client *client, const char *method, const cJSON *body, GError **error, const char *path)
{
    g_autoptr(cJSON) reply = client_call(client, method, body, error, "%s", path);
    return reply != NULL;
}
