#pragma once
#include "pipeline/spec/value.h"

/* A spec with `for_each` stands for one copy of itself for each entry of that list. In any spec, ${each.NAME}
 * takes the entry's value or else that of `defaults`, and ${KEY} the pipeline's configuration. */

/* What one copy is made from. Making copies only reads it, so threads may share the document. */
typedef struct {
    const Value *document;
    const Value *entry; /* NULL if the spec is no template */
    size_t max_bytes;   /* its share of what the file may weigh */
} Stencil;

/* The Stencil of each copy that a file's `documents` stand for. Complains of those that are unfit. */
GPtrArray *template_stencils(const GPtrArray *documents, Problems *problems);

/* The copy, with no placeholder left and without for_each, defaults and anchors. Values that could not be
 * filled in are marked as flawed; NULL if it is too large. `configuration` is an object of strings. */
Value *template_fill(const Stencil *stencil, const cJSON *configuration, Problems *problems);
