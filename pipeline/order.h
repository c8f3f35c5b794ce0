#pragma once
#include "pipeline/dataset.h"

/* A dataset's place in the graph. */
typedef struct Node Node;
struct Node {
    Dataset *dataset;
    GPtrArray *inputs; /* Node: the datasets that its queries name */
    GError *error;     /* what is wrong with this one; the node owns it */
    bool broken;       /* it has an error, or reads something that has */
};

/* A Node for each dataset, inputs before their readers and otherwise as they were written. One node of each
 * cycle gets the error that shows it. Everything lives in the datasets' arena. */
GPtrArray *order_datasets(const Datasets *datasets);
