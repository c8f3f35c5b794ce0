#pragma once
#include "pipeline/change_capture.h"
#include "plan/plan.h"

/* Applying change events, so that the table depends only on the set of them.
 *
 * Events are ordered by sequence, then by kind, then by their values, which leaves no two different ones
 * unordered. Part 1 keeps the events that a late one could still need, and part 2 the truncations' sequences.
 * Where the last event of a key alone decides its row, the row stands for that event, with the sequence in a
 * hidden column, and part 1 holds only deletes. */

enum { CAPTURE_KEPT_PART = 1, CAPTURE_TRUNCATIONS_PART = 2 };

struct Capture {
    Tree *tree;
    const ChangeCapture *rules;
    GPtrArray *table_columns;
    GPtrArray *keys;          /* some of those */
    GPtrArray *event_columns; /* kind, sequence, perhaps listed, and then the table's */
    bool last_event_decides;
    Stage *kept, *truncations, *table;
};

/* Gives the plan its stages and its `capture`. */
void capture_plan(Plan *plan);

/* What one look at a batch tells. */
typedef struct {
    int64_t faults, truncations, deletes, upserts;
    Range sequences;
    GPtrArray *key_ranges; /* Range, for the first keys */
} CaptureMeasures;

/* `rows` is the flow's query, or that with further columns: this adds each event's own and its fault. */
Rel *capture_arrivals(const Capture *capture, Rel *rows);
Rel *capture_measure(const Capture *capture, Rel *arrivals);
CaptureMeasures capture_read_measures(const Capture *capture, const int64_t *numbers);

Rel *capture_of_kind(const Capture *capture, Rel *arrivals, EventKind kind);
/* The upserts and deletes, with `event_columns`, but for those that a stored truncation covers. */
Rel *capture_events(const Capture *capture, Rel *upserts, Rel *arrivals);

/* The stage's stored rows, and then where each is. */
Rel *capture_placed(const Capture *capture, Stage *stage);
/* The same, where nothing but the keys and places is read. */
Rel *capture_places(const Capture *capture, Stage *stage);
/* The rows that a stored truncation covers, or with JOIN_ANTI the others. */
Rel *capture_truncated(const Capture *capture, JoinKind kind, Rel *rows);
/* The `stored` rows of the keys that `events` have, which lie in `key_ranges` unless that is NULL. */
Rel *capture_of_keys(const Capture *capture, Rel *stored, Rel *events, const GPtrArray *key_ranges);
/* The rows with, or for JOIN_ANTI without, a row of `others` that has the same `columns`. */
Rel *capture_matching(const Capture *capture, JoinKind kind, Rel *rows, Rel *others, GPtrArray *columns);

/* A pool is rows with `event_columns` and then the place where each is stored, which is NULL for a new one.
 */

/* `stored` has `event_columns` and a place, or is NULL. */
Rel *capture_pool(const Capture *capture, Rel *events, Rel *stored);
Expr *capture_is_new(const Capture *capture, const Rel *pool);
/* Each event once. */
Rel *capture_distinct(const Capture *capture, Rel *pool);
/* One BIGINT: how many new events of a distinct pool share their key and sequence with an earlier one. */
Rel *capture_ties(const Capture *capture, Rel *pool);
/* The pool and one more column: each event's number within its key, from 1. */
Rel *capture_numbered(const Capture *capture, Rel *pool, bool from_last);

Expr *capture_is_kind(const Capture *capture, EventKind kind);
/* Adds a column for each window call, partitioned by the keys. */
Rel *capture_window(const Capture *capture, Rel *rows, const GPtrArray *calls);
