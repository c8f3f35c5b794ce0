#pragma once
#include "base/arena.h"
#include "base/json.h"

/* Which flows of a pipeline wait for which, and in what order each lane should take them. */
typedef struct {
    int position; /* in the graph */
    const cJSON *json;
    const char *name;
    const char *table;
    GPtrArray *inputs;     /* FlowNode: the flows that write what it reads */
    GPtrArray *dependants; /* FlowNode */
    int64_t chain_ms;      /* how long it and its slowest chain of dependants are expected to take */
    int branch_order;      /* its place in an order that finishes one branch before it starts the next */
} FlowNode;

/* A FlowNode for each flow of `graph` (engine/protocol.h), which must outlive them. Takes linear time.
 * `last_ms`, if given, maps tables to how long their last light job took. */
GPtrArray *flow_graph_new(Arena *arena, const cJSON *graph, GHashTable *last_ms);
