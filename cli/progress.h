#pragma once
#include "base/json.h"

/* Shows one update on standard output. Each flow gets a lasting line as it ends. Below those, a terminal
 * shows the other flows live; elsewhere a running flow gets a plain line now and then. */
typedef struct Progress Progress;

Progress *progress_new(void);
/* Also wipes the live lines. */
void progress_free(Progress *progress);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Progress, progress_free)

/* `update` is the API's, as it now stands. */
void progress_show(Progress *progress, const cJSON *update);
