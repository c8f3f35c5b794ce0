#include "pipeline/definition.h"

#include "pipeline/column_list.h"
#include "pipeline/fingerprint.h"
#include "pipeline/global.h"
#include "pipeline/pushed.h"
#include "pipeline/shared_columns.h"
#include "pipeline/storable.h"
#include "sql/analyse.h"
#include "sql/build.h"
#include "sql/session.h"

static bool check_kind(const FlowDraft *draft, const Statement *feed, GError **error)
{
    const Statement *table = draft->table->statement;
    const Rel *stream = draft->facts.stream;
    const char *name = draft->flow->name;
    if (table->kind == STATEMENT_MATERIALIZED_VIEW && stream)
        return fail_at(error, stream->position,
                       "the materialized view `%s` cannot read a stream: leave out STREAM, or make it a "
                       "streaming table",
                       name);
    if (feed->once && !feed->changes && stream)
        return fail_at(error, stream->position, "a ONCE flow takes a batch query: leave out STREAM or ONCE");
    if (table->kind != STATEMENT_STREAMING_TABLE || stream || feed->once)
        return true;
    bool is_flow = feed != table || feed->changes;
    return fail_at(
        error, feed->name_position, "the %s `%s` reads no stream: put STREAM before its source, or %s",
        is_flow ? "flow" : "streaming table", name, is_flow ? "run it ONCE" : "make it a materialized view");
}

static bool check_change_target(const Statement *table, const ChangeSpec *spec, GError **error)
{
    FOR_EACH (ColumnDefinition, column, table->columns) {
        if (column->identity)
            return fail_at(error, column->position, "the target of AUTO CDC cannot have an identity column");
        if (column->value_text && (spec->ignores_nulls || spec->columns_to_update))
            return fail_at(
                error, column->position,
                "DEFAULT and GENERATED are not supported with IGNORE NULL UPDATES or COLUMNS TO UPDATE");
    }
    return true;
}

static Rel *analyse_feed(Lookup *lookup, FlowDraft *draft, const Statement *feed, GError **error)
{
    const Statement *table = draft->table->statement;
    Flow *flow = draft->flow;
    Rel *query = lookup_statement(lookup, draft->table->owner, feed, &draft->facts, error);
    if (!query || !check_kind(draft, feed, error))
        return NULL;
    if (feed->changes &&
        !(check_change_target(table, feed->changes, error) &&
          (query = change_capture_analyse(lookup->tree, feed->changes, query, &flow->capture, error))))
        return NULL;
    query = column_list_apply(lookup->tree, table, query, flow->numberings, error);
    if (!query && feed != table)
        g_prefix_error(error, "%s:%d: the flow `%s` does not fit its table\n",
                       position_path(feed->name_position), position_line(feed->name_position), flow->name);
    return query;
}

/* A table that nothing else feeds takes pushed rows. */
static const Feed *feed_of_pushes(Tree *tree, const Dataset *table, GError **error)
{
    Feed *feed = ARENA_NEW(tree->arena, Feed);
    *feed = (Feed){pushed_statement(tree, table->statement, error), table->full_name};
    return feed->statement ? feed : NULL;
}

FlowDraft *definition_begin(Tree *tree, const Dataset *table, const Feed *feed, const cJSON *configuration,
                            const Surroundings *surroundings, bool *takes_pushes, GError **error)
{
    const Statement *statement = table->statement;
    bool is_own_query = !feed || feed->statement == statement;
    const Feed *written = feed;
    if (!feed && !(feed = feed_of_pushes(tree, table, error)))
        return NULL;
    session_set_time_zone(tree, json_string(configuration, TIME_ZONE_KEY));
    Lookup *lookup = lookup_new(tree, table->owner, surroundings, true);
    FlowDraft *draft = ARENA_NEW(tree->arena, FlowDraft);
    lookup->pushed_to = is_own_query && statement->kind == STATEMENT_STREAMING_TABLE ? table : NULL;
    *draft = (FlowDraft){table, written, lookup, ARENA_NEW(tree->arena, Flow)};
    Flow *flow = draft->flow;
    *flow = (Flow){
        .name = datasets_short_name(table->owner, feed->full_name),
        .table = table->full_name,
        .expectations = arena_list(tree->arena),
        .properties = global_table_properties(tree->arena, configuration, statement->properties),
        .comment = statement->comment,
        .refresh_policy = statement->refresh_policy,
        .position = feed->statement->name_position,
        .configuration = configuration,
        .inputs = lookup->inputs,
        .table_name = datasets_short_name(table->owner, table->full_name),
        .once = feed->statement->once,
        .numberings = arena_list(tree->arena),
        .streams = lookup->streams,
    };
    flow->query = analyse_feed(lookup, draft, feed->statement, error);
    if (takes_pushes)
        *takes_pushes = lookup->pushed_stream != NULL;
    if (!flow->query)
        return NULL;
    flow->streaming = draft->facts.stream || statement->kind == STATEMENT_STREAMING_TABLE;
    flow->gate = window_gate_find(tree, flow->query, &draft->facts);
    flow->fingerprint = fingerprint_of(lookup, table, feed);
    return draft;
}

static const Type *table_schema(Tree *tree, const Statement *statement, const Rel *query)
{
    const Type *schema = columns_to_schema(tree, query->columns);
    FOR_EACH (ColumnDefinition, definition, statement->columns)
        ((Field *)schema->fields->pdata[definition_index])->comment = definition->comment;
    return schema;
}

static void add_expectation(Tree *tree, Flow *flow, Expectation expectation)
{
    Expectation *added = ARENA_NEW(tree->arena, Expectation);
    *added = expectation;
    g_ptr_array_add(flow->expectations, added);
}

static bool add_expectations(Tree *tree, const Statement *statement, Flow *flow, GError **error)
{
    FOR_EACH (Expectation, written, statement->expectations) {
        Expectation expectation = *written;
        expectation.condition = analyse_row_condition(tree, written->condition, flow->query->columns, error);
        if (!expectation.condition ||
            !column_list_check_unnumbered(expectation.condition, flow->numberings, written->position, error))
            return false;
        add_expectation(tree, flow, expectation);
    }
    FOR_EACH (ColumnDefinition, definition, statement->columns) {
        Expr *value = expr_column(tree, flow->query->columns->pdata[definition_index]);
        if (!definition->not_null ||
            !column_list_check_unnumbered(value, flow->numberings, definition->position, NULL))
            continue;
        Expectation not_null = {
            .name = arena_printf(tree->arena, "%s NOT NULL", definition->name),
            .position = definition->position,
            .condition = expr_template(tree, "?1 IS NOT NULL", value, NULL),
            .condition_text = arena_printf(tree->arena, "%s IS NOT NULL", definition->name),
            .action = VIOLATION_FAIL_UPDATE,
        };
        add_expectation(tree, flow, not_null);
    }
    return true;
}

/* A view's rows are numbered each time it is computed, a stream's as they are appended. */
static bool place_numbering(Tree *tree, const FlowDraft *draft, GError **error)
{
    Flow *flow = draft->flow;
    if (flow->streaming)
        return !flow->numberings->len || !draft->facts.aggregate || flow->gate ||
               fail_at(error, flow->position,
                       "a streaming table that keeps groups cannot have an identity column");
    flow->query = column_list_number(tree, flow->query, flow->numberings, 0);
    g_ptr_array_set_size(flow->numberings, 0);
    return true;
}

/* Defaults and generated columns lie in the projections at the query's top. */
static bool is_volatile(const FlowDraft *draft)
{
    bool found = draft->facts.is_volatile;
    for (const Rel *rel = draft->flow->query; rel->kind == REL_PROJECT || rel->kind == REL_WINDOW;
         rel = rel->input)
        FOR_EACH (Expr, value, rel->exprs)
            found = found || query_facts_is_volatile(value);
    FOR_EACH (Expectation, expectation, draft->flow->expectations)
        found = found || query_facts_is_volatile(expectation->condition);
    return found;
}

static const Type *fields_among(Arena *arena, const Type *schema, const GPtrArray *columns)
{
    GPtrArray *fields = arena_list(arena);
    FOR_EACH (Field, field, schema->fields)
        if (column_named(columns, field->name))
            g_ptr_array_add(fields, field);
    return type_struct(arena, fields);
}

Flow *definition_finish(Tree *tree, const FlowDraft *draft, const Type *shared, GError **error)
{
    const Statement *statement = draft->table->statement;
    Flow *flow = draft->flow;
    session_set_time_zone(tree, json_string(flow->configuration, TIME_ZONE_KEY));
    const GPtrArray *own = flow->query->columns;
    if (shared && !(shared = shared_columns_add(tree, shared, flow->query, flow->position, error)))
        return NULL;
    if (shared)
        flow->query = shared_columns_fill(tree, shared, flow->query);
    if (!place_numbering(tree, draft, error))
        return NULL;
    flow->schema = table_schema(tree, statement, flow->query);
    flow->own_schema = shared ? fields_among(tree->arena, flow->schema, own) : flow->schema;
    if (!storable_check(flow->schema, statement->name_position, error) ||
        !column_list_check_references(statement, flow->schema, error) ||
        !add_expectations(tree, statement, flow, error))
        return NULL;
    flow->always_runs = !flow->once && (draft->lookup->file_sources->len > 0 || is_volatile(draft));
    return flow;
}
