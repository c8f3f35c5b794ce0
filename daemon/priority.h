#pragma once
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Who gets a processor first: the event loop, then light workers, then heavy ones. Where the kernel refuses
 * any of this, only speed suffers. */

/* Call on the event loop's thread. */
void priority_start_daemon(void);
/* For a child, between fork and exec. */
void priority_start_child(bool is_background);

/* A low niceness leaves heavy work about a tenth of a busy core, and light threads queue behind it and each
 * other. In the idle class it gets next to nothing, so it stays there only for a while. */
enum { COURTESY_MOST_MS = 2000 };

/* Starts as all zeros. */
typedef struct {
    bool gives_way;
    int64_t owed_ms; /* time in the idle class, less the time out of it since */
    int64_t checked_ms;
} Courtesy;

/* Whether heavy workers should now be in the idle class: at most half of the time, and COURTESY_MOST_MS at a
 * stretch. */
bool courtesy_gives_way(Courtesy *courtesy, bool light_work_runs, int64_t now_ms);
/* Moves a background child's threads into the idle class or back. Does nothing if there is no way back, which
 * takes CAP_SYS_NICE or an RLIMIT_NICE that reaches the child's niceness. */
void priority_give_way(pid_t child, bool gives_way);
