#pragma once
#include "engine/target.h"

/* What the jobs of views and of streaming tables share. */
typedef struct {
    Job *job;
    Flow *flow;
    const Plan *plan;
    const Table *table;
    const Checkpoint *live, *staged;  /* or NULL */
    GPtrArray *all_live, *all_staged; /* Checkpoint: of all the table's flows, the newest first */
    /* A stream's job: whether it writes the staged generation, and the newest checkpoint of any flow in the
     * one that it writes, which is NULL if that starts from nothing. */
    bool replaces;
    const Checkpoint *newest;
    bool has_readers;
    bool full_refresh;
    Checkpoint *next; /* what the job will commit */
    cJSON *metadata;  /* likewise */
    cJSON *listings;  /* engine/lull.h */
    Target *target;
    int64_t rows_in;
} FlowRun;

/* Loads the request's flow, its inputs and its table. `plan` and `target` are left for later. */
FlowRun *flow_run_open(Job *job, GError **error);
void flow_run_plan(FlowRun *run);
/* Starts the changes to the table, or starts them again, from the files at a version, at VERSION_STAGED or at
 * VERSION_NONE. */
bool flow_run_begin(FlowRun *run, int64_t version, GError **error);
/* Whether the staged generation was begun by the update that this job belongs to. */
bool flow_run_staged_by_this_update(const FlowRun *run);

/* As checkpoint_read_files, in a transaction of its own. */
GHashTable *flow_run_files_read(const FlowRun *run, const Checkpoint *checkpoint, int source, GError **error);

/* Fails with `why`, and with how to get the full refresh that it calls for. */
bool flow_run_needs_full_refresh(const FlowRun *run, const char *why, GError **error);

/* Inserts into a stage's part; expectations apply if that is the table itself. */
bool flow_run_insert(FlowRun *run, const Stage *stage, Rel *rows, GError **error);

/* Adds to `rows_in` one of `slices` equal shares of what the stage has just read. */
void flow_run_count_input(FlowRun *run, const Stage *stage, int64_t slices);

/* About how many input rows a slice should have, given the engine's own choice. */
int64_t flow_run_slice_rows(const FlowRun *run, int64_t usual_rows);

/* Puts the commit and the counts into the reply. */
bool flow_run_commit(FlowRun *run, TableChange change, GError **error);
