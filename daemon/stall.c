#include "daemon/stall.h"

#include "engine/protocol.h"

#include <sys/syscall.h>

typedef struct {
    int id;
    int64_t switches; /* how often it had left a processor */
    int64_t since_ms; /* when it was last found to have run */
    bool is_stopped;
    /* The kernel may wake a thread again and again within one call, to retry. */
    guint call; /* a hash of the call that it was last seen in, and of how much it had read and written */
    int64_t call_since_ms; /* when it was first seen in that */
    int64_t call_ran_ns;   /* its processor time then */
    bool is_in_call;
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

/* Idle threads wait for others, which is no call here. */
static bool parse_call(char *text, int64_t *number, int *first_argument)
{
    char *arguments = text;
    *number = text ? g_ascii_strtoll(text, &arguments, 10) : 0;
    *first_argument = text ? (int)g_ascii_strtoll(arguments, NULL, 16) : 0;
    return arguments != text && *number != SYS_futex && *number != SYS_restart_syscall;
}

static void follow_call(const Stall *stall, Thread *thread, int64_t now_ms)
{
    enum { IDLE_NS_PER_MS = 20000 };
    g_autofree char *call = read_about(stall, thread->id, "syscall"),
                    *io = read_about(stall, thread->id, "io");
    g_autofree char *times = read_about(stall, thread->id, "schedstat");
    int64_t ran_ns = g_ascii_strtoll(times ?: "0", NULL, 10), number;
    thread->is_in_call = parse_call(call, &number, &(int){0});
    bool is_running = call && g_str_has_prefix(call, "running");
    guint hash = is_running ? thread->call : g_str_hash(call ?: "") ^ g_str_hash(io ?: "");
    if (hash == thread->call && thread->call_since_ms &&
        ran_ns - thread->call_ran_ns <= (now_ms - thread->call_since_ms) * IDLE_NS_PER_MS)
        return;
    thread->call = hash;
    thread->call_since_ms = now_ms;
    thread->call_ran_ns = ran_ns;
}

static void add_thread(const Stall *stall, int id, int64_t now_ms, GArray *threads)
{
    g_autofree char *status = read_about(stall, id, "status");
    if (!status || g_str_has_prefix(field(status, "Name:\t"), PROGRESS_THREAD "\n"))
        return;
    char state = *field(status, "\nState:\t");
    int64_t switches = g_ascii_strtoll(field(status, "\nvoluntary_ctxt_switches:"), NULL, 10) +
                       g_ascii_strtoll(field(status, "\nnonvoluntary_ctxt_switches:"), NULL, 10);
    Thread thread = {id, -1};
    for (guint i = 0; i < stall->threads->len; i++)
        if (g_array_index(stall->threads, Thread, i).id == id)
            thread = g_array_index(stall->threads, Thread, i);
    if (state == 'R' || switches != thread.switches)
        thread.since_ms = now_ms;
    thread.switches = switches;
    thread.is_stopped = g_ascii_toupper(state) == 'T';
    follow_call(stall, &thread, now_ms);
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

static char *awaited_by(const Stall *stall, const Thread *thread)
{
    g_autofree char *call = read_about(stall, thread->id, "syscall");
    int64_t number;
    int descriptor;
    bool is_in_call = parse_call(call, &number, &descriptor);
    g_autofree char *link = g_strdup_printf("/proc/%d/fd/%d", stall->pid, descriptor);
    bool has_descriptor = number == SYS_read || number == SYS_pread64 || number == SYS_write ||
                          number == SYS_pwrite64 || number == SYS_getdents64 || number == SYS_fsync;
    g_autofree char *path = is_in_call && has_descriptor ? g_file_read_link(link, NULL) : NULL;
    return g_utf8_make_valid(path ?: "a file or folder", -1);
}

char *stall_look(Stall *stall, int64_t now_ms, int64_t limit_ms)
{
    read_threads(stall, now_ms);
    int seconds = (int)(limit_ms / 1000);
    guint still = 0;
    for (guint i = 0; i < stall->threads->len; i++) {
        const Thread *thread = &g_array_index(stall->threads, Thread, i);
        bool is_still = now_ms - thread->since_ms >= limit_ms;
        if (is_still && thread->is_stopped && thread->id == stall->pid)
            return g_strdup_printf("was stopped by a signal for %d s", seconds);
        /* Others may keep busy, or spin, while one waits for a disk that is gone. */
        if (thread->is_in_call && now_ms - thread->call_since_ms >= limit_ms && !thread->is_stopped &&
            !stall->may_wait) {
            g_autofree char *awaited = awaited_by(stall, thread);
            return g_strdup_printf("got no answer from %s for %d s", awaited, seconds);
        }
        still += is_still;
    }
    return still && still == stall->threads->len && !stall->may_wait
               ? g_strdup_printf("did nothing for %d s", seconds)
               : NULL;
}
