#pragma once
#include "plan/plan.h"

/* These take rows that have the table's own columns among theirs. */

/* The rows that no expectation drops. As they pass, the engine counts each expectation's results, hands
 * dropped rows to the quarantine, and fails the statement for one that fails the update. */
Rel *expectations_check(const Plan *plan, Rel *rows);

/* True for a row that no expectation drops, without counting it; NULL if none drops rows. */
Expr *expectations_keep(const Plan *plan);

/* Names the expectations that drop a row, and is null for one that is kept; NULL if none drops rows. */
Expr *expectations_reason(const Plan *plan);

/* One row that violates `expectation`: the table's columns as text. */
Rel *expectations_example(const Plan *plan, Rel *rows, const Expectation *expectation);
