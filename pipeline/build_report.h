#pragma once
#include "base/json.h"

/* How a build went, as a JSON object:
 *     logical_cores, default_max_workers, max_workers
 *     stages      [{name, milliseconds, cpu_milliseconds}], those that ran, in order
 *     unchanged   true if the build ended once it had found the files to be the same as last time
 *     warnings    [message] */

/* The logical cores less one, and at least 1. */
int build_default_workers(int logical_cores);

/* Times the stages, one after another. */
typedef struct {
    cJSON *stages;
    int64_t since_us, cpu_since_us;
} Stopwatch;

Stopwatch stopwatch_start(cJSON *report);
/* Records the time since the last stage ended. */
void stopwatch_end_stage(Stopwatch *stopwatch, const char *name);

/* The report without its warnings, as lines for people; for g_strfreev. `report` may be NULL. */
char **build_report_lines(const cJSON *report);
