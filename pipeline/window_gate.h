#pragma once
#include "pipeline/query_facts.h"

/* A stream that is grouped by window() over its WATERMARK's time. Its rows wait before the aggregate until
 * the watermark passes their window's end, so each window is appended once. */
typedef struct {
    const Rel *aggregate;    /* only nodes that work row by row lie between it and the query's top */
    const EventTime *window; /* its `time` and `window` are over columns of the aggregate's input */
    int64_t delay_us;
} WindowGate;

/* NULL if the query is of another shape: its aggregates then follow every row at once, and none is late. */
const WindowGate *window_gate_find(Tree *tree, const Rel *query, const QueryFacts *facts);
