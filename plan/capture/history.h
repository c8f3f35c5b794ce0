#pragma once
#include "plan/capture/capture.h"

/* SCD type 2, and events that set only some columns: a key's rows follow from all of its kept events.
 * `history` is what capture_numbered makes of a distinct pool. */

/* The table's rows for those keys. */
Rel *history_rows(const Capture *capture, Rel *history);

/* For type 1: the history and one more column: whether the event can still decide anything. */
Rel *history_judged(const Capture *capture, Rel *history);
