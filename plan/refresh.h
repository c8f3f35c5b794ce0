#pragma once
#include "plan/changes.h"

/* Bringing one stage up to date. The engine stores `delta` in a scratch table and puts a scan of that in its
 * place, runs refresh_measure and hands the numbers back, and then deletes the old rows and inserts the new
 * ones. */

typedef struct {
    const Plan *plan;
    Stage *stage;
    StageKind strategy; /* which may be a dearer one than the stage's kind */
    const char *reason;

    /* ROWS and RECOMPUTE: distinct rows, each with how many copies to insert or delete. MERGE: partial
     * states. KEYS: the touched keys, and for a window's tail the position of the first change in each. NULL
     * if nothing changed. */
    Rel *delta;
    bool appends; /* `delta` is simply the new rows: there is nothing else to do */
    bool retracts;
    Rel *compared; /* RECOMPUTE: the stored rows that it is about, if not all */

    /* From refresh_read_measures. Keys are the stage's, or all columns if it has none. */
    int64_t rows_to_delete; /* ROWS and RECOMPUTE */
    int64_t most_copies;
    int64_t since;         /* of a window's tail: the earliest position that changed */
    GPtrArray *key_ranges; /* Range, for the first keys; unbounded for one that has no ordinal */

    /* A tail that looks back so many rows: a scan of refresh_tail_starts, and the least of those. */
    Rel *starts;
    int64_t first_start;
} Refresh;

/* Follows the changes to the stage's inputs. */
Refresh refresh_from_changes(const Plan *plan, Stage *stage, const Keeper *keeper);
/* Compares stored rows with the `rows` that replace them, whose expectations are checked. `old` scans what
 * refresh_old_rows gave, or is NULL for all stored rows. */
Refresh refresh_from_rows(const Plan *plan, Stage *stage, Rel *old, Rel *rows);

/* Once `delta` is stored: takes the deletes of rows that an expectation dropped out of it, and returns them.
 * NULL if there can be none. */
Rel *refresh_split_dropped(Refresh *refresh);

/* One row of BIGINTs; NULL if there is nothing to measure. */
Rel *refresh_measure(const Refresh *refresh);
void refresh_read_measures(Refresh *refresh, const int64_t *measures);

/* The delta's rows, and the position from which each partition must be read, as far back as `from`: it is
 * NULL for a partition that has too few rows since then. NULL unless the refresh is of such a tail. */
Rel *refresh_tail_starts(const Refresh *refresh, int64_t from);
/* Of `starts`, in BIGINTs: how many are NULL, the least, and how far one lies back at most. */
Rel *refresh_measure_starts(const Refresh *refresh);

/* KEYS: the input rows of the touched groups. */
Rel *refresh_touched_input(const Refresh *refresh);
/* The stored rows to delete, as from a SCAN_PLACED; NULL if there can be none. */
Rel *refresh_old_rows(const Refresh *refresh);
/* If those are more than `rows_to_delete`, some equal rows are to stay: this leaves them out of `old`. */
Rel *refresh_limit_copies(const Refresh *refresh, Rel *old);
/* The rows to insert, with the stage's stored columns. `old` scans what refresh_old_rows gave. */
Rel *refresh_new_rows(const Refresh *refresh, Rel *old);
