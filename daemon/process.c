#include "daemon/process.h"

#include "daemon/priority.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <sys/prctl.h>
#include <sys/wait.h>

typedef struct {
    pid_t daemon;
    const Launch *launch;
} Child;

/* If memory runs out, the kernel is to take a child, whose job is tried again, and spare the daemon. */
static void offer_to_die_first(void)
{
    int fd = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
    if (fd >= 0 && write(fd, "500", strlen("500")) >= 0)
        (void)close(fd);
}

static int64_t count_memory_kills(void)
{
    g_autofree char *text = NULL;
    const char *line =
        g_file_get_contents("/proc/vmstat", &text, NULL, NULL) ? strstr(text, "\noom_kill ") : NULL;
    return line ? g_ascii_strtoll(line + strlen("\noom_kill "), NULL, 10) : 0;
}

static void prepare_child(void *context)
{
    const Child *child = context;
    if (prctl(PR_SET_PDEATHSIG, child->launch->death_signal) != 0 || getppid() != child->daemon)
        _exit(EXIT_FAILURE);
    /* Ctrl-C at a terminal is for the daemon, which would otherwise count its workers as lost. */
    (void)setpgid(0, 0);
    (void)signal(SIGTTOU, SIG_IGN);
    (void)signal(SIGPIPE, SIG_DFL);
    /* Until the exec, the daemon's handler would take a signal meant for this child as the daemon's own. */
    (void)signal(SIGTERM, SIG_DFL);
    offer_to_die_first();
    priority_start_child(child->launch->is_background);
}

bool process_launch(Process *process, const Launch *launch, GError **error)
{
    Child child = {getpid(), launch};
    g_auto(GStrv) environment = launch->environment ? g_strdupv(launch->environment) : g_get_environ();
    static const char *const daemons_own[] = {"NOTIFY_SOCKET", "WATCHDOG_USEC", "WATCHDOG_PID", "WEIR_TOKEN"};
    for (size_t i = 0; i < G_N_ELEMENTS(daemons_own); i++)
        environment = g_environ_unsetenv(environment, daemons_own[i]);
    if (!g_spawn_async_with_pipes_and_fds(
            launch->folder, (const char *const *)launch->arguments, (const char *const *)environment,
            G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_FILE_AND_ARGV_ZERO | G_SPAWN_CLOEXEC_PIPES, prepare_child,
            &child, -1, -1, launch->errors, NULL, NULL, 0, &process->pid, &process->input, &process->output,
            NULL, error))
        return false;
    (void)g_unix_set_fd_nonblocking(process->input, true, NULL);
    (void)g_unix_set_fd_nonblocking(process->output, true, NULL);
    process->alive = true;
    process->memory_kills = count_memory_kills();
    return true;
}

void process_kill(const Process *process)
{
    if (process->alive)
        (void)kill(process->pid, SIGKILL);
}

void process_await(const Process *process, int limit_ms)
{
    enum { PAUSE_US = 500 };
    int64_t deadline_us = g_get_monotonic_time() + (int64_t)limit_ms * 1000;
    siginfo_t ended = {0};
    while (process->alive && waitid(P_PID, process->pid, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 &&
           !ended.si_pid && g_get_monotonic_time() < deadline_us)
        g_usleep(PAUSE_US);
}

bool process_reap(Process *process, int *status)
{
    process->alive = process->alive && waitpid(process->pid, status, WNOHANG) == 0;
    return !process->alive;
}

/* statm counts pages: all, resident, and resident but backed by a file. The difference is RssAnon. */
int64_t process_memory_bytes(const Process *process)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/statm", process->pid);
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return 0;
    char *rest = text;
    (void)g_ascii_strtoll(rest, &rest, 10);
    int64_t resident = g_ascii_strtoll(rest, &rest, 10);
    return (resident - g_ascii_strtoll(rest, NULL, 10)) * sysconf(_SC_PAGESIZE);
}

bool process_died_for_memory(const Process *process, int status)
{
    return WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL && count_memory_kills() > process->memory_kills;
}

char *process_describe_end(int status)
{
    if (WIFSIGNALED(status))
        return g_strdup_printf("was ended by signal %d (%s)", WTERMSIG(status),
                               g_strsignal(WTERMSIG(status)));
    return g_strdup_printf("exited with status %d", WEXITSTATUS(status));
}
