#include "pipeline/dataset.h"

#include "base/name_part.h"
#include "base/spelling.h"

static GHashTable *name_table(Arena *arena)
{
    return arena_own(arena, g_hash_table_new(g_str_hash, g_str_equal), (GDestroyNotify)g_hash_table_unref);
}

Datasets *datasets_new(Arena *arena, Defaults defaults, const char *pipeline_id)
{
    Datasets *datasets = ARENA_NEW(arena, Datasets);
    *datasets = (Datasets){arena,
                           defaults,
                           arena_strdup(arena, pipeline_id ? pipeline_id : "pipeline"),
                           arena_list(arena),
                           name_table(arena),
                           name_table(arena),
                           name_table(arena)};
    return datasets;
}

bool dataset_is_view(const Dataset *dataset)
{
    const Statement *statement = dataset->statement;
    if (statement->kind != STATEMENT_TEMPORARY_VIEW)
        return statement->kind == STATEMENT_VIEW;
    FOR_EACH (ColumnDefinition, column, statement->columns)
        if (column->not_null)
            return false;
    return statement->expectations->len == 0;
}

static bool is_private(const char *full_name)
{
    return g_str_has_prefix(full_name, PRIVATE_CATALOG ".");
}

static const char *last_part(const char *full_name)
{
    return strrchr(full_name, '.') + 1;
}

static const char *private_name(Arena *arena, const Datasets *datasets, const char *full_name)
{
    return arena_printf(arena, PRIVATE_CATALOG ".%s.%s", datasets->pipeline_id, last_part(full_name));
}

static const char *published_name(Arena *arena, const Datasets *datasets, const Statement *scope,
                                  const GPtrArray *parts, Position position, GError **error)
{
    Defaults defaults = datasets->defaults;
    g_autoptr(GError) fault = NULL;
    if (scope && scope->schema &&
        !defaults_init(arena, scope->catalog ? scope->catalog : defaults.catalog, scope->schema, &defaults,
                       &fault)) {
        fail_at(error, position, "in the USE statement before this: %s", fault->message);
        return NULL;
    }
    const char *name = table_name_full(arena, &defaults, parts, position, error);
    if (!name || !scope || !is_private(name))
        return name;
    fail_at(error, position,
            "a pipeline cannot name the catalog " PRIVATE_CATALOG ", which holds private tables");
    return NULL;
}

const char *datasets_resolve(Arena *arena, const Datasets *datasets, const Statement *scope,
                             const GPtrArray *parts, Position position, GError **error)
{
    const char *name = published_name(arena, datasets, scope, parts, position, error);
    if (!name || !table_name_is_bare(parts))
        return name;
    const char *bare = last_part(name);
    size_t suffix = g_str_has_suffix(bare, QUARANTINE_SUFFIX) ? strlen(QUARANTINE_SUFFIX) : 0;
    g_autofree char *owner =
        datasets_find(datasets, name) ? g_strdup(bare) : g_strndup(bare, strlen(bare) - suffix);
    return g_hash_table_contains(datasets->private_names, bare) ||
                   g_hash_table_contains(datasets->private_names, owner)
               ? private_name(arena, datasets, name)
               : name;
}

Dataset *datasets_find(const Datasets *datasets, const char *full_name)
{
    return g_hash_table_lookup(datasets->by_full_name, full_name);
}

const char *datasets_short_name(const Datasets *datasets, const char *full_name)
{
    bool is_own =
        is_private(full_name) && g_str_has_prefix(strchr(full_name, '.') + 1, datasets->pipeline_id);
    return is_own ? last_part(full_name) : table_name_short(&datasets->defaults, full_name);
}

const char *datasets_hint(Arena *arena, const Datasets *datasets, const char *full_name,
                          const GPtrArray *others)
{
    GPtrArray *known = arena_list(arena);
    FOR_EACH (Dataset, dataset, datasets->list)
        g_ptr_array_add(known, (char *)datasets_short_name(datasets, dataset->full_name));
    FOR_EACH (char, name, others)
        g_ptr_array_add(known, (char *)datasets_short_name(datasets, name));
    return spelling_hint(arena, datasets_short_name(datasets, full_name), known);
}

static bool fail_taken(const Statement *statement, const char *what, const char *name,
                       const Statement *earlier, const char *advice, GError **error)
{
    return fail_at(error, statement->name_position, "%s`%s` is already defined at %s:%d%s", what, name,
                   position_path(earlier->name_position), position_line(earlier->name_position), advice);
}

/* A private name may shadow another pipeline's table, but not one that its own publishes by that name. */
static bool check_name(const Datasets *datasets, const Statement *statement, const char *full_name,
                       GError **error)
{
    if (statement->is_private && !table_name_is_bare(statement->name))
        return fail_at(error, statement->name_position, "a %s has no catalog or schema",
                       statement->kind == STATEMENT_TEMPORARY_VIEW ? "temporary view" : "private table");
    const char *name = datasets_short_name(datasets, full_name);
    const Defaults *defaults = &datasets->defaults;
    const Dataset *earlier = datasets_find(datasets, full_name);
    if (!earlier && !strchr(name, '.'))
        earlier = datasets_find(datasets, statement->is_private
                                              ? arena_printf(datasets->arena, "%s.%s.%s", defaults->catalog,
                                                             defaults->schema, name)
                                              : private_name(datasets->arena, datasets, full_name));
    return !earlier || fail_taken(statement, "", name, earlier->statement, "", error);
}

static void add_feed(Datasets *datasets, Dataset *dataset, const Statement *statement, const char *full_name)
{
    Feed *feed = ARENA_NEW(datasets->arena, Feed);
    *feed = (Feed){statement, full_name};
    g_ptr_array_add(dataset->feeds, feed);
    g_hash_table_insert(datasets->feeds, (char *)full_name, feed);
}

Dataset *datasets_add(Datasets *datasets, const Statement *statement, GError **error)
{
    Arena *arena = datasets->arena;
    const char *name =
        published_name(arena, datasets, statement, statement->name, statement->name_position, error);
    if (name && statement->is_private)
        name = private_name(arena, datasets, name);
    if (!name || !check_name(datasets, statement, name, error))
        return NULL;
    Dataset *dataset = ARENA_NEW(arena, Dataset);
    *dataset = (Dataset){statement,         name,
                         datasets,          datasets->list->len,
                         arena_list(arena), .analysis_lock = PTHREAD_MUTEX_INITIALIZER};
    g_hash_table_insert(datasets->by_full_name, (char *)name, dataset);
    g_ptr_array_add(datasets->list, dataset);
    if (statement->is_private)
        g_hash_table_add(datasets->private_names, (char *)last_part(name));
    if (statement->query)
        add_feed(datasets, dataset, statement, name);
    return dataset;
}

void datasets_add_input(Datasets *datasets, const char *full_name)
{
    if (g_str_equal(full_name, private_name(datasets->arena, datasets, full_name)))
        g_hash_table_add(datasets->private_names, arena_strdup(datasets->arena, last_part(full_name)));
}

static Dataset *find_target(const Datasets *datasets, const Statement *flow, GError **error)
{
    Position position = flow->target_position;
    const char *name = datasets_resolve(datasets->arena, datasets, flow, flow->target, position, error);
    if (!name)
        return NULL;
    Dataset *target = datasets_find(datasets, name);
    if (target && target->statement->kind == STATEMENT_STREAMING_TABLE)
        return target;
    fail_at(error, position, "a flow writes to a streaming table of its own pipeline, and `%s` is none%s",
            datasets_short_name(datasets, name),
            target ? "" : datasets_hint(datasets->arena, datasets, name, NULL));
    return NULL;
}

Dataset *datasets_add_flow(Datasets *datasets, const Statement *flow, GError **error)
{
    Dataset *target = find_target(datasets, flow, error);
    const char *name =
        target ? datasets_resolve(datasets->arena, datasets, flow, flow->name, flow->name_position, error)
               : NULL;
    if (!name)
        return NULL;
    const Feed *earlier = g_hash_table_lookup(datasets->feeds, name);
    const Dataset *namesake = datasets_find(datasets, name);
    if (earlier || (namesake && namesake != target)) {
        fail_taken(flow, earlier ? "the flow " : "", datasets_short_name(datasets, name),
                   earlier ? earlier->statement : namesake->statement,
                   "; give this flow a name of its own, with CREATE FLOW name AS", error);
        return NULL;
    }
    add_feed(datasets, target, flow, name);
    return target;
}
