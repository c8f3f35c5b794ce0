#pragma once
#include "plan/plan.h"

/* Cutting a stage's query into slices whose rows together are its result. */

typedef struct {
    Range time;  /* of the stage's time key; unbounded and with NULLs if time does not cut it */
    Share share; /* of the keys' hashes, or for a stage without keys of its largest input's files */
} Slice;

#define SLICE_WHOLE ((Slice){{INT64_MIN, INT64_MAX, true}, {0, 1}})

bool slice_is_possible(Tree *tree, const Stage *stage);

/* Rows arrive roughly in time order, so a range of time reads few files, and leaves the output in an order
 * that later refreshes can prune by. This gives, in no order, the BIGINTs (end, rows) for each stretch of the
 * time key, with a NULL end for the rows that have none. NULL if the stage has no such key. */
Rel *slice_time_histogram(Tree *tree, const Stage *stage);

/* One BIGINT: about how many groups a stage with keys has. */
Rel *slice_group_estimate(Tree *tree, const Stage *stage);

Rel *slice_query(Tree *tree, const Stage *stage, Slice slice);
