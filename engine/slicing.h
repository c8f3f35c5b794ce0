#pragma once
#include "engine/flow_run.h"
#include "plan/slice.h"

/* How one stage's snapshot is cut up: an array of Slice, in the job's arena. */
GArray *slicing_choose(FlowRun *run, const Stage *stage, GError **error);

/* Each slice as 2^times smaller ones. */
GArray *slicing_split(Arena *arena, const GArray *slices, int times);

/* The slices from `first` on, for a checkpoint. The caller owns the JSON. */
cJSON *slicing_to_json(const GArray *slices, guint first);
GArray *slicing_from_json(Arena *arena, const cJSON *json);
