#pragma once
#include "pipeline/change_capture.h"
#include "pipeline/file_source.h"
#include "pipeline/window_gate.h"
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
    /* Sets the source's `schema`, or adds to it, from what its files show. It may fail with WAITING_ERROR
     * (pipeline/waiting.h). If this is NULL, every source must come with a schema. */
    bool (*infer_schema)(void *context, Tree *tree, FileSource *source, bool streams, GError **error);
    /* Optional. Sets `saved` to the "definition" of a published view, or leaves it NULL if there is none. */
    bool (*find_view)(void *context, const char *name, const cJSON **saved, GError **error);
    /* Optional. Gives `source` the rows that have been pushed to a pipeline's table. */
    bool (*find_pushed)(void *context, Arena *arena, const char *pipeline_id, const char *table,
                        FileSource *source, GError **error);
    /* Optional. The analysed events of the pipeline with this name or id, or else of the table's owner. */
    Rel *(*find_event_log)(void *context, const char *pipeline, const char *table, Position position,
                           GError **error);
} Surroundings;

/* One flow, analysed. It lives in its tree's arena. */
typedef struct {
    const char *name;
    const char *table; /* catalog.schema.table */
    const char *fingerprint;
    bool streaming; /* its table is a streaming table */
    /* Views are expanded. The columns are the table's: distinct names, declared types, in order. */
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

    const char *table_name; /* as users would write it */
    bool once;
    const char *waits;      /* what for, in a build that could not analyse it (pipeline/waiting.h); or NULL */
    const Type *own_schema; /* `schema` without the columns that only the table's other flows give */
    const ChangeCapture *capture; /* AUTO CDC; or NULL */
    const WindowGate *gate;       /* or NULL */
    GPtrArray *numberings;        /* Numbering (pipeline/column_list.h): the identity columns left to fill */
    GPtrArray *streams; /* StreamOptions (pipeline/stream_options.h), for each table that it streams */
} Flow;

/* Analyses a flow of the graph (engine/protocol.h) against the tables as they are now. */
Flow *flow_load(Tree *tree, const cJSON *flow, const Surroundings *surroundings, GError **error);

/* Whether a full refresh may empty the table: pipelines.reset.allowed. */
bool flow_allows_reset(const Flow *flow);
