#include "daemon/courier.h"

#include "daemon/timer.h"

#include <curl/curl.h>

enum { TIME_LIMIT_MS = 15000 };

struct Courier {
    struct event_base *loop;
    CourierReport report;
    void *owner;
    CURLM *multi;
    Timer *timer;
    GHashTable *transfers; /* by their CURL */
    GHashTable *watches;   /* a socket to its event */
};

typedef struct {
    CURLM *multi;
    CURL *curl;
    struct curl_slist *headers;
    void *parcel;
} Transfer;

static void transfer_free(void *data)
{
    Transfer *transfer = data;
    (void)curl_multi_remove_handle(transfer->multi, transfer->curl);
    curl_easy_cleanup(transfer->curl);
    curl_slist_free_all(transfer->headers);
    g_free(transfer);
}

static void finish(Courier *courier, CURL *curl, CURLcode code)
{
    long status = 0;
    (void)curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    g_autofree char *outcome =
        status ? g_strdup_printf("it answered %ld", status) : g_strdup(curl_easy_strerror(code));
    void *parcel = ((Transfer *)g_hash_table_lookup(courier->transfers, curl))->parcel;
    g_hash_table_remove(courier->transfers, curl);
    courier->report(courier->owner, parcel, status, outcome);
}

static void act(Courier *courier, curl_socket_t socket, int readiness)
{
    int count = 0;
    (void)curl_multi_socket_action(courier->multi, socket, readiness, &count);
    for (const CURLMsg *message; (message = curl_multi_info_read(courier->multi, &count));)
        if (message->msg == CURLMSG_DONE)
            finish(courier, message->easy_handle, message->data.result);
}

static void on_ready(int socket, short what, void *courier)
{
    act(courier, socket, (what & EV_READ ? CURL_CSELECT_IN : 0) | (what & EV_WRITE ? CURL_CSELECT_OUT : 0));
}

static void on_time(void *courier)
{
    act(courier, CURL_SOCKET_TIMEOUT, 0);
}

static int watch_socket(G_GNUC_UNUSED CURL *curl, curl_socket_t socket, int wanted, void *context,
                        G_GNUC_UNUSED void *unused)
{
    Courier *courier = context;
    g_hash_table_remove(courier->watches, &socket);
    if (wanted == CURL_POLL_REMOVE)
        return 0;
    int what = (wanted & CURL_POLL_IN ? EV_READ : 0) | (wanted & CURL_POLL_OUT ? EV_WRITE : 0);
    struct event *watch = event_new(courier->loop, socket, (short)(what | EV_PERSIST), on_ready, courier);
    g_hash_table_insert(courier->watches, g_memdup2(&socket, sizeof socket), watch);
    return event_add(watch, NULL);
}

static int set_timer(G_GNUC_UNUSED CURLM *multi, long delay_ms, void *context)
{
    Courier *courier = context;
    if (delay_ms < 0)
        timer_cancel(courier->timer);
    else
        timer_set(courier->timer, delay_ms);
    return 0;
}

Courier *courier_new(struct event_base *loop, CourierReport report, void *owner)
{
    (void)curl_global_init(CURL_GLOBAL_DEFAULT);
    Courier *courier = g_new(Courier, 1);
    *courier = (Courier){loop,
                         report,
                         owner,
                         curl_multi_init(),
                         timer_new(loop, on_time, courier),
                         g_hash_table_new_full(NULL, NULL, NULL, transfer_free),
                         g_hash_table_new_full(g_int_hash, g_int_equal, g_free, (GDestroyNotify)event_free)};
    (void)curl_multi_setopt(courier->multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
    (void)curl_multi_setopt(courier->multi, CURLMOPT_SOCKETDATA, courier);
    (void)curl_multi_setopt(courier->multi, CURLMOPT_TIMERFUNCTION, set_timer);
    (void)curl_multi_setopt(courier->multi, CURLMOPT_TIMERDATA, courier);
    return courier;
}

void courier_free(Courier *courier)
{
    if (!courier)
        return;
    g_hash_table_unref(courier->transfers);
    (void)curl_multi_cleanup(courier->multi);
    g_hash_table_unref(courier->watches);
    timer_free(courier->timer);
    g_free(courier);
    curl_global_cleanup();
}

/* Workers must not inherit it. */
static curl_socket_t open_socket(G_GNUC_UNUSED void *unused, G_GNUC_UNUSED curlsocktype purpose,
                                 struct curl_sockaddr *address)
{
    return socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
}

/* The status is all that matters, so the transfer ends where the body begins. */
static size_t refuse_body(G_GNUC_UNUSED char *bytes, G_GNUC_UNUSED size_t size, G_GNUC_UNUSED size_t count,
                          G_GNUC_UNUSED void *unused)
{
    return 0;
}

void courier_post(Courier *courier, const char *url, const char *idempotency_key, const char *body,
                  void *parcel)
{
    g_autofree char *key_header = g_strconcat("Idempotency-Key: ", idempotency_key, NULL);
    struct curl_slist *headers = curl_slist_append(NULL, "Content-Type: application/json");
    headers = curl_slist_append(curl_slist_append(headers, "Expect:"), key_header);
    CURL *curl = curl_easy_init();
    (void)curl_easy_setopt(curl, CURLOPT_URL, url);
    (void)curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
    (void)curl_easy_setopt(curl, CURLOPT_PROXY, "");
    (void)curl_easy_setopt(curl, CURLOPT_USERAGENT, "weir/" WEIR_VERSION);
    (void)curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    (void)curl_easy_setopt(curl, CURLOPT_COPYPOSTFIELDS, body);
    (void)curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, refuse_body);
    (void)curl_easy_setopt(curl, CURLOPT_OPENSOCKETFUNCTION, open_socket);
    (void)curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)TIME_LIMIT_MS);
    (void)curl_easy_setopt(curl, CURLOPT_FORBID_REUSE, 1L);
    (void)curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    /* Otherwise a transfer that times out while its host is being looked up waits for the resolver. */
    (void)curl_easy_setopt(curl, CURLOPT_QUICK_EXIT, 1L);
    g_hash_table_insert(courier->transfers, curl,
                        g_memdup2(&(Transfer){courier->multi, curl, headers, parcel}, sizeof(Transfer)));
    (void)curl_multi_add_handle(courier->multi, curl);
}
