#pragma once
#include "plan/plan.h"

/* Aggregates as states that merge. */

typedef enum { STATE_COUNT, STATE_SUM, STATE_SELF, STATE_MEAN, STATE_SQUARES } StateKind;

typedef struct State State;
struct State {
    StateKind kind;
    Expr *call;     /* the aggregate over input rows that gives it */
    Column *column; /* in the output of the stage's aggregate */
    /* MEAN and SQUARES: the count of their values. SUM: the same, if rows may be taken out. */
    const State *count;
    const State *mean; /* SQUARES */
};

/* The first call that cannot merge, or NULL. */
const Expr *merge_obstacle(const Rel *aggregate);

/* Returns `aggregate`'s columns as a projection over an aggregate of its keys and states, which are added to
 * `states`. With `retracts`, states are kept that tell when a group or a sum has lost its last row. */
Rel *merge_split(Tree *tree, const Rel *aggregate, bool retracts, GPtrArray *states);

/* Whether deleted rows can be subtracted from all of the stage's states, exactly. */
bool merge_can_retract(const Stage *stage);

/* The stage's aggregate over changes. Where `weight` is -1 the states are negated. */
Rel *merge_partials(Tree *tree, const Stage *stage, Rel *changes, Column *weight);

/* What the stage's aggregate gives for the groups in `partials`: their stored states and those of their
 * changes. */
Rel *merge_combine(Tree *tree, const Stage *stage, Rel *partials, bool retracts);
