/* `backup` and `restore`. Both work on the files, so a daemon neither waits for them nor writes where a
 * client says. */
#include "base/error.h"
#include "base/fs.h"
#include "cli/call.h"
#include "cli/commands.h"
#include "cli/report.h"
#include "cli/terminal.h"
#include "daemon/folder.h"
#include "storage/high_water.h"
#include "storage/replica.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

/* state.db leaves first and comes last, so a folder that is caught half way is refused, not served. */
static const char *const state_files[] = {"state.db",         "state.db-wal",  "state.db-shm",
                                          "state.db-journal", HIGH_WATER_FILE, NULL};
static const char *const state_folders[] = {"pushed", "tables", NULL};

typedef struct {
    Call call;
    gboolean copies, replaces;
    char *from, *to; /* absolute */
    char *workspace, *aside;
    int lock_fd;
    ReplicaSize size;
} Transfer;

static void transfer_clear(Transfer *transfer)
{
    if (transfer->workspace)
        (void)fs_remove_tree(transfer->workspace, NULL);
    if (transfer->lock_fd >= 0)
        (void)close(transfer->lock_fd);
    call_clear(&transfer->call);
    g_free(transfer->from);
    g_free(transfer->to);
    g_free(transfer->workspace);
    g_free(transfer->aside);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Transfer, transfer_clear)

static bool resolve(const char *path, char **real, GError **error)
{
    return (*real = realpath(path, NULL)) || fail_errno(error, "cannot open %s", path);
}

/* Takes `template`. */
static bool make_unique_folder(char *template, char **made, GError **error)
{
    if (g_mkdtemp(template))
        return (*made = template) != NULL;
    fail_errno(error, "cannot create %s", template);
    g_free(template);
    return false;
}

static char *make_replica(Transfer *transfer, const char *in, GError **error)
{
    return make_unique_folder(g_build_filename(in, ".weir-partial-XXXXXX", NULL), &transfer->workspace, error)
               ? replica_make(transfer->from, transfer->workspace, !transfer->copies, &transfer->size, error)
               : NULL;
}

static bool back_up(Transfer *transfer, GError **error)
{
    const char *data = transfer->call.target.data;
    g_autofree char *wanted = g_canonicalize_filename(transfer->call.operands[0], NULL);
    g_autofree char *written_parent = g_path_get_dirname(wanted), *name = g_path_get_basename(wanted),
                    *parent = NULL;
    if (!folder_check_exists(data, error) || !resolve(data, &transfer->from, error) ||
        !fs_make_folder(written_parent, error) || !resolve(written_parent, &parent, error))
        return false;
    transfer->to = g_build_filename(parent, name, NULL);
    g_autofree char *inside = g_strconcat(transfer->from, "/", NULL);
    if (g_str_has_prefix(transfer->to, inside))
        return fail(error, WEIR_ERROR_INVALID, "%s is inside the data folder. Choose a place outside it",
                    wanted);
    if (access(transfer->to, F_OK) == 0)
        return fail(error, WEIR_ERROR_CONFLICT, "%s exists already. Name a new folder", wanted);
    g_autofree char *replica = make_replica(transfer, parent, error);
    return replica && (rename(replica, transfer->to) == 0 || fail_errno(error, "cannot create %s", wanted)) &&
           fs_sync(parent, error);
}

static bool lock_out_daemons(Transfer *transfer, GError **error)
{
    g_autofree char *path = g_build_filename(transfer->to, "lock", NULL);
    transfer->lock_fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (transfer->lock_fd >= 0 && flock(transfer->lock_fd, LOCK_EX | LOCK_NB) == 0)
        return true;
    return errno == EWOULDBLOCK
               ? fail(error, WEIR_ERROR_CONFLICT, "a daemon holds %s. Stop it first", transfer->to)
               : fail_errno(error, "cannot lock %s", path);
}

static bool holds_any(const char *folder, const char *const *names)
{
    for (; *names; names++) {
        g_autofree char *path = g_build_filename(folder, *names, NULL);
        if (access(path, F_OK) == 0)
            return true;
    }
    return false;
}

static bool move_if_there(const char *from_folder, const char *to_folder, const char *name, GError **error)
{
    g_autofree char *from = g_build_filename(from_folder, name, NULL),
                    *to = g_build_filename(to_folder, name, NULL);
    return rename(from, to) == 0 || errno == ENOENT || fail_errno(error, "cannot move %s to %s", from, to);
}

static bool swap_in(const Transfer *transfer, const char *replica, GError **error)
{
    const char *data = transfer->to, *aside = transfer->aside;
    for (const char *const *name = state_files; aside && *name; name++)
        if (!move_if_there(data, aside, *name, error))
            return false;
    for (const char *const *name = state_folders; *name; name++)
        if ((aside && !move_if_there(data, aside, *name, error)) ||
            !move_if_there(replica, data, *name, error))
            return false;
    return (!aside || fs_sync(aside, error)) && fs_sync(data, error) &&
           move_if_there(replica, data, "state.db", error) && fs_sync(data, error);
}

static bool restore(Transfer *transfer, GError **error)
{
    const char *data = transfer->call.target.data, *backup = transfer->call.operands[0];
    if (!folder_check_exists(backup, error) || !resolve(backup, &transfer->from, error) ||
        !(holds_any(data, state_files) || holds_any(data, state_folders) || folder_make(data, error)) ||
        !resolve(data, &transfer->to, error) || !lock_out_daemons(transfer, error))
        return false;
    bool has_state = holds_any(data, state_files) || holds_any(data, state_folders);
    if (has_state && !transfer->replaces)
        return fail(error, WEIR_ERROR_CONFLICT,
                    "%s has a state of its own. With --replace, that is moved aside, and nothing is deleted",
                    data);
    g_autofree char *replica = make_replica(transfer, transfer->to, error);
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *name = g_date_time_format(now, "replaced-%Y%m%d-%H%M%S-XXXXXX");
    return replica &&
           (!has_state ||
            make_unique_folder(g_build_filename(transfer->to, name, NULL), &transfer->aside, error)) &&
           swap_in(transfer, replica, error);
}

static void print_transfer(const Transfer *transfer, const char *verb)
{
    const ReplicaSize *size = &transfer->size;
    if (transfer->call.json) {
        g_autoptr(cJSON) result = cJSON_CreateObject();
        json_add_string(result, "path", transfer->to);
        json_add_int(result, "tables", size->tables);
        json_add_int(result, "files", size->files);
        json_add_int(result, "bytes", size->bytes);
        json_add_int(result, "copied_bytes", size->copied_bytes);
        json_add_int(result, "lost_files", size->lost_files);
        json_add_string(result, "replaced", transfer->aside);
        print_json(result);
        return;
    }
    g_autofree char *all = g_format_size(size->bytes),
                    *linked = g_format_size(size->bytes - size->copied_bytes);
    terminal_print(stdout, "%s %" G_GINT64_FORMAT " %s (%s) to %s\n", verb, size->tables,
                   size->tables == 1 ? "table" : "tables", all, transfer->to);
    if (size->bytes > size->copied_bytes)
        terminal_print(stdout, "%s is shared with %s through hard links; --copy shares nothing\n", linked,
                       transfer->from);
    if (size->lost_files)
        terminal_print(stdout,
                       "Left out %" G_GINT64_FORMAT
                       " lost %s of earlier versions or Delta logs; see `weir check`\n",
                       size->lost_files, size->lost_files == 1 ? "file" : "files");
    if (transfer->aside)
        terminal_print(stdout, "The former state is in %s\n", transfer->aside);
}

static int run_transfer(int argc, char **argv, bool restores)
{
    g_auto(Transfer) transfer = {.lock_fd = -1};
    const GOptionEntry options[] = {
        FOLDER_OPTIONS(transfer.call),
        {"copy", 0, 0, G_OPTION_ARG_NONE, &transfer.copies,
         "Copy every file, even where a hard link would do", NULL},
        {restores ? "replace" : NULL, 0, 0, G_OPTION_ARG_NONE, &transfer.replaces,
         "Move the data folder's present state aside, into DIR/replaced-*", NULL},
        {0},
    };
    const Usage usage = {
        "BACKUP",
        restores ? "Give a data folder, which no daemon may hold, the state and tables of a backup."
                 : "Save a data folder's state and tables in the new folder BACKUP, while its daemon runs.",
        restores ? "weir restore /backups/monday --data data --replace"
                 : "weir backup /backups/monday --data data",
        options};
    if (!call_parse(&transfer.call, &usage, argc, argv, 1, 1) || !call_needs_folder(&transfer.call))
        return EXIT_MISUSE;
    g_autoptr(GError) error = NULL;
    if (!(restores ? restore : back_up)(&transfer, &error))
        return report_failure(error);
    print_transfer(&transfer, restores ? "Restored" : "Backed up");
    return EXIT_SUCCESS;
}

int command_backup(int argc, char **argv)
{
    return run_transfer(argc, argv, false);
}

int command_restore(int argc, char **argv)
{
    return run_transfer(argc, argv, true);
}
