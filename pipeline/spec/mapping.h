#pragma once
#include "pipeline/spec/value.h"

/* The version of the specs that the schema describes. */
#define SPEC_VERSION "1"

/* A bundle's version mappings. Once all are added, any thread may apply them. */
typedef struct Mappings Mappings;

/* It lives in `arena`. */
Mappings *mappings_new(Arena *arena);

/* Adds a document that fits the schema of version mappings, and that outlives `mappings`. Complains if its
 * paths are unfit, if its version is mapped already, or if it closes a circle. */
bool mappings_add(Mappings *mappings, Value *document, Problems *problems);

/* Brings `spec` to SPEC_VERSION in place, or complains. */
bool mappings_apply(const Mappings *mappings, Value *spec, Problems *problems);
