#pragma once
#include "base/json.h"
#include "daemon/background.h"

/* The kernel's notifications of changes in folders. They are hints: some file systems send none, and the
 * kernel may refuse further watches. */
typedef struct Watcher Watcher;

Watcher *watcher_new(struct event_base *loop, Background *background);
/* Call once its watches are freed and the background's tasks are done. */
void watcher_free(Watcher *watcher);

/* One party's interest in some folders. */
typedef struct Watch Watch;

/* `on_change` is called outside any step, and must not free a watch. */
Watch *watch_new(Watcher *watcher, void (*on_change)(void *context), void *context);
void watch_free(Watch *watch);

/* Replaces its folders with a list of paths. A folder that is new to it counts as changed once it is watched,
 * as does every folder when notifications have been lost. */
void watch_set_folders(Watch *watch, const cJSON *folders);
