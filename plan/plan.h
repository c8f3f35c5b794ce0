#pragma once
#include "pipeline/flow.h"

/* How a flow is maintained. Trees in, trees out: nothing in plan/ does I/O.
 *
 * A query is cut into stages, each stored as a part of the table: the last is the table itself (part 0), the
 * others are private. A stage has at most one operator that needs state, so its old rows are always read back
 * and never computed again, and floats or ties cannot make them differ from what was stored. */

/* Something that stages read: a table, a stage's stored rows, or a step's scratch rows. The engine keeps the
 * counts up to date. */
typedef struct {
    const char *name;
    bool append_only;
    int64_t rows;
    int64_t inserted_rows, deleted_rows; /* since the flow last ran */
    bool changes_may_cancel;             /* a row may have been inserted and deleted again */
    void *store;                         /* the engine's */
} Input;

typedef enum {
    SCAN_NOW,
    SCAN_BEFORE, /* as the flow last saw it */
    SCAN_INSERTED,
    SCAN_DELETED,
    SCAN_PLACED, /* as SCAN_NOW, with two more BIGINT columns that say where each row is stored */
} ScanMode;

/* Bounds, both included, on an integer, a date (in days) or a timestamp (in microseconds). */
typedef struct {
    int64_t low, high;
    bool with_nulls;
} Range;

typedef struct {
    guint column;
    Range range;
} ColumnRange;

/* One of `count` parts; a count of 0 is the whole. */
typedef struct {
    int64_t index, count;
} Share;

typedef struct KeyLookup KeyLookup;

/* The binding of a leaf. */
typedef struct {
    Input *input;
    ScanMode mode;
    GPtrArray *ranges;       /* ColumnRange: rows outside them are not needed, but may be read */
    Share share;             /* of the files */
    const KeyLookup *lookup; /* plan/lookup.h: likewise, rows with other keys are not needed */
    GPtrArray *unused;       /* Column: those that no stage reads, and a lookup may give as NULL */
    Rel *net_changes;        /* plan/changes.h: if set, a scan that stands for the input's changes */
    GPtrArray *only;         /* the engine's: if set, the files to read */
} Scan;

typedef enum {
    STAGE_ROWS,      /* each change to an input gives changes to the output */
    STAGE_MERGE,     /* an aggregate whose groups keep a state that changes merge into */
    STAGE_KEYS,      /* an aggregate or window whose touched groups are computed again */
    STAGE_RECOMPUTE, /* anything else */
} StageKind;

typedef struct WindowTail WindowTail;
typedef struct Capture Capture;

typedef struct {
    StageKind kind;
    int part;
    Rel *query;    /* its stored columns: `visible` ones, then keys and states that they lack */
    guint visible; /* the rest are not in the Delta schema */
    Input output;
    const char *reason; /* why it is maintained this way and not a cheaper one */

    /* MERGE and KEYS: `query` is a chain of single-input nodes down to `input`, which is of the ROWS kind. */
    Rel *input;
    GPtrArray *keys;        /* Column of `input` */
    GPtrArray *carried;     /* Column of `query`: the keys, then the states or the tail's order */
    Rel *aggregate;         /* the chain's lowest node, unless that is a window */
    GPtrArray *states;      /* MERGE: State (plan/merge.h) */
    bool is_set;            /* MERGE: of a DISTINCT call's groups and values */
    const WindowTail *tail; /* KEYS: set if the chain's one window only looks back */
} Stage;

typedef struct {
    Tree *tree;
    const Flow *flow;
    GPtrArray *stages; /* Stage, inputs first */
    /* Why no change can be followed, so that each refresh computes everything; or NULL. */
    const char *stateless_reason;
    bool is_volatile;
    /* Changes when stored parts would mean something else. */
    const char *layout;
    const Capture *capture; /* of a change flow, whose stages only describe its parts; or NULL */
} Plan;

/* The leaves of the flow's query are bound to a Scan, or to nothing if the plan will not be run. */
Plan *plan_flow(Tree *tree, const Flow *flow);

/* "row_by_row", "merge", "affected_keys" or "recompute". */
const char *stage_strategy(StageKind kind);
/* What stands between a view and incremental refreshes, or NULL. */
const char *plan_obstacle(const Plan *plan);
