#include "pipeline/flow.h"

#include "base/error.h"
#include "pipeline/definition.h"
#include "pipeline/fingerprint.h"
#include "pipeline/lookup.h"
#include "pipeline/storable.h"
#include "sql/analyse.h"
#include "sql/build.h"
#include "sql/session.h"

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
    flow->always_runs |= query_facts_is_volatile(expectation.condition);
}

static bool add_expectations(Tree *tree, const Statement *statement, Flow *flow, GError **error)
{
    FOR_EACH (Expectation, written, statement->expectations) {
        Expectation expectation = *written;
        expectation.condition = analyse_row_condition(tree, written->condition, flow->query->columns, error);
        if (!expectation.condition)
            return false;
        add_expectation(tree, flow, expectation);
    }
    FOR_EACH (ColumnDefinition, definition, statement->columns) {
        if (!definition->not_null)
            continue;
        Expr *value = expr_column(tree, flow->query->columns->pdata[definition_index]);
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

static void save_statement(cJSON *statements, const Statement *statement)
{
    cJSON *json = json_append_object(statements);
    json_add_string(json, "path", position_path(statement->position));
    cJSON_AddNumberToObject(json, "line", position_line(statement->position));
    json_add_string(json, "text", statement->text);
}

static void save_definition(cJSON *json, const Lookup *lookup, const Dataset *table,
                            const cJSON *configuration)
{
    cJSON *definition = cJSON_AddObjectToObject(json, "definition");
    json_add_string(definition, "catalog", lookup->datasets->defaults.catalog);
    json_add_string(definition, "schema", lookup->datasets->defaults.schema);
    json_add_copy(definition, "configuration", configuration);
    cJSON *statements = cJSON_AddArrayToObject(definition, "statements");
    save_statement(statements, table->statement);
    FOR_EACH (Dataset, view, lookup->views)
        save_statement(statements, view->statement);
}

Flow *definition_analyse(Tree *tree, const Datasets *datasets, const Dataset *table,
                         const cJSON *configuration, const Surroundings *surroundings, cJSON *json,
                         GError **error)
{
    const Statement *statement = table->statement;
    session_set_time_zone(tree, json_string(configuration, TIME_ZONE_KEY));
    Lookup *lookup = lookup_new(tree, datasets, surroundings, true);
    QueryFacts facts;
    Rel *query = lookup_dataset(lookup, table, &facts, error);
    if (!query)
        return NULL;
    Flow *flow = ARENA_NEW(tree->arena, Flow);
    *flow = (Flow){
        .name = table_name_short(&datasets->defaults, table->full_name),
        .table = table->full_name,
        .fingerprint = fingerprint_of(lookup, table),
        .streaming = facts.stream != NULL,
        .query = query,
        .schema = table_schema(tree, statement, query),
        .expectations = arena_list(tree->arena),
        .properties = arena_concat(tree->arena, statement->properties, NULL),
        .comment = statement->comment,
        .refresh_policy = statement->refresh_policy,
        .position = statement->name_position,
        .configuration = configuration,
        .inputs = lookup->inputs,
        .always_runs = facts.is_volatile || lookup->file_sources->len > 0,
    };
    if (!storable_check(flow->schema, flow->position, error) ||
        !add_expectations(tree, statement, flow, error))
        return NULL;
    if (json)
        save_definition(json, lookup, table, configuration);
    return flow;
}

static bool fail_damaged(GError **error)
{
    return fail(error, WEIR_ERROR_DAMAGED, "a flow's stored definition is incomplete");
}

static bool load_statement(Tree *tree, const cJSON *json, Datasets *datasets, GError **error)
{
    const char *path = json_string(json, "path"), *text = json_string(json, "text");
    if (!path || !text)
        return fail_damaged(error);
    const Source *source = source_new(tree->arena, path, (int)json_int(json, "line"), text, NULL, error);
    GPtrArray *statements = source ? parse_statements(tree, source, error) : NULL;
    if (!statements)
        return false;
    return statements->len == 1 ? datasets_add(datasets, statements->pdata[0], error) != NULL
                                : fail_damaged(error);
}

static Datasets *no_datasets(Arena *arena, const char *catalog, const char *schema, GError **error)
{
    Defaults defaults;
    return defaults_init(arena, catalog, schema, &defaults, error) ? datasets_new(arena, defaults) : NULL;
}

Flow *flow_load(Tree *tree, const cJSON *flow, const Surroundings *surroundings, GError **error)
{
    const cJSON *definition = json_get(flow, "definition"), *statement = NULL;
    Datasets *datasets = no_datasets(tree->arena, json_string(definition, "catalog"),
                                     json_string(definition, "schema"), error);
    if (!datasets)
        return NULL;
    cJSON_ArrayForEach (statement, json_get(definition, "statements"))
        if (!load_statement(tree, statement, datasets, error))
            return NULL;
    if (!datasets->list->len) {
        fail_damaged(error);
        return NULL;
    }
    cJSON *configuration = cJSON_Duplicate(json_get(definition, "configuration"), true);
    arena_own(tree->arena, configuration, (GDestroyNotify)cJSON_Delete);
    return definition_analyse(tree, datasets, datasets->list->pdata[0], configuration, surroundings, NULL,
                              error);
}

Rel *query_load(Tree *tree, const char *text, const char *catalog, const char *schema,
                const Surroundings *surroundings, GError **error)
{
    const Datasets *datasets = no_datasets(tree->arena, catalog, schema, error);
    const Source *source = datasets ? source_new(tree->arena, "query", 1, text, NULL, error) : NULL;
    const Rel *query = source ? parse_query(tree, source, error) : NULL;
    return query ? lookup_query(lookup_new(tree, datasets, surroundings, false), query, error) : NULL;
}
