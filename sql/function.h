#pragma once
#include "sql/tree.h"

/* The one function table. Operators, aggregates, window functions and generators are rows of it. */

typedef enum { FUNCTION_SCALAR, FUNCTION_AGGREGATE, FUNCTION_WINDOW, FUNCTION_GENERATOR } FunctionKind;

/* How an aggregate's value over two sets of rows follows from a state kept for each. */
typedef enum {
    MERGE_NONE,  /* it does not: the group is computed again */
    MERGE_COUNT, /* counts add up, and are never NULL */
    MERGE_SUM,
    MERGE_AVG,
    MERGE_SELF, /* f(f(a), f(b)), as for min; rows cannot be taken out */
    MERGE_VAR_SAMP,
    MERGE_VAR_POP,
    MERGE_STDDEV_SAMP,
    MERGE_STDDEV_POP,
} MergeRule;

struct Function {
    const char *name; /* lower case; aliases of one function share the first one's name */
    FunctionKind kind;
    MergeRule merge;
    bool is_volatile; /* the same arguments may give another value later: rand(), current_date() */
};

/* Ignores letter case. NULL if there is none. */
const Function *function_find(const char *name);
