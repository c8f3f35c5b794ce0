#include "api/server.h"

#include "api/arguments.h"
#include "api/connections.h"
#include "api/event_stream.h"
#include "api/pipeline_spec.h"
#include "api/routes.h"
#include "api/tls.h"
#include "base/error.h"
#include "daemon/log.h"

#include <microhttpd.h>

enum {
    ANSWERING_US = 1000,
    KEY_LENGTH_MAX = 255,
    HEAD_BYTES_MAX = 32 << 10,
    MESSAGE_BYTES_MAX = 8 << 10,
    WAITING_MAX = 1500,
    LARGE_BYTES_MAX = 16 << 20,
    /* A refused body is read to its end, unless it is said to be longer than this. */
    DROPPED_BYTES_MAX = 64 << 20,
    /* A request or reply of this size always finds room. The larger ones share the next two. */
    SMALL_BYTES = 16 << 10,
    HELD_REQUEST_BYTES_MAX = 64 << 20,
    HELD_REPLY_BYTES_MAX = 32 << 20,
};

struct Server {
    Daemon *daemon;
    struct MHD_Daemon *http;
    struct event *activity;
    Timer *next_run;
    EventStreams *streams;
    GQueue waiting; /* Exchange */
    GQueue due;     /* those whose wait is over */
    Timer *next_answers;
    Connections connections;
    size_t held_request_bytes, held_reply_bytes;
    bool closing;
};

/* A request and its answer. */
typedef struct {
    Request request; /* first, so that a handler's Request is its Exchange */
    Server *server;
    struct MHD_Connection *connection;
    char *path;
    const char *query;
    const char *target_end; /* in the library's copy of the request line */
    bool head_is_read;
    bool is_reader; /* it came with the read-only token */
    const Route *route;
    GString *body;
    size_t request_bytes; /* the memory that the body and the arguments take */
    unsigned status;
    struct MHD_Response *response;
    size_t reply_bytes;
    bool is_endless; /* its reply is a stream */
    bool deferred;
    bool suspended;
    GList place; /* among those waiting or due */
    char *awaited_id;
    Timer *wait_end;
    Handler then;
} Exchange;

static void run_http(void *context)
{
    Server *server = context;
    timer_cancel(server->next_run);
    (void)MHD_run(server->http);
    MHD_UNSIGNED_LONG_LONG delay_ms;
    if (MHD_get_timeout(server->http, &delay_ms) == MHD_YES)
        timer_set_unless_pending(server->next_run, (int64_t)delay_ms);
}

static void on_activity(G_GNUC_UNUSED int fd, G_GNUC_UNUSED short what, void *server)
{
    run_http(server);
}

static void set_content(Exchange *exchange, unsigned status, const char *content_type,
                        struct MHD_Response *response)
{
    exchange->status = status;
    exchange->response = response;
    (void)MHD_add_response_header(exchange->response, MHD_HTTP_HEADER_CONTENT_TYPE, content_type);
    (void)MHD_add_response_header(exchange->response, MHD_HTTP_HEADER_X_CONTENT_TYPE_OPTIONS, "nosniff");
    (void)MHD_add_response_header(exchange->response, MHD_HTTP_HEADER_CONTENT_SECURITY_POLICY,
                                  "default-src 'self'; base-uri 'none'; frame-ancestors 'none'");
}

static size_t shared_part(size_t bytes)
{
    return bytes > SMALL_BYTES ? bytes : 0;
}

/* Takes `text`. */
static void hold_text(Exchange *exchange, unsigned status, const char *content_type, char *text)
{
    exchange->reply_bytes = strlen(text);
    exchange->server->held_reply_bytes += shared_part(exchange->reply_bytes);
    set_content(exchange, status, content_type,
                MHD_create_response_from_buffer_with_free_callback(exchange->reply_bytes, text, g_free));
}

/* Takes `value`. */
static char *print(cJSON *value)
{
    char *text = json_print(value);
    cJSON_Delete(value);
    if (g_utf8_validate(text, -1, NULL))
        return text;
    /* Messages quote users' files, which need not be UTF-8. */
    g_autofree char *invalid = text;
    return g_utf8_make_valid(invalid, -1);
}

static void refuse(Exchange *exchange, unsigned status, const char *code, const char *message)
{
    /* It may quote whatever the client sent. */
    g_autofree char *start = g_strndup(message, MESSAGE_BYTES_MAX);
    cJSON *reply = cJSON_CreateObject();
    json_add_string(reply, "error_code", code);
    json_add_string(reply, "message", start);
    hold_text(exchange, status, "application/json", print(reply));
}

static void refuse_for_now(Exchange *exchange, const char *message)
{
    refuse(exchange, MHD_HTTP_TOO_MANY_REQUESTS, "RESOURCE_EXHAUSTED", message);
    (void)MHD_add_response_header(exchange->response, MHD_HTTP_HEADER_RETRY_AFTER, "1");
}

/* Takes `text`. The routes that change something have small replies, so a refusal here hides no change. */
static void set_text(Exchange *exchange, const char *content_type, char *text)
{
    if (exchange->server->held_reply_bytes < HELD_REPLY_BYTES_MAX || !shared_part(strlen(text))) {
        hold_text(exchange, MHD_HTTP_OK, content_type, text);
        return;
    }
    g_free(text);
    refuse_for_now(exchange, "Too many large replies are waiting to be read. Ask again shortly.");
}

cJSON *request_send_text(Request *request, const char *content_type, const char *text)
{
    set_text((Exchange *)request, content_type, g_strdup(text));
    request_defer(request);
    return NULL;
}

cJSON *request_send_static(Request *request, const char *content_type, const char *text)
{
    set_content((Exchange *)request, MHD_HTTP_OK, content_type,
                MHD_create_response_from_buffer(strlen(text), (char *)text, MHD_RESPMEM_PERSISTENT));
    request_defer(request);
    return NULL;
}

cJSON *request_send_response(Request *request, unsigned status, const char *content_type,
                             struct MHD_Response *response)
{
    Exchange *exchange = (Exchange *)request;
    set_content(exchange, status, content_type, response);
    exchange->is_endless = g_str_equal(content_type, "text/event-stream");
    request_defer(request);
    return NULL;
}

struct MHD_Connection *request_connection(const Request *request)
{
    return ((const Exchange *)request)->connection;
}

static void refuse_for(Exchange *exchange, const GError *error)
{
    /* No 503: Databricks' clients would hide it for five minutes while they retry. */
    static const struct {
        unsigned status;
        const char *code;
    } refusals[] = {
        [WEIR_ERROR_INVALID] = {400, "INVALID_PARAMETER_VALUE"},
        [WEIR_ERROR_NOT_FOUND] = {404, "RESOURCE_DOES_NOT_EXIST"},
        [WEIR_ERROR_CONFLICT] = {409, "RESOURCE_CONFLICT"},
        [WEIR_ERROR_DENIED] = {403, "PERMISSION_DENIED"},
        [WEIR_ERROR_DATA] = {400, "INVALID_PARAMETER_VALUE"},
        [WEIR_ERROR_PASSING] = {500, "IO_ERROR"},
        [WEIR_ERROR_OUT_OF_MEMORY] = {429, "RESOURCE_EXHAUSTED"},
        [WEIR_ERROR_DAMAGED] = {500, "DATA_LOSS"},
        [WEIR_ERROR_INTERNAL] = {500, "INTERNAL_ERROR"},
    };
    WeirError code = error_code(error);
    if (refusals[code].status == MHD_HTTP_INTERNAL_SERVER_ERROR)
        log_warning("%s %s: %s", exchange->route->method, exchange->path, error->message);
    refuse(exchange, refusals[code].status, refusals[code].code, error->message);
}

void request_answer(Request *request, cJSON *reply, const GError *error)
{
    Exchange *exchange = (Exchange *)request;
    if (exchange->is_reader)
        pipeline_spec_hide_webhooks(reply);
    if (reply)
        set_text(exchange, "application/json", print(reply));
    else
        refuse_for(exchange, error);
    if (!exchange->suspended)
        return;
    exchange->suspended = false;
    MHD_resume_connection(exchange->connection);
    /* Resuming does not wake the descriptor that the loop watches. */
    timer_set(exchange->server->next_run, 0);
}

void request_defer(Request *request)
{
    ((Exchange *)request)->deferred = true;
}

static void call(Exchange *exchange, Handler handler)
{
    g_autoptr(GError) error = NULL;
    exchange->deferred = false;
    cJSON *reply = handler(&exchange->request, &error);
    if (!exchange->deferred)
        request_answer(&exchange->request, reply, error);
}

static void end_wait(void *context)
{
    Exchange *exchange = context;
    g_queue_unlink(&exchange->server->waiting, &exchange->place);
    g_clear_pointer(&exchange->wait_end, timer_free);
    g_clear_pointer(&exchange->awaited_id, g_free);
    g_queue_push_tail_link(&exchange->server->due, &exchange->place);
    timer_set_unless_pending(exchange->server->next_answers, 0);
}

/* Hundreds may wait for one update, and other clients get their turn in between. */
static void answer_some(void *context)
{
    Server *server = context;
    int64_t deadline_us = g_get_monotonic_time() + ANSWERING_US;
    while (server->due.head && g_get_monotonic_time() < deadline_us) {
        Exchange *exchange = g_queue_pop_head_link(&server->due)->data;
        call(exchange, exchange->then);
    }
    if (server->due.head)
        timer_set(server->next_answers, 0);
}

cJSON *request_wait(Request *request, const char *id, int64_t limit_ms, Handler then)
{
    Exchange *exchange = (Exchange *)request;
    /* Nothing shows that the client of a suspended connection has gone, so waits could take every place. */
    if (exchange->server->waiting.length >= WAITING_MAX)
        end_wait(exchange->server->waiting.head->data);
    request_defer(request);
    exchange->awaited_id = g_strdup(id);
    exchange->then = then;
    exchange->wait_end = timer_new(request->daemon->loop, end_wait, exchange);
    timer_set(exchange->wait_end, limit_ms);
    g_queue_push_tail_link(&exchange->server->waiting, &exchange->place);
    return NULL;
}

static void on_end(void *listener, const char *id)
{
    for (GList *place = ((Server *)listener)->waiting.head; place;) {
        Exchange *exchange = place->data;
        place = place->next;
        if (g_str_equal(exchange->awaited_id, id))
            end_wait(exchange);
    }
}

static const char *header(const Exchange *exchange, const char *name)
{
    return MHD_lookup_connection_value(exchange->connection, MHD_HEADER_KIND, name) ?: "";
}

const char *request_header(const Request *request, const char *name)
{
    return header((const Exchange *)request, name);
}

static TokenKind token_of(const Exchange *exchange)
{
    static const char scheme[] = "Bearer ";
    const char *value = header(exchange, MHD_HTTP_HEADER_AUTHORIZATION);
    return g_ascii_strncasecmp(value, scheme, strlen(scheme)) == 0
               ? tokens_identify(exchange->server->daemon->options.folder->tokens, value + strlen(scheme))
               : TOKEN_NONE;
}

bool request_token_holds(const Request *request)
{
    return token_of((const Exchange *)request) != TOKEN_NONE;
}

static size_t body_limit(const Exchange *exchange)
{
    return exchange->route->is_large ? LARGE_BYTES_MAX : BODY_BYTES_MAX;
}

static void refuse_size(Exchange *exchange)
{
    g_autofree char *message = g_strdup_printf("The body is larger than %zu bytes.", body_limit(exchange));
    refuse(exchange, MHD_HTTP_CONTENT_TOO_LARGE, "REQUEST_TOO_LARGE", message);
}

static guint64 stated_length(const Exchange *exchange)
{
    return g_ascii_strtoull(header(exchange, MHD_HTTP_HEADER_CONTENT_LENGTH), NULL, 10);
}

static void read_head(Exchange *exchange, const char *method, const char *version)
{
    g_autoptr(GString) allowed = g_string_new(NULL);
    exchange->route = route_find(method, exchange->path, exchange->request.parameters, allowed);
    TokenKind token = exchange->route && exchange->route->needs_no_token ? TOKEN_FULL : token_of(exchange);
    exchange->is_reader = token == TOKEN_READ_ONLY;
    /* The library would cut the target short at a NUL, so that it named something else. */
    if (version != exchange->target_end + 1) {
        refuse(exchange, MHD_HTTP_BAD_REQUEST, "INVALID_PARAMETER_VALUE", "The request line is malformed.");
    } else if (token == TOKEN_NONE) {
        refuse(exchange, MHD_HTTP_UNAUTHORIZED, "UNAUTHENTICATED",
               "Send the contents of the data folder's file 'token' as 'Authorization: Bearer TOKEN'.");
        (void)MHD_add_response_header(exchange->response, MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Bearer");
    } else if (!exchange->route) {
        g_autofree char *message = g_strdup_printf("There is no route %s %s.", method, exchange->path);
        refuse(exchange, allowed->len ? MHD_HTTP_METHOD_NOT_ALLOWED : MHD_HTTP_NOT_FOUND,
               allowed->len ? "METHOD_NOT_ALLOWED" : "ENDPOINT_NOT_FOUND", message);
        if (allowed->len)
            (void)MHD_add_response_header(exchange->response, MHD_HTTP_HEADER_ALLOW, allowed->str);
    } else if (exchange->is_reader && !exchange->route->for_readers) {
        refuse(exchange, MHD_HTTP_FORBIDDEN, "PERMISSION_DENIED",
               "The read-only token may only read and run queries.");
    } else if (stated_length(exchange) > body_limit(exchange)) {
        refuse_size(exchange);
    }
}

static void set_weight(Exchange *exchange, size_t bytes)
{
    exchange->server->held_request_bytes += shared_part(bytes) - shared_part(exchange->request_bytes);
    exchange->request_bytes = bytes;
}

/* Refuses the request if there is no room for `bytes` more of it. */
static bool add_weight(Exchange *exchange, size_t bytes)
{
    set_weight(exchange, exchange->request_bytes + bytes);
    if (exchange->server->held_request_bytes <= HELD_REQUEST_BYTES_MAX ||
        !shared_part(exchange->request_bytes))
        return true;
    refuse_for_now(exchange, "Too many large requests are under way. Send this one again shortly.");
    return false;
}

static void release_request(Exchange *exchange)
{
    g_clear_pointer(&exchange->request.arguments, cJSON_Delete);
    if (exchange->body)
        g_string_free(g_steal_pointer(&exchange->body), true);
    set_weight(exchange, 0);
}

/* The body of a refused request is read and dropped, so that the client gets to hear why. */
static void read_body(Exchange *exchange, const char *bytes, size_t count)
{
    if (exchange->response || exchange->route->needs_no_token)
        return;
    connection_note_progress(exchange->connection);
    if (exchange->body->len + count > body_limit(exchange))
        refuse_size(exchange);
    else if (add_weight(exchange, count))
        g_string_append_len(exchange->body, bytes, (gssize)count);
    if (exchange->response)
        release_request(exchange);
}

static bool read_idempotency_key(Exchange *exchange, GError **error)
{
    const char *key = MHD_lookup_connection_value(exchange->connection, MHD_HEADER_KIND, "Idempotency-Key");
    exchange->request.idempotency_key = key;
    return !key || (*key && strlen(key) <= KEY_LENGTH_MAX && g_str_is_ascii(key)) ||
           fail(error, WEIR_ERROR_INVALID, "An Idempotency-Key has from 1 to %d ASCII characters.",
                KEY_LENGTH_MAX);
}

static cJSON *handle(Request *request, GError **error)
{
    Exchange *exchange = (Exchange *)request;
    if (exchange->server->closing) {
        fail(error, WEIR_ERROR_PASSING, "The daemon is stopping.");
        return NULL;
    }
    if (!read_idempotency_key(exchange, error))
        return NULL;
    request->body = exchange->body;
    request->arguments = exchange->route->takes_lines
                             ? cJSON_CreateObject()
                             : arguments_from_body(exchange->body->str, exchange->body->len, error);
    if (!request->arguments || !arguments_add_query(request->arguments, exchange->query, error))
        return NULL;
    if (!add_weight(exchange, json_weight(request->arguments))) {
        request_defer(request);
        return NULL;
    }
    const cJSON *argument;
    /* A client may repeat the path's parameters in the body. */
    cJSON_ArrayForEach (argument, request->arguments)
        if (exchange->route->takes && !json_get(request->parameters, argument->string) &&
            !argument_check_listed(argument->string, exchange->route->takes, error))
            return NULL;
    return exchange->route->handler(request, error);
}

static enum MHD_Result send_response(Exchange *exchange)
{
    release_request(exchange);
    if (!exchange->is_endless)
        connection_await(exchange->connection, exchange->reply_bytes);
    return MHD_queue_response(exchange->connection, exchange->status, exchange->response);
}

static enum MHD_Result on_request(G_GNUC_UNUSED void *server, struct MHD_Connection *connection,
                                  G_GNUC_UNUSED const char *url, const char *method, const char *version,
                                  const char *bytes, size_t *count, void **context)
{
    Exchange *exchange = *context;
    if (!exchange->head_is_read) {
        exchange->head_is_read = true;
        read_head(exchange, method, version);
        if (!exchange->response ||
            (!*header(exchange, MHD_HTTP_HEADER_EXPECT) && stated_length(exchange) <= DROPPED_BYTES_MAX))
            return MHD_YES;
    } else if (*count > 0) {
        read_body(exchange, bytes, *count);
        *count = 0;
        return MHD_YES;
    }
    connection_serve(connection);
    if (!exchange->response)
        call(exchange, handle);
    if (exchange->response)
        return send_response(exchange);
    if (exchange->awaited_id)
        release_request(exchange);
    exchange->suspended = true;
    MHD_suspend_connection(connection);
    return MHD_YES;
}

/* Only here does the target come undecoded, so that %2F in a name is not yet a slash. */
static void *on_target(void *context, const char *target, struct MHD_Connection *connection)
{
    Server *server = context;
    Exchange *exchange = g_new(Exchange, 1);
    *exchange = (Exchange){
        .request = {server->daemon, .parameters = cJSON_CreateObject(), .streams = server->streams},
        .server = server,
        .connection = connection,
        .path = g_strdup(target ?: ""),
        .target_end = target ? strchr(target, '\0') : "",
        .body = g_string_new(NULL),
        .place.data = exchange};
    char *mark = strchrnul(exchange->path, '?');
    exchange->query = *mark ? mark + 1 : mark;
    /* The library would parse the query too, and never answers if it runs out of room for the arguments. */
    if (target && *mark)
        strchr(target, '?')[1] = '\0';
    *mark = '\0';
    connection_await(connection, 0);
    return exchange;
}

static void on_completed(G_GNUC_UNUSED void *server, struct MHD_Connection *connection, void **context,
                         G_GNUC_UNUSED enum MHD_RequestTerminationCode code)
{
    Exchange *exchange = g_steal_pointer(context);
    connection_await(connection, 0);
    if (!exchange)
        return;
    g_clear_pointer(&exchange->response, MHD_destroy_response);
    exchange->server->held_reply_bytes -= shared_part(exchange->reply_bytes);
    release_request(exchange);
    cJSON_Delete(exchange->request.parameters);
    g_free(exchange->path);
    g_free(exchange);
}

Server *server_new(Daemon *daemon, Listener *listener, GError **error)
{
    g_autoptr(Server) server = g_new0(Server, 1);
    server->daemon = daemon;
    if (!listener_open(listener, error))
        return NULL;
    unsigned flags = MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME | (listener->has_tls ? MHD_USE_TLS : 0);
    struct MHD_OptionItem tls[] = {
        {listener->has_tls ? MHD_OPTION_HTTPS_CERT_CALLBACK : MHD_OPTION_END, 0, tls_show_certificate},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, TLS_PRIORITIES},
        {MHD_OPTION_END},
    };
    // clang-format off
    server->http = MHD_start_daemon(flags, 0, NULL, NULL, on_request, server,
                                    MHD_OPTION_LISTEN_SOCKET, listener->socket,
                                    MHD_OPTION_ARRAY, tls,
                                    MHD_OPTION_CONNECTION_LIMIT, CONNECTIONS_MAX,
                                    MHD_OPTION_CONNECTION_TIMEOUT, PATIENCE_SECONDS,
                                    MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)HEAD_BYTES_MAX,
                                    MHD_OPTION_URI_LOG_CALLBACK, on_target, server,
                                    MHD_OPTION_NOTIFY_COMPLETED, on_completed, server,
                                    MHD_OPTION_NOTIFY_CONNECTION, connections_notify, &server->connections,
                                    MHD_OPTION_END);
    // clang-format on
    if (!server->http) {
        fail_errno(error, "cannot start the HTTP server");
        return NULL;
    }
    int epoll_fd = MHD_get_daemon_info(server->http, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
    server->activity = event_new(daemon->loop, epoll_fd, EV_READ | EV_PERSIST, on_activity, server);
    (void)event_add(server->activity, NULL);
    server->next_answers = timer_new(daemon->loop, answer_some, server);
    server->next_run = timer_new(daemon->loop, run_http, server);
    server->connections = (Connections){daemon->loop, .next_run = server->next_run};
    server->streams = event_streams_new(daemon, server->next_run);
    daemon->on_end = on_end;
    daemon->listener = server;
    return g_steal_pointer(&server);
}

void server_free(Server *server)
{
    if (!server)
        return;
    server->closing = true;
    server->daemon->on_end = NULL;
    background_finish(server->daemon->background);
    while (server->waiting.head)
        end_wait(server->waiting.head->data);
    while (server->due.head)
        answer_some(server);
    event_streams_end(server->streams);
    if (server->http) {
        run_http(server);
        event_free(server->activity);
        MHD_stop_daemon(server->http);
    }
    timer_free(server->next_answers);
    event_streams_free(server->streams);
    timer_free(server->next_run);
    g_free(server);
}
