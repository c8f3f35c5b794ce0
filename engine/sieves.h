#pragma once
#include "engine/job.h"

/* The sieves of plan/sieve.h. */

bool sieves_register(Session *session, GError **error);

/* Makes one of the `keys` of `scratch`, a scan of a scratch table, and sets its `number`; or leaves that
 * alone where it would not pay against `stored_rows`. */
bool sieves_add(Job *job, Rel *scratch, const GPtrArray *keys, int64_t stored_rows, int *number,
                GError **error);
