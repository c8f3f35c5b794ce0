#include "base/machine.h"

#include <glib.h>
#include <sched.h>
#include <unistd.h>

/* The numbers in a control group's file. Both are 0 where the file is missing or says "max". */
static void read_numbers(const char *folder, const char *name, int64_t *first, int64_t *second)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *text = NULL;
    char *rest = NULL;
    *first = g_file_get_contents(path, &text, NULL, NULL) ? g_ascii_strtoll(text, &rest, 10) : 0;
    *second = *first > 0 ? g_ascii_strtoll(rest, NULL, 10) : 0;
}

/* The files have one name under version 2 of control groups, and another under version 1. */
static void apply_limits(Machine *machine, const char *folder)
{
    static const char *const memory_files[] = {"memory.max", "memory.high", "memory.limit_in_bytes"};
    int64_t bytes, quota, period, unused;
    for (size_t i = 0; i < G_N_ELEMENTS(memory_files); i++) {
        read_numbers(folder, memory_files[i], &bytes, &unused);
        if (bytes > 0)
            machine->memory_bytes = MIN(machine->memory_bytes, bytes);
    }
    read_numbers(folder, "cpu.max", &quota, &period);
    if (quota <= 0) {
        read_numbers(folder, "cpu.cfs_quota_us", &quota, &unused);
        read_numbers(folder, "cpu.cfs_period_us", &period, &unused);
    }
    if (quota > 0 && period > 0)
        machine->cores = MIN(machine->cores, (quota + period - 1) / period);
}

/* A line of /proc/self/cgroup is "id:controllers:path". Every group above the process limits it too. */
static void apply_hierarchy(Machine *machine, const char *line)
{
    g_auto(GStrv) fields = g_strsplit(line, ":", 3);
    if (g_strv_length(fields) < 3)
        return;
    for (char *end = strchr(fields[2], '\0'); end; end = strrchr(fields[2], '/')) {
        *end = '\0';
        g_autofree char *folder = g_build_filename("/sys/fs/cgroup", fields[1], fields[2], NULL);
        apply_limits(machine, folder);
    }
}

static Machine measure(void)
{
    cpu_set_t allowed;
    Machine machine = {
        .memory_bytes = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE),
        .cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                                     : (int)g_get_num_processors(),
    };
    g_autofree char *groups = NULL;
    g_auto(GStrv) lines =
        g_strsplit(g_file_get_contents("/proc/self/cgroup", &groups, NULL, NULL) ? groups : "", "\n", -1);
    for (char **line = lines; *line; line++)
        apply_hierarchy(&machine, *line);
    return machine;
}

Machine machine_measure(void)
{
    static Machine machine;
    if (!machine.cores)
        machine = measure();
    return machine;
}
