#include "pipeline/dataset.h"

Datasets *datasets_new(Arena *arena, Defaults defaults)
{
    Datasets *datasets = ARENA_NEW(arena, Datasets);
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    arena_own(arena, names, (GDestroyNotify)g_hash_table_unref);
    *datasets = (Datasets){arena, defaults, arena_list(arena), names};
    return datasets;
}

bool dataset_is_view(const Dataset *dataset)
{
    return dataset->statement->kind == STATEMENT_TEMPORARY_VIEW;
}

static bool check_name(const Datasets *datasets, const Dataset *dataset, GError **error)
{
    const Statement *statement = dataset->statement;
    if (!statement->query || statement->kind > STATEMENT_TEMPORARY_VIEW || statement->changes ||
        statement->once || statement->schema || (statement->is_private && !dataset_is_view(dataset)))
        return fail_at(error, statement->position, "this statement is not supported");
    if (dataset_is_view(dataset) && !table_name_is_bare(statement->name))
        return fail_at(error, statement->name_position, "a temporary view has no catalog or schema");
    const Dataset *earlier = g_hash_table_lookup(datasets->by_full_name, dataset->full_name);
    if (!earlier)
        return true;
    Position first = earlier->statement->name_position;
    return fail_at(error, statement->name_position, "`%s` is already defined at %s:%d",
                   table_name_short(&datasets->defaults, dataset->full_name), position_path(first),
                   position_line(first));
}

Dataset *datasets_add(Datasets *datasets, const Statement *statement, GError **error)
{
    const char *full_name = table_name_full(datasets->arena, &datasets->defaults, statement->name,
                                            statement->name_position, error);
    Dataset *dataset = ARENA_NEW(datasets->arena, Dataset);
    *dataset = (Dataset){statement, full_name, .index = datasets->list->len};
    if (!full_name || !check_name(datasets, dataset, error))
        return NULL;
    g_hash_table_insert(datasets->by_full_name, (char *)full_name, dataset);
    g_ptr_array_add(datasets->list, dataset);
    return dataset;
}

Dataset *datasets_find(const Datasets *datasets, const GPtrArray *parts, const char *full_name)
{
    Dataset *dataset = g_hash_table_lookup(datasets->by_full_name, full_name);
    return dataset && dataset_is_view(dataset) && !table_name_is_bare(parts) ? NULL : dataset;
}
