#pragma once
#include "engine/flow_run.h"

/* Which rows of its streams a streaming table takes next. Sizes are in rows; for users' files, estimated
 * ones. */
typedef struct {
    int64_t taken, left;
    bool has_more;
    int skipped_commits;
    int64_t horizon_ns; /* files that arrive later wait for the next update */
} Batch;

static inline void batch_leave(Batch *batch, int64_t rows)
{
    batch->left += rows;
    batch->has_more = true;
}

typedef struct {
    FlowRun *run;
    const Checkpoint *from;
    int64_t slice_rows;
    bool sets_horizon;
    Batch *batch;
} Chooser;

/* The job's inputs that stream, in an order that does not depend on how the query is written. */
GPtrArray *stream_batch_inputs(const Job *job);

/* Sets each stream's Store to the next rows after `from`, which may be NULL, and notes them in the next
 * checkpoint. `horizon_ns` is the previous slice's, or 0. */
bool stream_batch_choose(FlowRun *run, const Checkpoint *from, int64_t horizon_ns, Batch *batch,
                         GError **error);

/* WEIR_ERROR_PASSING if one of the batch's files has changed since it was listed. */
bool stream_batch_verify(const Job *job, GError **error);
