#include "api/connections.h"

enum { SLOWEST_READ_BYTES_PER_MS = 100 };

typedef struct {
    Connections *all;
    int socket;
    Timer *patience;
    GList place; /* has data while it is among the awaited */
} Client;

static Client *client_of(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

static void leave_queue(Client *client)
{
    if (g_steal_pointer(&client->place.data))
        g_queue_unlink(&client->all->awaited, &client->place);
}

static void queue_last(Client *client)
{
    leave_queue(client);
    client->place.data = client;
    g_queue_push_tail_link(&client->all->awaited, &client->place);
}

static void hang_up(void *context)
{
    Client *client = context;
    leave_queue(client);
    (void)shutdown(client->socket, SHUT_RDWR);
}

static void await(Client *client, size_t reply_bytes)
{
    queue_last(client);
    timer_set(client->patience,
              (int64_t)PATIENCE_SECONDS * 1000 + (int64_t)(reply_bytes / SLOWEST_READ_BYTES_PER_MS));
}

void connection_await(struct MHD_Connection *connection, size_t reply_bytes)
{
    await(client_of(connection), reply_bytes);
}

void connection_note_progress(struct MHD_Connection *connection)
{
    queue_last(client_of(connection));
}

void connection_serve(struct MHD_Connection *connection)
{
    Client *client = client_of(connection);
    leave_queue(client);
    timer_cancel(client->patience);
}

void connections_notify(void *connections, struct MHD_Connection *connection, void **context,
                        enum MHD_ConnectionNotificationCode code)
{
    Connections *all = connections;
    Client *client = *context;
    if (code == MHD_CONNECTION_NOTIFY_CLOSED) {
        /* Once full, the library listens again only when it is next run, and does not ask for that. */
        if (all->count-- >= CONNECTIONS_MAX)
            timer_set(all->next_run, 0);
        leave_queue(client);
        timer_free(client->patience);
        g_free(client);
        return;
    }
    /* The library accepts nobody while it is full. */
    if (++all->count >= CONNECTIONS_MAX && all->awaited.head)
        hang_up(all->awaited.head->data);
    *context = client = g_new(Client, 1);
    *client =
        (Client){all, MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
                 timer_new(all->loop, hang_up, client)};
    await(client, 0);
}
