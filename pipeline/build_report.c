#include "pipeline/build_report.h"

#include <time.h>

int build_default_workers(int logical_cores)
{
    return MAX(logical_cores - 1, 1);
}

/* Of all the process's threads. */
static int64_t cpu_time_us(void)
{
    struct timespec time = {0};
    (void)clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return time.tv_sec * G_USEC_PER_SEC + time.tv_nsec / 1000;
}

Stopwatch stopwatch_start(cJSON *report)
{
    return (Stopwatch){cJSON_AddArrayToObject(report, "stages"), g_get_monotonic_time(), cpu_time_us()};
}

void stopwatch_end_stage(Stopwatch *stopwatch, const char *name)
{
    Stopwatch now = {stopwatch->stages, g_get_monotonic_time(), cpu_time_us()};
    cJSON *stage = json_append_object(stopwatch->stages);
    json_add_string(stage, "name", name);
    cJSON_AddNumberToObject(stage, "milliseconds", (double)(now.since_us - stopwatch->since_us) / 1000);
    cJSON_AddNumberToObject(stage, "cpu_milliseconds",
                            (double)(now.cpu_since_us - stopwatch->cpu_since_us) / 1000);
    *stopwatch = now;
}

char **build_report_lines(const cJSON *report)
{
    static const char *const counts[][2] = {{"logical_cores", "Logical cores (threads)"},
                                            {"default_max_workers", "Default max workers"},
                                            {"max_workers", "Max workers in use"}};
    GPtrArray *lines = g_ptr_array_new();
    for (size_t i = 0; report && i < G_N_ELEMENTS(counts); i++)
        g_ptr_array_add(lines, g_strdup_printf("%s: %d", counts[i][1], (int)json_int(report, counts[i][0])));
    const cJSON *stage = NULL;
    cJSON_ArrayForEach (stage, json_get(report, "stages"))
        g_ptr_array_add(lines, g_strdup_printf("Stage %s: %.1f ms", json_string(stage, "name"),
                                               cJSON_GetNumberValue(json_get(stage, "milliseconds"))));
    if (json_bool(report, "unchanged"))
        g_ptr_array_add(lines, g_strdup("The pipeline's files are unchanged, so it is not built again"));
    g_ptr_array_add(lines, NULL);
    return (char **)g_ptr_array_free(lines, false);
}
