#pragma once
#include <event2/event.h>

/* Threads for calls that may wait on a disk, which the event loop must not. */
typedef struct Background Background;

Background *background_new(struct event_base *loop);
/* Finishes all tasks first. */
void background_free(Background *background);

/* Calls `work` on a thread of its own, and afterwards `done` on the loop's, outside any step. */
void background_run(Background *background, void (*work)(void *task), void (*done)(void *task), void *task);
/* Waits until every task, and every task that those start, is done. */
void background_finish(Background *background);
