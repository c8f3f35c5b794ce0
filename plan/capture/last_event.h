#pragma once
#include "plan/capture/capture.h"

/* SCD type 1 with whole rows: a key's last event alone decides. */

/* At least the stored events that are not older than all of the batch, as capture_pool takes them. For a feed
 * that comes in order there are none, and the files' statistics say so. */
Rel *last_event_rivals(const Capture *capture, const CaptureMeasures *measures);

/* Each key and its highest sequence. */
Rel *last_event_peaks(const Capture *capture, Rel *pool);
/* The pool's events that have their key's highest sequence. */
Rel *last_event_at_peaks(const Capture *capture, Rel *pool, Rel *peaks);
/* Of a distinct pool, each key's last event. */
Rel *last_event_break_ties(const Capture *capture, Rel *pool);
