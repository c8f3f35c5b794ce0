#pragma once
#include "sql/tree.h"

typedef struct {
    const Rel *stream;    /* the first leaf that is read with STREAM, or NULL */
    const Rel *aggregate; /* the last node that groups a stream or makes it DISTINCT, or NULL */
    int aggregates;       /* how many such nodes there are */
    bool is_volatile;     /* it calls a function whose value changes by itself */
} QueryFacts;

/* Surveys an analysed query. Fails where it does to a stream what cannot be done batch by batch. */
bool query_facts_find(Tree *tree, const Rel *query, QueryFacts *facts, GError **error);

bool query_facts_is_volatile(Expr *expr);
