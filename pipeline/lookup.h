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
    const Statement *scope; /* whose query is being analysed, if any */

    GPtrArray *inputs;       /* the full names of tables, each once */
    GPtrArray *views;        /* Dataset: the views expanded, each once */
    GPtrArray *file_sources; /* FileSource */
    GPtrArray *streams;      /* StreamOptions */
    const Dataset
        *pushed_to; /* the table whose pushed rows the query's first stream of JSON files gets, or NULL */
    const Rel *pushed_stream; /* that stream, once it is found */
    int view_depth, view_uses;
} Lookup;

/* Lives in the tree's arena. */
Lookup *lookup_new(Tree *tree, const Datasets *datasets, const Surroundings *surroundings, bool in_pipeline);

Rel *lookup_query(Lookup *lookup, const Rel *query, GError **error);

/* The query of a statement of `datasets`, held to the rules for streams. */
Rel *lookup_statement(Lookup *lookup, const Datasets *datasets, const Statement *statement, QueryFacts *facts,
                      GError **error);

/* A view's query, held to its column list too. */
Rel *lookup_view(Lookup *lookup, const Dataset *view, QueryFacts *facts, GError **error);
