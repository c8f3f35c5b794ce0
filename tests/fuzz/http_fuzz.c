/* A libFuzzer target for the REST API. It runs a daemon, with real workers, that may read only its own
 * temporary folder and may call no webhook, and sends it each input over a Unix socket in that folder.
 *
 * An input is "METHOD TARGET", header lines, an empty line and a body. The version, the token and the length
 * are added; @U and @S stand for the ids of an update and a statement, and @T starts a page token, which is
 * encoded up to the end of the line. An input that starts with "!" is sent as it is, but for the token. */
#include "api/server.h"
#include "base/error.h"
#include "base/fs.h"
#include "daemon/log.h"

#include <sys/un.h>
#include <unistd.h>

int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Inputs change the daemon, so it is replaced now and then. A reply that takes long is not waited for. */
enum { INPUTS_A_DAEMON = 3000, REPLY_MS = 20, SET_UP_MS = 20000 };

static struct {
    Folder *folder;
    Daemon *daemon;
    Server *server;
    struct sockaddr_un address;
    char *update_id, *statement_id;
    int inputs;
} rig;

static void turn_loop(void)
{
    (void)event_base_loop(rig.daemon->loop, EVLOOP_ONCE | EVLOOP_NONBLOCK);
    /* The daemon has taken over Ctrl-C. */
    if (event_base_got_break(rig.daemon->loop))
        _exit(EXIT_FAILURE);
}

/* Returns what came back, which is all of the reply if `*is_whole`. */
static GString *converse(const GString *request, int64_t patience_ms, bool *is_whole)
{
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    g_assert(connect(fd, (struct sockaddr *)&rig.address, sizeof rig.address) == 0);
    g_assert(write(fd, request->str, request->len) == (ssize_t)request->len);
    GString *reply = g_string_new(NULL);
    ssize_t count = -1;
    for (int64_t end_ms = timer_now_ms() + patience_ms, turns = 0; count && timer_now_ms() < end_ms;
         turns++) {
        char bytes[1 << 16];
        turn_loop();
        if ((count = read(fd, bytes, sizeof bytes)) > 0)
            g_string_append_len(reply, bytes, count);
        else if (count && turns > 4)
            g_usleep(1000);
    }
    *is_whole = count == 0;
    (void)close(fd);
    return reply;
}

static void append_target(GString *request, const char *line)
{
    const char *mark = strstr(line, "@T");
    g_string_append_len(request, line, mark ? mark - line : -1);
    g_string_replace(request, "@U", rig.update_id ?: "", 0);
    g_string_replace(request, "@S", rig.statement_id ?: "", 0);
    if (!mark)
        return;
    g_autofree char *token = g_base64_encode((const guchar *)mark + 2, strlen(mark + 2));
    g_string_append_uri_escaped(request, token, NULL, false);
}

static GString *make_request(const char *input, size_t size)
{
    g_autofree char *path = g_build_filename(rig.folder->path, "token", NULL), *token = NULL;
    g_assert(g_file_get_contents(path, &token, NULL, NULL));
    const char *end = input + size, *line_end = memchr(input, '\n', size) ?: end;
    GString *request = g_string_new(NULL);
    if (size && *input == '!') {
        g_string_append_len(request, input + 1, line_end - input - 1);
        g_string_append_printf(request, "\nConnection: close\nAuthorization: Bearer %s", token);
        return g_string_append_len(request, line_end, end - line_end);
    }
    const char *head_end = memmem(line_end, end - line_end, "\n\n", 2) ?: end;
    const char *body = head_end == end ? end : head_end + 2;
    g_autofree char *line = g_strndup(input, line_end - input);
    append_target(request, line);
    g_string_append_printf(request,
                           " HTTP/1.1\nConnection: close\nAuthorization: Bearer %s\nContent-Length: %td",
                           token, end - body);
    g_string_append(g_string_append_len(request, line_end, head_end - line_end), "\n\n");
    return g_string_append_len(request, body, end - body);
}

/* No request may be answered with Weir's own 500, or with JSON that is not well formed. */
static cJSON *ask(const char *input, size_t size, int64_t patience_ms)
{
    bool is_whole = false;
    g_autoptr(GString) request = make_request(input, size);
    g_autoptr(GString) reply = converse(request, patience_ms, &is_whole);
    char *body = strstr(reply->str, "\r\n\r\n");
    if (!is_whole || !body || !body[4])
        return NULL;
    *body = '\0';
    body += 4;
    if (!strstr(reply->str, "Content-Type: application/json"))
        return NULL;
    cJSON *value = g_utf8_validate(body, -1, NULL) ? json_parse(body, NULL) : NULL;
    if (!value || g_str_has_prefix(reply->str, "HTTP/1.1 5"))
        g_error("%s\n%s", reply->str, body);
    return value;
}

static char *set_up_with(const char *input, const char *member)
{
    g_autoptr(cJSON) reply = ask(input, strlen(input), SET_UP_MS);
    g_assert(json_get(reply, member));
    return g_strdup(json_string(reply, member));
}

static void add_examples(void)
{
    g_autofree char *path = g_build_filename(rig.folder->path, "files", "p.sql", NULL);
    g_assert(g_file_set_contents(
        path, "CREATE STREAMING TABLE t (n INT); CREATE MATERIALIZED VIEW v AS SELECT sum(n) AS n FROM t", -1,
        NULL));
    g_free(set_up_with("POST /api/2.0/pipelines\n\n{\"name\": \"p\", \"root_path\": \".\"}", "pipeline_id"));
    rig.update_id = set_up_with("POST /api/2.0/pipelines/p/updates", "update_id");
    g_free(set_up_with("GET /api/2.0/pipelines/p/updates/@U?wait=20s", "update"));
    rig.statement_id =
        set_up_with("POST /api/2.0/sql/statements\n\n{\"statement\": \"SELECT 1\"}", "statement_id");
}

static void start(void)
{
    g_autofree char *path = g_dir_make_tmp("weir-fuzz-XXXXXX", NULL);
    g_assert((rig.folder = folder_open(path, NULL)));
    DaemonOptions options = {rig.folder, .query_seconds = 5, .query_disk_bytes = MEBIBYTE};
    BudgetWishes wishes = {.memory_bytes = (int64_t)512 * MEBIBYTE, .slots[LANE_LIGHT] = 1};
    g_assert(budget_plan(&wishes, machine_measure(), &options.budget, NULL));
    g_assert((rig.daemon = daemon_new(&options, NULL)));

    rig.address.sun_family = AF_UNIX;
    g_snprintf(rig.address.sun_path, sizeof rig.address.sun_path, "%s/socket", path);
    Listener listener = {.socket = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)};
    g_assert(bind(listener.socket, (struct sockaddr *)&rig.address, sizeof rig.address) == 0);
    g_assert(listen(listener.socket, SOMAXCONN) == 0);
    g_assert((rig.server = server_new(rig.daemon, &listener, NULL)));
    add_examples();
}

static void stop(void)
{
    g_autofree char *path = g_strdup(rig.folder->path);
    daemon_stop(rig.daemon);
    server_free(rig.server);
    daemon_free(rig.daemon);
    folder_close(rig.folder);
    (void)fs_remove_tree(path, NULL);
    g_free(rig.update_id);
    g_free(rig.statement_id);
    memset(&rig, 0, sizeof rig);
}

/* The daemon starts its own program as a worker. */
int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
    if (*argc > 1 && g_str_equal((*argv)[1], "worker"))
        _exit(execv(g_getenv("WEIR_PROGRAM") ?: "build/weir", *argv));
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL);
    log_only_warnings();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!rig.daemon)
        start();
    cJSON_Delete(ask((const char *)data, size, REPLY_MS));
    if (++rig.inputs == INPUTS_A_DAEMON)
        stop();
    return 0;
}
