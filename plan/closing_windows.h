#pragma once
#include "plan/plan.h"

/* A flow with a WindowGate has two stages. The first stores the aggregate's input, and is the only part that
 * loses rows. The second appends the groups of the windows that have closed. Times are in microseconds. */

void closing_windows_plan(Plan *plan);

/* A batch's rows before they are given windows, those without a time among them. */
Rel *closing_windows_arrivals(const Plan *plan);
/* These take a scan of the arrivals. One BIGINT: their latest time less `floor_us`, or NULL. */
Rel *closing_windows_latest(const Plan *plan, Rel *arrivals, int64_t floor_us);
/* The aggregate's input. */
Rel *closing_windows_assign(const Plan *plan, Rel *arrivals);

/* True for a row whose window ends by the watermark. */
Expr *closing_windows_is_closed(const Plan *plan, int64_t watermark_us);
/* The table's new rows, from `closed`, which has the first stage's columns. */
Rel *closing_windows_groups(const Plan *plan, Rel *closed);
