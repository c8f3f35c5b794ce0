#pragma once
#include "engine/job.h"

/* The engine's side of plan/expectations.h. */

bool expectation_counts_register(Session *session, GError **error);

/* Starts the job's counts from zero. */
void expectation_counts_reset(Job *job, const Flow *flow);
/* For an engine that counts by itself. `failed` has a number for each expectation. Fails if one of those
 * fails the update. */
bool expectation_counts_add(Job *job, int64_t checked, int64_t dropped, const int64_t *failed,
                            GError **error);
bool expectation_counts_drops(const Job *job, guint expectation);
/* Adds `expectations` and `dropped_records` to the reply. */
void expectation_counts_report(const Job *job);

/* Whether a row has violated an expectation that fails the update. */
bool expectation_counts_failed(const Job *job);
/* If so, replaces `*error` with one that names the expectation and shows such a row from `unchecked`. */
void expectation_counts_explain(Job *job, const Plan *plan, Rel *unchecked, GError **error);
