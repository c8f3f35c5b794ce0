#pragma once
#include "engine/rejects.h"
#include "engine/store.h"

/* The trees that change a quarantine. */

const char *reject_kind_name(RejectKind kind);

/* A scan of the records, which has the quarantine's columns up to QUARANTINE_RECORD. */
Rel *quarantine_rows_load(Job *job, Rejects *rejects, GError **error);

/* Such `rows` but for the malformed records that `stored`, with all the columns, has from `flow` already. */
Rel *quarantine_rows_not_in(Tree *tree, Rel *rows, Rel *stored, const char *flow);

/* Such `rows` with the remaining columns. */
Rel *quarantine_rows_stamp(Job *job, Rel *rows, const char *flow);

/* Those of `stored` that `flow`'s expectations dropped. With `withdrawn`, as quarantine_withdraw takes it,
 * only that many copies of those rows. */
Rel *quarantine_rows_dropped(Tree *tree, Rel *stored, const char *flow, Rel *withdrawn);
