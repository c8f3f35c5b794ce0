#pragma once
#include "pipeline/access.h"
#include "sql/parse.h"

/* What names in a query are looked up in. */
typedef struct {
    /* Sets `schema` and `binding` for "catalog.schema.table", or leaves `schema` NULL if there is no such
     * table. */
    bool (*find_table)(void *context, const char *name, const Rel *leaf, const Type **schema, void **binding,
                       GError **error);
    /* The names of all tables, for suggestions. The caller owns the list. */
    GPtrArray *(*table_names)(void *context, GError **error);
    void *context;
    const Access *access;
} Surroundings;

/* One flow, analysed. It lives in its tree's arena. */
typedef struct {
    const char *name;
    const char *table; /* catalog.schema.table */
    const char *fingerprint;
    bool streaming;
    /* Temporary views are expanded. The columns are the table's: distinct names, declared types, in order. */
    Rel *query;
    const Type *schema; /* with the columns' comments */
    /* Expectation, analysed over query's columns. NOT NULL is one that fails the update. */
    GPtrArray *expectations;
    GPtrArray *properties; /* Property */
    const char *comment;
    RefreshPolicy refresh_policy;
    Position position;
    const cJSON *configuration; /* the pipeline's keys that start with "weir.": an object of strings */
    GPtrArray *inputs;          /* the catalog.schema.table names of the tables it reads, each once */
    bool always_runs;           /* it reads files or calls a volatile function */
} Flow;

/* Analyses a flow of the graph (engine/protocol.h) against the tables as they are now. */
Flow *flow_load(Tree *tree, const cJSON *flow, const Surroundings *surroundings, GError **error);

/* Analyses a query that may only read tables. NULL `catalog` and `schema` are main and default. */
Rel *query_load(Tree *tree, const char *text, const char *catalog, const char *schema,
                const Surroundings *surroundings, GError **error);
