#include "pipeline/lookup.h"

#include "pipeline/column_list.h"
#include "pipeline/file_source.h"
#include "pipeline/quarantine_table.h"
#include "sql/analyse.h"
#include "sql/syntax.h"

/* Each use of a temporary view is a copy of its query, so views that use views can multiply. */
enum { MAX_VIEW_DEPTH = 64, MAX_VIEW_USES = 2000 };

Lookup *lookup_new(Tree *tree, const Datasets *datasets, const Surroundings *surroundings, bool in_pipeline)
{
    Lookup *lookup = ARENA_NEW(tree->arena, Lookup);
    *lookup = (Lookup){tree, datasets, surroundings, in_pipeline};
    lookup->inputs = arena_list(tree->arena);
    lookup->views = arena_list(tree->arena);
    lookup->file_sources = arena_list(tree->arena);
    return lookup;
}

static const char *short_name(const Lookup *lookup, const char *full_name)
{
    return table_name_short(&lookup->datasets->defaults, full_name);
}

static bool resolve_files(Lookup *lookup, const Rel *leaf, Resolution *resolution, GError **error)
{
    if (!lookup->in_pipeline)
        return fail_at(error, leaf->position, "only a pipeline can call read_files; a query reads tables");
    FileSource *source = file_source_new(lookup->tree, leaf, lookup->surroundings->access, error);
    if (!source)
        return false;
    if (!source->schema)
        return fail_at(error, leaf->position,
                       "read_files needs the files' columns, as in schema => 'id BIGINT'");
    g_ptr_array_add(lookup->file_sources, source);
    const Type *columns = file_source_columns(lookup->tree->arena, source);
    g_ptr_array_set_size(columns->fields, (int)columns->fields->len - file_source_has_metadata(source));
    *resolution = (Resolution){columns, source};
    return true;
}

static bool resolve_view(Lookup *lookup, const Rel *leaf, const Dataset *view, Resolution *resolution,
                         GError **error)
{
    if (lookup->view_depth >= MAX_VIEW_DEPTH || ++lookup->view_uses > MAX_VIEW_USES)
        return fail_at(error, leaf->position,
                       "one query may use temporary views %d times and %d deep at most: store one as a table",
                       MAX_VIEW_USES, MAX_VIEW_DEPTH);
    if (!g_ptr_array_find(lookup->views, view, NULL))
        g_ptr_array_add(lookup->views, (Dataset *)view);

    QueryFacts facts;
    lookup->view_depth++;
    resolution->view = lookup_dataset(lookup, view, &facts, error);
    lookup->view_depth--;
    if (!resolution->view)
        return false;
    const char *name = short_name(lookup, view->full_name);
    if (facts.stream && !leaf->stream)
        return fail_at(error, leaf->position, "the view `%s` is a stream: read it as STREAM(%s)", name, name);
    if (!facts.stream && leaf->stream)
        return fail_at(error, leaf->position,
                       "the view `%s` reads no stream, so it cannot be read with STREAM", name);
    return true;
}

static bool fail_unknown(const Lookup *lookup, const Rel *leaf, const char *full_name, GError **error)
{
    const Surroundings *surroundings = lookup->surroundings;
    g_autoptr(GPtrArray) stored = surroundings->table_names(surroundings->context, error);
    if (!stored)
        return false;
    GPtrArray *known = arena_list(lookup->tree->arena);
    FOR_EACH (Dataset, dataset, lookup->datasets->list)
        g_ptr_array_add(known, (char *)short_name(lookup, dataset->full_name));
    FOR_EACH (char, name, stored)
        g_ptr_array_add(known, (char *)short_name(lookup, name));
    const char *name = short_name(lookup, full_name);
    return fail_at(error, leaf->position, "unknown table `%s`%s", name,
                   spelling_hint(lookup->tree->arena, name, known));
}

static bool resolve_table(Lookup *lookup, const Rel *leaf, Resolution *resolution, GError **error)
{
    const char *name =
        table_name_full(lookup->tree->arena, &lookup->datasets->defaults, leaf->name, leaf->position, error);
    if (!name)
        return false;
    const Dataset *dataset = datasets_find(lookup->datasets, leaf->name, name);
    if (dataset && dataset_is_view(dataset))
        return resolve_view(lookup, leaf, dataset, resolution, error);
    if (dataset && leaf->stream && dataset->statement->kind == STATEMENT_MATERIALIZED_VIEW)
        return fail_at(error, leaf->position,
                       "`%s` is a materialized view, whose rows change, so it cannot be read with STREAM",
                       short_name(lookup, name));

    const Surroundings *outside = lookup->surroundings;
    if (dataset)
        resolution->schema = dataset->schema;
    else if (quarantine_owner(lookup->datasets, name))
        resolution->schema = quarantine_schema(lookup->tree->arena);
    else if (!outside->find_table(outside->context, name, leaf, &resolution->schema, &resolution->binding,
                                  error))
        return false;
    if (!resolution->schema)
        return fail_unknown(lookup, leaf, name, error);
    if (!g_ptr_array_find_with_equal_func(lookup->inputs, name, g_str_equal, NULL))
        g_ptr_array_add(lookup->inputs, (char *)name);
    return true;
}

static bool resolve(void *context, const Rel *leaf, Resolution *resolution, GError **error)
{
    Lookup *lookup = context;
    *resolution = (Resolution){0};
    if (leaf->stream && !lookup->in_pipeline)
        return fail_at(error, leaf->position, "only a pipeline can read with STREAM");
    if ((leaf->version_as_of || leaf->timestamp_as_of) && lookup->in_pipeline)
        return fail_at(error, leaf->position,
                       "a pipeline cannot read a table AS OF an earlier version or time");
    return leaf->kind == REL_FILES ? resolve_files(lookup, leaf, resolution, error)
                                   : resolve_table(lookup, leaf, resolution, error);
}

Rel *lookup_query(Lookup *lookup, const Rel *query, GError **error)
{
    return analyse_query(lookup->tree, query, &(Resolver){resolve, lookup}, error);
}

static bool check_kind(const Lookup *lookup, const Dataset *dataset, const Rel *stream, GError **error)
{
    const Statement *statement = dataset->statement;
    const char *name = short_name(lookup, dataset->full_name);
    if (statement->kind == STATEMENT_STREAMING_TABLE && !stream)
        return fail_at(error, statement->name_position,
                       "the streaming table `%s` reads no stream: put STREAM before its source, or make it a "
                       "materialized view",
                       name);
    if (statement->kind == STATEMENT_MATERIALIZED_VIEW && stream)
        return fail_at(error, stream->position,
                       "the materialized view `%s` cannot read a stream: leave out STREAM, or make it a "
                       "streaming table",
                       name);
    return true;
}

static bool check_view_constraints(const Statement *view, GError **error)
{
    static const char advice[] = "put it on a table that reads the view";
    if (list_length(view->expectations)) {
        const Expectation *first = view->expectations->pdata[0];
        return fail_at(error, first->position, "a temporary view cannot have an expectation: %s", advice);
    }
    FOR_EACH (ColumnDefinition, column, view->columns)
        if (column->not_null)
            return fail_at(error, column->position, "a temporary view cannot have NOT NULL: %s", advice);
    return true;
}

Rel *lookup_dataset(Lookup *lookup, const Dataset *dataset, QueryFacts *facts, GError **error)
{
    const Statement *statement = dataset->statement;
    if (dataset_is_view(dataset) && !check_view_constraints(statement, error))
        return NULL;
    Rel *query = lookup_query(lookup, statement->query, error);
    if (!query || !query_facts_find(lookup->tree, query, facts, error) ||
        !check_kind(lookup, dataset, facts->stream, error))
        return NULL;
    return column_list_apply(lookup->tree, statement, query, error);
}
