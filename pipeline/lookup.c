#include "pipeline/lookup.h"

#include "pipeline/column_list.h"
#include "pipeline/file_source.h"
#include "pipeline/pushed.h"
#include "pipeline/quarantine_table.h"
#include "pipeline/saved_datasets.h"
#include "pipeline/stream_options.h"
#include "pipeline/waiting.h"
#include "sql/analyse.h"
#include "sql/syntax.h"

/* Each use of a view is a copy of its query, so views that use views can multiply. */
enum { MAX_VIEW_DEPTH = 64, MAX_VIEW_USES = 2000 };

Lookup *lookup_new(Tree *tree, const Datasets *datasets, const Surroundings *surroundings, bool in_pipeline)
{
    Lookup *lookup = ARENA_NEW(tree->arena, Lookup);
    *lookup = (Lookup){tree, datasets, surroundings, in_pipeline};
    lookup->inputs = arena_list(tree->arena);
    lookup->views = arena_list(tree->arena);
    lookup->streams = arena_list(tree->arena);
    lookup->file_sources = arena_list(tree->arena);
    return lookup;
}

static const char *short_name(const Lookup *lookup, const char *full_name)
{
    return datasets_short_name(lookup->datasets, full_name);
}

static bool add_pushed_rows(Lookup *lookup, const Rel *leaf, FileSource *source, GError **error)
{
    const Dataset *table = lookup->pushed_to;
    const Surroundings *outside = lookup->surroundings;
    if (!table || lookup->pushed_stream || !leaf->stream || !pushed_fits(source))
        return !g_str_equal(source->path, PUSHED_PATH) ||
               fail_at(error, leaf->position,
                       "pushed rows can be read once, with STREAM and as JSON Lines, in a streaming table's "
                       "own query");
    lookup->pushed_stream = leaf;
    return !outside->find_pushed || !table->owner->pipeline_id ||
           outside->find_pushed(outside->context, lookup->tree->arena, table->owner->pipeline_id,
                                table->full_name, source, error);
}

static bool resolve_files(Lookup *lookup, const Rel *leaf, Resolution *resolution, GError **error)
{
    if (!lookup->in_pipeline)
        return fail_at(error, leaf->position, "only a pipeline can call read_files; a query reads tables");
    FileSource *source = file_source_new(lookup->tree, leaf, lookup->surroundings->access, error);
    if (!source || !add_pushed_rows(lookup, leaf, source, error))
        return false;
    g_ptr_array_add(lookup->file_sources, source);
    const Surroundings *outside = lookup->surroundings;
    if (outside->infer_schema &&
        !outside->infer_schema(outside->context, lookup->tree, source, leaf->stream, error))
        return false;
    if (!source->schema)
        return fail_at(error, leaf->position,
                       "read_files needs the files' columns, as in schema => 'id BIGINT'");
    *resolution = (Resolution){file_source_columns(lookup->tree->arena, source), source,
                               .hides_last = file_source_has_metadata(source)};
    return true;
}

static bool resolve_view(Lookup *lookup, const Rel *leaf, const Dataset *view, Resolution *resolution,
                         GError **error)
{
    if (lookup->view_depth >= MAX_VIEW_DEPTH || ++lookup->view_uses > MAX_VIEW_USES)
        return fail_at(error, leaf->position,
                       "one query may use views %d times and %d deep at most: store one as a table",
                       MAX_VIEW_USES, MAX_VIEW_DEPTH);
    if (!g_ptr_array_find(lookup->views, view, NULL))
        g_ptr_array_add(lookup->views, (Dataset *)view);

    if (leaf->arguments)
        return fail_at(error, leaf->position, "a view takes no options: put them on the STREAM inside it");

    QueryFacts facts;
    lookup->view_depth++;
    resolution->view = lookup_view(lookup, view, &facts, error);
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
    return fail_at(error, leaf->position, "unknown table `%s`%s", short_name(lookup, full_name),
                   datasets_hint(lookup->tree->arena, lookup->datasets, full_name, stored));
}

/* Leaves `view` NULL if no pipeline has published one by that name. */
static bool find_published_view(const Lookup *lookup, const char *name, const Rel *leaf, const Dataset **view,
                                GError **error)
{
    const Surroundings *outside = lookup->surroundings;
    const cJSON *saved = NULL;
    if (outside->find_view && !outside->find_view(outside->context, name, &saved, error))
        return false;
    if (saved && (leaf->version_as_of || leaf->timestamp_as_of))
        return fail_at(error, leaf->position, "`%s` is a view, which has no earlier versions", name);
    return !saved || (*view = datasets_load(lookup->tree, saved, error));
}

static bool check_streamable(const Lookup *lookup, const Rel *leaf, const Dataset *table, GError **error)
{
    const char *name = short_name(lookup, table->full_name);
    if (table->statement->kind == STATEMENT_TEMPORARY_VIEW && !table->streams)
        return fail_at(error, leaf->position,
                       "the view `%s` reads no stream, so it cannot be read with STREAM", name);
    return table->statement->kind != STATEMENT_MATERIALIZED_VIEW ||
           fail_at(error, leaf->position,
                   "`%s` is a materialized view, whose rows change, so it cannot be read with STREAM", name);
}

static bool resolve_table(Lookup *lookup, const Rel *leaf, Resolution *resolution, GError **error)
{
    Arena *arena = lookup->tree->arena;
    const char *name =
        datasets_resolve(arena, lookup->datasets, lookup->scope, leaf->name, leaf->position, error);
    if (!name)
        return false;
    const Dataset *dataset = datasets_find(lookup->datasets, name);
    if (!dataset && !find_published_view(lookup, name, leaf, &dataset, error))
        return false;
    if (dataset && dataset_is_view(dataset))
        return resolve_view(lookup, leaf, dataset, resolution, error);
    const Dataset *written = dataset ?: quarantine_owner(lookup->datasets, name);
    if (written && !written->schema)
        return fail_waiting(error, written->full_name);
    if (leaf->stream && ((dataset && !check_streamable(lookup, leaf, dataset, error)) ||
                         !stream_options_add(lookup->tree, leaf, name, lookup->streams, error)))
        return false;

    const Surroundings *outside = lookup->surroundings;
    if (dataset)
        resolution->schema = dataset->schema;
    else if (quarantine_owner(lookup->datasets, name))
        resolution->schema = quarantine_schema(arena);
    else if (!outside->find_table(outside->context, name, leaf, &resolution->schema, &resolution->binding,
                                  error))
        return false;
    if (!resolution->schema)
        return fail_unknown(lookup, leaf, name, error);
    if (!g_ptr_array_find_with_equal_func(lookup->inputs, name, g_str_equal, NULL))
        g_ptr_array_add(lookup->inputs, (char *)name);
    return true;
}

static bool resolve_event_log(const Lookup *lookup, const Rel *leaf, Resolution *resolution, GError **error)
{
    const Surroundings *outside = lookup->surroundings;
    if (!outside->find_event_log)
        return fail_at(error, leaf->position, "a pipeline cannot call event_log; only a query can");
    const char *pipeline = NULL, *table = NULL;
    if (leaf->arguments->len) {
        const Expr *given = ((Argument *)leaf->arguments->pdata[0])->value;
        if (given->kind != EXPR_LITERAL || !(pipeline = given->text))
            return fail_at(error, leaf->position,
                           "event_log takes a pipeline's name or id in quotes, or TABLE(name)");
    } else {
        GPtrArray *parts = arena_concat(lookup->tree->arena, leaf->name, NULL);
        g_ptr_array_remove_index(parts, 0);
        if (!(table = datasets_resolve(lookup->tree->arena, lookup->datasets, NULL, parts, leaf->position,
                                       error)))
            return false;
    }
    resolution->view = outside->find_event_log(outside->context, pipeline, table, leaf->position, error);
    return resolution->view != NULL;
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
    if (leaf->kind == REL_FILES && leaf->name && g_str_equal(leaf->name->pdata[0], "event_log"))
        return resolve_event_log(lookup, leaf, resolution, error);
    return leaf->kind == REL_FILES ? resolve_files(lookup, leaf, resolution, error)
                                   : resolve_table(lookup, leaf, resolution, error);
}

Rel *lookup_query(Lookup *lookup, const Rel *query, GError **error)
{
    return analyse_query(lookup->tree, query, &(Resolver){resolve, lookup}, error);
}

Rel *lookup_statement(Lookup *lookup, const Datasets *datasets, const Statement *statement, QueryFacts *facts,
                      GError **error)
{
    const Datasets *readers_datasets = lookup->datasets;
    const Statement *reader = lookup->scope;
    lookup->datasets = datasets;
    lookup->scope = statement;
    Rel *query = lookup_query(lookup, statement->query, error);
    lookup->datasets = readers_datasets;
    lookup->scope = reader;
    return query && query_facts_find(lookup->tree, query, facts, error) ? query : NULL;
}

Rel *lookup_view(Lookup *lookup, const Dataset *view, QueryFacts *facts, GError **error)
{
    pthread_mutex_t *lock = &((Dataset *)view)->analysis_lock;
    pthread_mutex_lock(lock);
    Rel *query = lookup_statement(lookup, view->owner, view->statement, facts, error);
    query = query ? column_list_apply(lookup->tree, view->statement, query, NULL, error) : NULL;
    pthread_mutex_unlock(lock);
    return query;
}
