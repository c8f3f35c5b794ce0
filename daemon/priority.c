#include "daemon/priority.h"

#include <glib.h>
#include <linux/ioprio.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Low, but short of the idle classes, which any other load could starve. */
enum { HEAVY_NICENESS = 10, HEAVY_IO_LEVEL = 7 };
enum { SHORTEST_SLICE_NS = 100 * 1000, USUAL_SLICE = 0 };

/* The first version of the kernel's struct sched_attr, whose header clashes with <sched.h>. */
typedef struct {
    uint32_t size, policy;
    uint64_t flags;
    int32_t niceness;
    uint32_t priority;
    uint64_t slice_ns, deadline_ns, period_ns;
} Attributes;

/* From Linux 6.12, a thread that asks for shorter slices preempts others as it wakes, with the same share. */
static void set_slice(uint64_t slice_ns)
{
    Attributes attributes = {0};
    if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0)
        return;
    attributes.slice_ns = slice_ns;
    (void)syscall(SYS_sched_setattr, 0, &attributes, 0);
}

static void lower_this_thread(void)
{
    (void)setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + HEAVY_NICENESS);
    (void)syscall(SYS_ioprio_set, IOPRIO_WHO_PROCESS, 0, IOPRIO_PRIO_VALUE(IOPRIO_CLASS_BE, HEAVY_IO_LEVEL));
}

void priority_start_child(bool is_background)
{
    set_slice(USUAL_SLICE);
    if (is_background)
        lower_this_thread();
}

bool courtesy_gives_way(Courtesy *courtesy, bool light_work_runs, int64_t now_ms)
{
    int64_t passed_ms = now_ms - courtesy->checked_ms;
    courtesy->checked_ms = now_ms;
    courtesy->owed_ms =
        CLAMP(courtesy->owed_ms + (courtesy->gives_way ? passed_ms : -passed_ms), 0, COURTESY_MOST_MS);
    int64_t limit_ms = courtesy->gives_way ? COURTESY_MOST_MS : COURTESY_MOST_MS / 2;
    return courtesy->gives_way = light_work_runs && courtesy->owed_ms < limit_ms;
}

static bool set_class(pid_t thread, int class)
{
    return sched_setscheduler(thread, class, &(struct sched_param){0}) == 0;
}

static int has_way_back;

/* It has to be tried: in a container, neither the user's id nor its capabilities tell. */
static void *try_way_back(G_GNUC_UNUSED void *unused)
{
    lower_this_thread();
    g_atomic_int_set(&has_way_back, sched_getscheduler(0) == SCHED_OTHER && set_class(0, SCHED_IDLE) &&
                                        set_class(0, SCHED_OTHER));
    return NULL;
}

void priority_start_daemon(void)
{
    set_slice(SHORTEST_SLICE_NS);
    /* Nobody waits for it, since on a busy machine it may be long in coming back. */
    g_thread_unref(g_thread_new("priority", try_way_back, NULL));
}

void priority_give_way(pid_t child, bool gives_way)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/task", child);
    g_autoptr(GDir) threads = g_atomic_int_get(&has_way_back) ? g_dir_open(path, 0, NULL) : NULL;
    for (const char *name; threads && (name = g_dir_read_name(threads));)
        (void)set_class((pid_t)g_ascii_strtoll(name, NULL, 10), gives_way ? SCHED_IDLE : SCHED_OTHER);
}
