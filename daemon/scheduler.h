#pragma once
#include "daemon/lane.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Decides which job runs when. It does no I/O and reads no clock: events go in through scheduler_tell, and
 * scheduler_step gives the actions that follow from them. Each job costs logarithmic time. */
typedef struct Scheduler Scheduler;

/* How long upkeep gives way to other work, and how long promoted jobs may keep a pipeline from its turn. */
enum { SCHEDULER_PATIENCE_MS = 60 * 1000 };

typedef enum { WORK_BUILD, WORK_FLOW, WORK_QUERY, WORK_UPKEEP } WorkKind;

static inline const char *work_kind_name(WorkKind kind)
{
    static const char *const names[] = {
        [WORK_BUILD] = "build", [WORK_FLOW] = "flow", [WORK_QUERY] = "query", [WORK_UPKEEP] = "upkeep"};
    return names[kind];
}

typedef struct {
    WorkKind kind;
    Lane lane;
    const char *pipeline; /* whose turn it uses; NULL ones share a turn with others of their kind */
    const char *table;    /* what it writes, or NULL */
    int64_t chain_ms;     /* these two are a FlowNode's */
    int branch_order;
    bool promoted;  /* it has just come from the light lane */
    bool continues; /* it is not its flow's first slice */
    int64_t not_before_ms;
} Work;

typedef struct {
    enum {
        JOB_SUBMITTED,  /* `job` asks to do `work` */
        JOB_LEFT,       /* `job` has given back its slot, or no longer asks for one */
        WRITE_EXPECTED, /* a running update has yet to write work.table */
        WRITE_SETTLED,  /* it has, or never will */
    } kind;
    void *job; /* only compared and handed back */
    Work work; /* copied */
} SchedulerEvent;

typedef struct {
    GPtrArray *start;   /* jobs that now hold a slot; valid until the next step */
    int64_t wake_at_ms; /* when to step again if nothing happens, or 0 */
} SchedulerActions;

/* Spark's lane has as many slots as the heavy one. */
Scheduler *scheduler_new(int light_slots, int heavy_slots);
void scheduler_free(Scheduler *scheduler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scheduler, scheduler_free)

void scheduler_tell(Scheduler *scheduler, const SchedulerEvent *event, int64_t now_ms);
SchedulerActions scheduler_step(Scheduler *scheduler, int64_t now_ms);
