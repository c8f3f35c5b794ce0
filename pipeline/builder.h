#pragma once
#include "pipeline/flow.h"

typedef struct {
    Surroundings surroundings; /* for tables that the pipeline does not define */
    /* Called for each sound flow, inputs first. It may add to the flow's JSON, or refuse the flow. */
    bool (*review)(void *context, Tree *tree, const Flow *flow, cJSON *json, GError **error);
    void *context;
    const char *pipeline_id; /* names its private tables; NULL if the graph will not be run */
} BuildHooks;

/* Reads and checks the pipeline that `spec` names, touching no data, and returns the "graph" of
 * engine/protocol.h. On failure returns NULL, having appended every problem's message to the JSON array
 * `errors`, in a stable order. Tables that the pipeline defines have no binding. */
cJSON *builder_build(const cJSON *spec, const BuildHooks *hooks, cJSON *errors);

/* A digest of the spec and of its source files, for g_free. Fails if they cannot be found or read; then
 * builder_build tells why. */
char *builder_stamp(const cJSON *spec, const Access *access, GError **error);
