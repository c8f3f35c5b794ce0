#pragma once
#include <pthread.h>

#include "pipeline/table_name.h"
#include "sql/parse.h"

/* What only its own pipeline can name is called PRIVATE_CATALOG.pipeline_id.name in full. */
#define PRIVATE_CATALOG "_private"

typedef struct Datasets Datasets;

/* A statement whose query feeds a dataset: the dataset's own, or a flow's. */
typedef struct {
    const Statement *statement;
    const char *full_name; /* the flow's */
} Feed;

/* A table or view that a pipeline defines. */
typedef struct {
    const Statement *statement;
    const char *full_name;
    const Datasets *owner;
    guint index;      /* in its owner's list */
    GPtrArray *feeds; /* Feed */
    /* A table's, once the builder has checked it: */
    const Type *schema;
    bool streams;
    /* Analysis leaves notes in a query's syntax, and each reader of a view analyses it, on any thread. */
    pthread_mutex_t analysis_lock;
} Dataset;

/* A pipeline's datasets, by name. It lives in its arena, and only adding to it allocates there. */
struct Datasets {
    Arena *arena;
    Defaults defaults;
    const char *pipeline_id;
    GPtrArray *list; /* Dataset, as they were added */
    GHashTable *by_full_name;
    GHashTable *private_names; /* the last parts of theirs */
    GHashTable *feeds;         /* by full name */
};

/* `pipeline_id` is NULL for a pipeline that is only checked, and for a query. */
Datasets *datasets_new(Arena *arena, Defaults defaults, const char *pipeline_id);

/* These fail if the statement's name is unfit or taken. Flows are added after all datasets, and return their
 * target. */
Dataset *datasets_add(Datasets *datasets, const Statement *statement, GError **error);
Dataset *datasets_add_flow(Datasets *datasets, const Statement *flow, GError **error);

/* Lets a bare name reach a private table of the pipeline whose statement is not added. Other names need
 * nothing. */
void datasets_add_input(Datasets *datasets, const char *full_name);

/* The full name that `parts` stand for in the statement `scope`, which is NULL in a query. */
const char *datasets_resolve(Arena *arena, const Datasets *datasets, const Statement *scope,
                             const GPtrArray *parts, Position position, GError **error);
/* NULL if the pipeline does not define it. */
Dataset *datasets_find(const Datasets *datasets, const char *full_name);
/* The end of a full name that is enough to name it within the pipeline. */
const char *datasets_short_name(const Datasets *datasets, const char *full_name);
/* "; did you mean X?" or "", from the datasets' names and the full names in `others`, which may be NULL. */
const char *datasets_hint(Arena *arena, const Datasets *datasets, const char *full_name,
                          const GPtrArray *others);

/* Whether it becomes part of the queries that read it. A temporary view with expectations does not: it is
 * stored, so that each of its rows is checked and counted once. */
bool dataset_is_view(const Dataset *dataset);
