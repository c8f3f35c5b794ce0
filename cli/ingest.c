#include "base/error.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/target.h"
#include "cli/terminal.h"

#include <poll.h>
#include <unistd.h>

enum { PIECE_BYTES = 4 << 20, READ_BYTES = 1 << 16, LINGER_MS = 200, LINE_BYTES_MAX = 16 << 20 };

typedef struct {
    Client *client;
    const char *route;
    const char *key; /* or NULL */
    GString *unsent;
    int64_t pieces, lines;
} Sender;

static bool send_piece(Sender *sender, size_t length, GError **error)
{
    g_autofree char *key =
        sender->key ? g_strdup_printf("%s#%" G_GINT64_FORMAT, sender->key, ++sender->pieces) : NULL;
    g_autoptr(cJSON) reply =
        client_post_lines(sender->client, sender->route, sender->unsent->str, length, key, error);
    g_string_erase(sender->unsent, 0, (gssize)length);
    sender->lines += json_int(reply, "lines");
    return reply != NULL;
}

/* Where a piece ends depends on the bytes alone, so that its key names the same rows in every run. */
static bool send_full_piece(Sender *sender, GError **error)
{
    const GString *unsent = sender->unsent;
    if (unsent->len <= PIECE_BYTES)
        return true;
    const char *end = memrchr(unsent->str, '\n', PIECE_BYTES) ?: memchr(unsent->str, '\n', unsent->len);
    if (end)
        return send_piece(sender, end + 1 - unsent->str, error);
    return unsent->len <= LINE_BYTES_MAX ||
           fail(error, WEIR_ERROR_INVALID, "a line is longer than %d bytes", LINE_BYTES_MAX);
}

/* Lines that trickle in, as from `tail -f`, are sent soon. `since_ms` is when the oldest came. */
static bool send_lingering_lines(Sender *sender, int input, int64_t *since_ms, GError **error)
{
    const char *end = memrchr(sender->unsent->str, '\n', sender->unsent->len);
    int64_t now_ms = g_get_monotonic_time() / 1000;
    if (!end || sender->key)
        return true;
    *since_ms = *since_ms ?: now_ms;
    int64_t left_ms = *since_ms + LINGER_MS - now_ms;
    if (left_ms > 0 && poll(&(struct pollfd){input, POLLIN}, 1, (int)left_ms) > 0)
        return true;
    *since_ms = 0;
    return send_piece(sender, end + 1 - sender->unsent->str, error);
}

static bool send_input(Sender *sender, int input, GError **error)
{
    char buffer[READ_BYTES];
    int64_t since_ms = 0;
    for (ssize_t count; (count = read(input, buffer, sizeof buffer));) {
        if (count < 0)
            return fail_errno(error, "cannot read the input");
        g_string_append_len(sender->unsent, buffer, count);
        if (!send_full_piece(sender, error) || !send_lingering_lines(sender, input, &since_ms, error))
            return false;
    }
    return (sender->unsent->len == 0 && sender->lines > 0) || send_piece(sender, sender->unsent->len, error);
}

static bool ingest(Target *target, char **operands, const char *key, GError **error)
{
    const char *path = g_strcmp0(operands[2], "-") == 0 ? NULL : operands[2];
    if (path && !freopen(path, "re", stdin))
        return fail_errno(error, "cannot read %s", path);
    g_autoptr(Connection) connection = connection_to(target, error);
    if (!connection)
        return false;
    g_autofree char *pipeline = g_uri_escape_string(operands[0], NULL, false);
    g_autofree char *table = g_uri_escape_string(operands[1], NULL, false);
    g_autofree char *route = g_strdup_printf(PIPELINES_ROUTE "/%s/ingest/%s", pipeline, table);
    g_autoptr(GString) unsent = g_string_new(NULL), lines = g_string_new(NULL);
    Sender sender = {connection->client, route, key, unsent};
    bool is_sent = send_input(&sender, fileno(stdin), error);
    append_count(lines, sender.lines);
    if (is_sent || sender.lines)
        terminal_print(stdout, "%s %s stored for %s\n", lines->str, sender.lines == 1 ? "line" : "lines",
                       operands[1]);
    return is_sent;
}

int command_ingest(int argc, char **argv)
{
    g_autofree char *key = NULL;
    g_auto(GStrv) operands = NULL;
    g_auto(Target) target = {0};
    const GOptionEntry options[] = {
        {"key", 0, 0, G_OPTION_ARG_STRING, &key, "Names this input, so that sending it again adds no rows",
         "KEY"},
        TARGET_OPTIONS(target),
        {0},
    };
    const Usage usage = {"PIPELINE TABLE [FILE]",
                         "Push JSON Lines, from FILE or the standard input, to a streaming table.",
                         "echo '{\"id\": 1}' | weir ingest shop orders --data data", options};
    if (!options_parse_list(&usage, argc, argv, 2, 3, &operands))
        return EXIT_MISUSE;
    for (const char *c = key; c && *c; c++)
        if (!g_ascii_isprint(*c))
            return report_misuse("--key takes printable ASCII characters");
    g_autoptr(GError) error = NULL;
    return ingest(&target, operands, key, &error) ? EXIT_SUCCESS : report_failure(error);
}
