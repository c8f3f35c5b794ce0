#include "cli/connection.h"

#include "base/error.h"
#include "cli/commands.h"
#include "cli/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_US = 1000, PATIENCE_SECONDS = 120 };

/* One command's search for the daemon of `folder`. */
typedef struct {
    const char *folder;
    char **serve_options;
    Connection *connection;
    int folder_fd; /* locked, so that commands search one at a time */
    int lock_fd;   /* DIR/lock */
    int log_fd;    /* what the private daemon prints */
} Search;

static void search_clear(Search *search)
{
    const int fds[] = {search->folder_fd, search->lock_fd, search->log_fd};
    for (size_t i = 0; i < G_N_ELEMENTS(fds); i++)
        if (fds[i] >= 0)
            (void)close(fds[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, search_clear)

static bool open_in(const Search *search, const char *name, int *fd, GError **error)
{
    *fd = openat(search->folder_fd, name, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    return *fd >= 0 || fail_errno(error, "cannot open %s/%s", search->folder, name);
}

static bool search_begin(Search *search, GError **error)
{
    search->folder_fd = open(search->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (search->folder_fd < 0)
        return fail_errno(error, "cannot open the data folder %s", search->folder);
    search->log_fd = memfd_create("weir-daemon-log", MFD_CLOEXEC);
    if (search->log_fd < 0)
        return fail_errno(error, "cannot make a file for the daemon's messages");
    if (!open_in(search, "clients", &search->connection->clients_fd, error) ||
        !open_in(search, "lock", &search->lock_fd, error))
        return false;
    /* The first lock waits for a private daemon that is just leaving, and keeps any other from leaving. */
    return (flock(search->connection->clients_fd, LOCK_SH) == 0 && flock(search->folder_fd, LOCK_EX) == 0) ||
           fail_errno(error, "cannot lock %s", search->folder);
}

static char *read_address(const Search *search)
{
    g_autofree char *path = g_build_filename(search->folder, "address", NULL);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_strstrip(text) : NULL;
}

/* Where no daemon holds the folder, also removes the address that a killed one left. */
static bool folder_is_held(const Search *search)
{
    if (flock(search->lock_fd, LOCK_EX | LOCK_NB) != 0)
        return errno == EWOULDBLOCK;
    (void)unlinkat(search->folder_fd, "address", 0);
    (void)flock(search->lock_fd, LOCK_UN);
    return false;
}

static Client *new_client(const Search *search, const char *address, bool with_token)
{
    g_autofree char *token = g_build_filename(search->folder, "token", NULL);
    g_autofree char *pin = g_build_filename(search->folder, "tls-pin", NULL);
    return client_new(address, &(Credentials){.token_file = with_token ? token : NULL, .pin_file = pin});
}

/* The address at which the folder's holder answers, or NULL. */
static char *live_address(const Search *search)
{
    g_autofree char *address = read_address(search);
    if (!address || !folder_is_held(search))
        return NULL;
    g_autoptr(Client) probe = new_client(search, address, false);
    if (!client_send(probe, "GET", NULL, NULL, "/healthz"))
        return NULL;
    /* A daemon that had only just taken the lock has by now removed its predecessor's address. */
    g_autofree char *again = read_address(search);
    return g_strcmp0(address, again) == 0 && folder_is_held(search) ? g_steal_pointer(&address) : NULL;
}

/* Ctrl-C is for the command, which then stops the update in good order. */
static void leave_terminal(G_GNUC_UNUSED void *unused)
{
    (void)setsid();
}

/* Under sudo, a private daemon would leave files that the folder's own user cannot replace. */
static bool check_owner(const Search *search, GError **error)
{
    struct stat status;
    return geteuid() != 0 || fstatat(search->folder_fd, "state.db", &status, 0) != 0 || status.st_uid == 0 ||
           fail(error, WEIR_ERROR_DENIED,
                "no daemon holds %s, which belongs to user %u: start the service, or run this as that user",
                search->folder, status.st_uid);
}

static bool start_private_daemon(const Search *search, GError **error)
{
    g_autofree char *program = check_owner(search, error) ? g_file_read_link("/proc/self/exe", error) : NULL;
    if (!program)
        return false;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, program, "serve", "--private", "--data", search->folder, "--listen",
                            "127.0.0.1:0", "--allow-path", "/", NULL);
    if (search->serve_options)
        g_strv_builder_addv(builder, (const char **)search->serve_options);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    return g_spawn_async_with_fds(NULL, argv, NULL, G_SPAWN_DO_NOT_REAP_CHILD, leave_terminal, NULL,
                                  &search->connection->private_daemon, -1, search->log_fd, search->log_fd,
                                  error);
}

/* Fails with the private daemon's own words if it has exited, unless it only lost the folder to another. */
static bool check_private_daemon(const Search *search, GError **error)
{
    int status = 0;
    if (waitpid(search->connection->private_daemon, &status, WNOHANG) == 0)
        return true;
    search->connection->private_daemon = 0;
    if (folder_is_held(search))
        return true;
    char log[4096] = "";
    ssize_t length = pread(search->log_fd, log, sizeof log - 1, 0);
    const char *cause = length > 0 ? g_strchomp(log) : "it ended without a message";
    if (!WIFEXITED(status) || WEXITSTATUS(status) != EXIT_MISUSE)
        return fail(error, WEIR_ERROR_PASSING, "the daemon did not start: %s", cause);
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, "the daemon did not start: %.*s",
                (int)strcspn(cause, "\n"), cause);
    return false;
}

static char *await_address(const Search *search, GError **error)
{
    gint64 deadline = g_get_monotonic_time() + PATIENCE_SECONDS * G_TIME_SPAN_SECOND;
    for (; !interrupt_requested(); g_usleep(POLL_US)) {
        char *address = live_address(search);
        if (address)
            return address;
        /* Testing the lock while a daemon starts could make it take the test for a rival. */
        if (search->connection->private_daemon) {
            if (!check_private_daemon(search, error))
                return NULL;
        } else if (!folder_is_held(search)) {
            if (!start_private_daemon(search, error))
                return NULL;
        } else if (g_get_monotonic_time() > deadline) {
            fail(error, WEIR_ERROR_PASSING, "a daemon holds %s, but has not answered for %d seconds",
                 search->folder, PATIENCE_SECONDS);
            return NULL;
        }
    }
    fail(error, WEIR_ERROR_PASSING, "interrupted");
    return NULL;
}

Connection *connection_open(const char *folder, char **serve_options, GError **error)
{
    g_autoptr(Connection) connection = g_new0(Connection, 1);
    connection->clients_fd = -1;
    g_auto(Search) search = {folder, serve_options, connection, -1, -1, -1};
    if (!search_begin(&search, error))
        return NULL;
    g_autofree char *address = await_address(&search, error);
    if (!address)
        return NULL;
    connection->client = new_client(&search, address, true);
    return g_steal_pointer(&connection);
}

/* Leaves the file unlocked. Taking it shared first waits out a daemon that holds it to leave. */
static bool other_commands_remain(int clients_fd)
{
    (void)flock(clients_fd, LOCK_SH);
    bool remain = flock(clients_fd, LOCK_EX | LOCK_NB) != 0;
    (void)flock(clients_fd, LOCK_UN);
    return remain;
}

void connection_close(Connection *connection)
{
    if (!connection)
        return;
    client_free(connection->client);
    while (connection->private_daemon && !other_commands_remain(connection->clients_fd) &&
           waitpid(connection->private_daemon, NULL, WNOHANG) == 0)
        g_usleep(POLL_US);
    if (connection->clients_fd >= 0)
        (void)close(connection->clients_fd);
    g_free(connection);
}
