#pragma once
#include "base/crew.h"
#include "pipeline/dataset.h"

/* A dataset's place in the graph. */
typedef struct Node Node;
struct Node {
    Dataset *dataset;
    GPtrArray *inputs; /* Node: the datasets that its queries name */
    GError *error;     /* the cycle that this one closes */
    bool broken;       /* it has an error, or reads something that has */
    guint rank;        /* its place in the order */
};

/* A Node for each dataset, inputs before their readers and otherwise as they were written. One node of each
 * cycle gets the error that shows it. Everything lives in the arenas of the datasets and of the crew. */
GPtrArray *order_datasets(const Datasets *datasets, Crew *crew);
