#pragma once
#include "pipeline/flow.h"
#include "pipeline/global.h"

typedef struct {
    Surroundings
        surroundings; /* for tables that the pipeline does not define; one thread at a time calls it */
    /* Called for each sound flow, inputs first, on any thread. It may add to the flow's JSON, or refuse the
     * flow. */
    bool (*review)(void *context, Tree *tree, const Flow *flow, cJSON *json, GError **error);
    void *context;
    const char *pipeline_id;       /* names its private tables; NULL if the graph will not be run */
    PropertyCheck *check_property; /* for the mandatory ones; may be NULL */
    const char *last_stamp;        /* of the pipeline's last build, or NULL */
    bool print_specs;
} BuildHooks;

/* Reads and checks the pipeline that `spec` names, and returns the "graph" of engine/protocol.h. On failure
 * returns NULL, having appended every problem's message to the empty JSON array `errors`, in a stable order.
 * Tables that the pipeline defines have no binding. It adds to the object `reply`: build      as in
 * pipeline/build_report.h stamp      on success: all that the graph depends on unchanged  true if that is as
 * `last_stamp` says; there is then no graph, and no error specs      with print_specs: [{path, copy?, spec}]
 */
cJSON *builder_build(const cJSON *spec, const BuildHooks *hooks, cJSON *reply, cJSON *errors);
