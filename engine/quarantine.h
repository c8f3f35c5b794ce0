#pragma once
#include "engine/rejects.h"
#include "engine/target.h"

/* A flow's job's changes to the quarantine of its table (pipeline/quarantine_table.h), which are committed
 * with the table's. A stream's quarantine grows with it; a view's holds what its present rows leave out. */

/* Starts them, or starts them again, from nothing. */
void quarantine_begin(Job *job, const Flow *flow);

/* For the reader of files. It lasts as long as the job; NULL before quarantine_begin. */
Rejects *quarantine_rejects(const Job *job);

/* Quarantines, as REJECT_INVALID, each of `rows` for which `reason` is not NULL. `reason` is a STRING over
 * their columns, and `columns` are those of them that the record shows. This runs `rows`. */
bool quarantine_add_rows(Job *job, Rel *rows, const GPtrArray *columns, Expr *reason, GError **error);

/* Quarantines `rows`, which expectations drop. `texts` are the arguments of weir_reject. This runs `rows`. */
bool quarantine_add_dropped(Job *job, Rel *rows, const GPtrArray *texts, GError **error);

/* Rows that expectations dropped earlier have left the flow's result. `rows` has the table's columns and then
 * a negative number of copies, and must still be readable at the commit. */
void quarantine_withdraw(Job *job, Rel *rows);
/* The job computes the flow's whole result again, and so finds again all that is to be rejected. */
void quarantine_withdraw_all(Job *job);

/* Writes the files, puts the counts into the reply, and adds the quarantine's change, if there is one, to the
 * reply's commit. `change` and `metadata` are the table's. */
bool quarantine_commit(Job *job, const TableChange *change, const cJSON *metadata, GError **error);
