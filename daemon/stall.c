#include "daemon/stall.h"

#include "engine/protocol.h"

#include <sys/syscall.h>

typedef struct {
    int id;
    int64_t switches; /* how often it had left a processor */
    int64_t since_ms; /* when it was last found to have run */
    bool is_stopped;
} Thread;

struct Stall {
    pid_t pid;
    bool may_wait;
    GArray *threads;
};

Stall *stall_new(pid_t pid, bool may_wait)
{
    return g_memdup2(&(Stall){pid, may_wait, g_array_new(false, false, sizeof(Thread))}, sizeof(Stall));
}

void stall_free(Stall *stall)
{
    if (stall)
        g_array_unref(stall->threads);
    g_free(stall);
}

static char *read_about(const Stall *stall, int thread, const char *topic)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/task/%d/%s", stall->pid, thread, topic);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : NULL;
}

static const char *field(const char *status, const char *label)
{
    const char *line = strstr(status, label);
    return line ? line + strlen(label) : "";
}

static void add_thread(const Stall *stall, int id, int64_t now_ms, GArray *threads)
{
    g_autofree char *status = read_about(stall, id, "status");
    if (!status || g_str_has_prefix(field(status, "Name:\t"), PROGRESS_THREAD "\n"))
        return;
    char state = *field(status, "\nState:\t");
    Thread thread = {id,
                     g_ascii_strtoll(field(status, "\nvoluntary_ctxt_switches:"), NULL, 10) +
                         g_ascii_strtoll(field(status, "\nnonvoluntary_ctxt_switches:"), NULL, 10),
                     now_ms, g_ascii_toupper(state) == 'T'};
    for (guint i = 0; i < stall->threads->len && state != 'R'; i++) {
        const Thread *before = &g_array_index(stall->threads, Thread, i);
        if (before->id == id && before->switches == thread.switches)
            thread.since_ms = before->since_ms;
    }
    g_array_append_val(threads, thread);
}

static void read_threads(Stall *stall, int64_t now_ms)
{
    GArray *threads = g_array_new(false, false, sizeof(Thread));
    g_autofree char *path = g_strdup_printf("/proc/%d/task", stall->pid);
    g_autoptr(GDir) tasks = g_dir_open(path, 0, NULL);
    for (const char *name; tasks && (name = g_dir_read_name(tasks));)
        add_thread(stall, (int)g_ascii_strtoll(name, NULL, 10), now_ms, threads);
    g_array_unref(stall->threads);
    stall->threads = threads;
}

/* NULL if the thread only waits for other threads, as idle ones do. */
static char *awaited_by(const Stall *stall, const Thread *thread)
{
    g_autofree char *call = read_about(stall, thread->id, "syscall");
    char *arguments = call;
    int64_t number = call ? g_ascii_strtoll(call, &arguments, 10) : 0;
    if (arguments == call || number == SYS_futex || number == SYS_restart_syscall)
        return NULL;
    g_autofree char *link =
        g_strdup_printf("/proc/%d/fd/%d", stall->pid, (int)g_ascii_strtoll(arguments, NULL, 16));
    bool has_descriptor = number == SYS_read || number == SYS_pread64 || number == SYS_write ||
                          number == SYS_pwrite64 || number == SYS_getdents64 || number == SYS_fsync;
    g_autofree char *path = has_descriptor ? g_file_read_link(link, NULL) : NULL;
    return g_utf8_make_valid(path ?: "a file or folder", -1);
}

char *stall_look(Stall *stall, int64_t now_ms, int64_t limit_ms)
{
    read_threads(stall, now_ms);
    int seconds = (int)(limit_ms / 1000);
    guint still = 0;
    for (guint i = 0; i < stall->threads->len; i++) {
        const Thread *thread = &g_array_index(stall->threads, Thread, i);
        if (now_ms - thread->since_ms < limit_ms)
            continue;
        if (thread->is_stopped && thread->id == stall->pid)
            return g_strdup_printf("was stopped by a signal for %d s", seconds);
        /* Others may keep busy, or spin, while one waits for a disk that is gone. */
        g_autofree char *awaited = stall->may_wait || thread->is_stopped ? NULL : awaited_by(stall, thread);
        if (awaited)
            return g_strdup_printf("got no answer from %s for %d s", awaited, seconds);
        still++;
    }
    return still && still == stall->threads->len && !stall->may_wait
               ? g_strdup_printf("did nothing for %d s", seconds)
               : NULL;
}
