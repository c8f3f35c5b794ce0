#pragma once
#include <stdbool.h>

/* From now on Ctrl-C, SIGTERM and SIGHUP only set a flag, so that the command can stop its work and tidy up.
 * The same signal a second time ends the process. A closed pipe becomes a failed write. */
void interrupt_catch(void);
bool interrupt_requested(void);
