#pragma once
#include "pipeline/dataset.h"
#include "pipeline/flow.h"
#include "pipeline/query_facts.h"

/* The analysis of one query: what its names stand for, and what it was found to read. */
typedef struct {
    Tree *tree;
    const Datasets *datasets;
    const Surroundings *surroundings;
    bool in_pipeline;

    GPtrArray *inputs;       /* the full names of tables, each once */
    GPtrArray *views;        /* Dataset: the temporary views expanded, each once */
    GPtrArray *file_sources; /* FileSource */
    int view_depth, view_uses;
} Lookup;

/* Lives in the tree's arena. */
Lookup *lookup_new(Tree *tree, const Datasets *datasets, const Surroundings *surroundings, bool in_pipeline);

Rel *lookup_query(Lookup *lookup, const Rel *query, GError **error);

/* A dataset's query, held to its column list and to the rules for streams. */
Rel *lookup_dataset(Lookup *lookup, const Dataset *dataset, QueryFacts *facts, GError **error);
