#pragma once
#include "pipeline/table_name.h"
#include "sql/parse.h"

/* A table or temporary view that a pipeline defines. */
typedef struct {
    const Statement *statement;
    const char *full_name;
    const Type *schema; /* a table's, once the builder has checked it */
    guint index;        /* in its Datasets' list */
} Dataset;

/* A pipeline's datasets, by name. It lives in its arena. */
typedef struct {
    Arena *arena;
    Defaults defaults;
    GPtrArray *list; /* Dataset, as they were added */
    GHashTable *by_full_name;
} Datasets;

Datasets *datasets_new(Arena *arena, Defaults defaults);

/* Fails if the statement's name is unfit or taken. */
Dataset *datasets_add(Datasets *datasets, const Statement *statement, GError **error);

/* The dataset that `parts`, whose full name is given, refer to, or NULL. Only a bare name finds a temporary
 * view. */
Dataset *datasets_find(const Datasets *datasets, const GPtrArray *parts, const char *full_name);

bool dataset_is_view(const Dataset *dataset);
