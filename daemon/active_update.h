#pragma once
#include "base/error.h"
#include "daemon/flow_graph.h"
#include "daemon/job.h"
#include "daemon/selection.h"

/* What update.c, flows.c and update_events.c share. All of it is called within a step, unless it says
 * otherwise. */

typedef enum {
    FLOW_QUEUED,
    FLOW_RUNNING,
    FLOW_IDLE,      /* in a continuous update, between runs */
    FLOW_COMPLETED, /* this and those below are ends */
    FLOW_FAILED,
    FLOW_SKIPPED,
    FLOW_STOPPED,
    FLOW_EXCLUDED,
} FlowState;

typedef struct Update Update;
typedef struct Continuous Continuous;

/* A flow's part in one update. */
typedef struct {
    Update *update;
    const FlowNode *node;
    FlowState state;
    bool full_refresh;
    guint unfinished_inputs;
    const char *blocker; /* the name of a failed flow upstream */
    Job *job;
    double progress; /* of committed slices */
    int64_t rows_out;
    const char *error;
    const char *lane; /* these two are the last committed slice's */
    cJSON *continuation;
    int64_t timed_since_ms; /* the time and progress from which its end is estimated */
    double timed_since_progress;
} FlowRun;

struct Update {
    Daemon *daemon;
    Arena *arena;
    int64_t id;
    const cJSON *record; /* as it began or was resumed */
    const char *state;
    EventOrigin origin;
    int max_retries;
    Job *build;
    GPtrArray *nodes;   /* FlowNode; NULL until it is built */
    const cJSON *views; /* those that it publishes, likewise */
    GPtrArray *flows;   /* FlowRun, likewise */
    const cJSON *lulls; /* what its build found (engine/lull.h), or NULL */
    GQueue ready;       /* flows that wait for no input, and have yet to be started or skipped */
    guint unfinished_flows;
    Continuous *continuous; /* NULL unless it is that, and has its flows */
    bool uses_heavy_lane;
    cJSON *errors;
    WeirError failure_code; /* of the last job to fail */
};

/* update.c: ends the update, and frees it, once its tables are published. */
void update_conclude(Update *update);

/* flows.c */
void flows_create(Update *update, const Choice *choices);
void flows_restore(Update *update, const cJSON *records);
/* Starts all that is ready. If nothing is left to do, concludes the update. */
void flows_advance(Update *update);
/* These three are for continuous.c. */
void flows_start(FlowRun *flow);
void flows_record(const FlowRun *flow, const JobNews *news);
void flows_confirm_tables(const FlowRun *flow);
void flows_stop(Update *update, const char *why);
/* Adds what only memory knows to the API's list of flows. Needs no step. */
void flows_add_live_progress(const Update *update, cJSON *flows);
const char *flow_state_name(FlowState state);

/* update_events.c */
void event_of_creation(Update *update);
void event_of_state(Update *update, const GError *error);
/* `report` is as in pipeline/build_report.h. It is logged too. */
void event_of_build(Update *update, const cJSON *report);
void event_of_definition(Update *update, const FlowNode *node);
/* The flow has a new state, or news from its job; `news` may be NULL. */
void event_of_flow(const FlowRun *flow, const JobNews *news);
