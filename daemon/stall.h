#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include <sys/types.h>

/* Tells a process that hangs from one that works, however slowly, by whether the kernel runs its threads. */
typedef struct Stall Stall;

/* With `may_wait`, it waits for another machine for as long as that takes, and hangs only if it is stopped.
 */
Stall *stall_new(pid_t pid, bool may_wait);
/* Accepts NULL. */
void stall_free(Stall *stall);

/* Looks at the process again. If every look for `limit_ms` has found it hanging in the same way, returns how,
 * to follow "the worker", for g_free. Otherwise NULL. */
char *stall_look(Stall *stall, int64_t now_ms, int64_t limit_ms);
