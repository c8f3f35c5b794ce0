#pragma once
#include "pipeline/lookup.h"

/* What the builder and flow_load share: a table's statements to its flows, in two steps, between which the
 * builder works out the columns that the flows share. */

typedef struct {
    const Dataset *table;
    const Feed *feed; /* NULL for a table that nothing feeds: its one flow reads pushed rows */
    const Lookup *lookup;
    Flow *flow; /* so far with its own columns, and without a schema or expectations */
    QueryFacts facts;
    bool takes_pushes; /* pipeline/pushed.h */
} FlowDraft;

/* `takes_pushes`, if given, is set even where the flow must wait for its first rows. */
FlowDraft *definition_begin(Tree *tree, const Dataset *table, const Feed *feed, const cJSON *configuration,
                            const Surroundings *surroundings, bool *takes_pushes, GError **error);

/* `shared` is the STRUCT of the columns of all the table's flows, or NULL if the draft's own are all. */
Flow *definition_finish(Tree *tree, const FlowDraft *draft, const Type *shared, GError **error);
