#include "pipeline/saved_datasets.h"

#include "base/error.h"

static void save_statement(cJSON *statements, const Statement *statement)
{
    cJSON *json = json_append_object(statements);
    g_autofree char *origins = position_origins(statement->position);
    json_add_string(json, "path", position_path(statement->position));
    cJSON_AddNumberToObject(json, "line", position_line(statement->position));
    json_add_string(json, "text", statement->text);
    json_add_string(json, "origins", origins);
    json_add_string(json, "catalog", statement->catalog);
    json_add_string(json, "schema", statement->schema);
}

cJSON *datasets_save(const Dataset *dataset, const Feed *flow, const GPtrArray *views,
                     const GPtrArray *inputs)
{
    const Datasets *datasets = dataset->owner;
    cJSON *saved = cJSON_CreateObject();
    json_add_string(saved, "catalog", datasets->defaults.catalog);
    json_add_string(saved, "schema", datasets->defaults.schema);
    json_add_string(saved, "pipeline_id", datasets->pipeline_id);
    cJSON *statements = cJSON_AddArrayToObject(saved, "statements");
    save_statement(statements, dataset->statement);
    FOR_EACH (Dataset, view, views)
        if (view->owner == datasets)
            save_statement(statements, view->statement);
    if (flow && flow->statement != dataset->statement)
        save_statement(statements, flow->statement);
    cJSON *names = cJSON_AddArrayToObject(saved, "inputs");
    FOR_EACH (char, input, inputs)
        cJSON_AddItemToArray(names, cJSON_CreateString(input));
    return saved;
}

static bool fail_damaged(GError **error)
{
    return fail(error, WEIR_ERROR_DAMAGED, "a stored definition is incomplete");
}

static bool load_statement(Tree *tree, const cJSON *json, Datasets *datasets, GError **error)
{
    Arena *arena = tree->arena;
    const char *path = json_string(json, "path"), *text = json_string(json, "text");
    if (!path || !text)
        return fail_damaged(error);
    const Source *source = source_new(arena, path, (int)json_int(json, "line"), text, NULL, error);
    if (!source)
        return false;
    source_set_origins(source, arena_strdup(arena, json_string(json, "origins")));
    const GPtrArray *statements = parse_statements(tree, source, error);
    if (!statements)
        return false;
    if (statements->len != 1)
        return fail_damaged(error);
    Statement *statement = statements->pdata[0];
    statement->catalog = arena_strdup(arena, json_string(json, "catalog"));
    statement->schema = arena_strdup(arena, json_string(json, "schema"));
    return (statement->kind == STATEMENT_FLOW ? datasets_add_flow : datasets_add)(datasets, statement, error);
}

const Dataset *datasets_load(Tree *tree, const cJSON *saved, GError **error)
{
    Defaults defaults;
    if (!defaults_init(tree->arena, json_string(saved, "catalog"), json_string(saved, "schema"), &defaults,
                       error))
        return NULL;
    Datasets *datasets = datasets_new(tree->arena, defaults, json_string(saved, "pipeline_id"));
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, json_get(saved, "inputs"))
        datasets_add_input(datasets, item->valuestring);
    cJSON_ArrayForEach (item, json_get(saved, "statements"))
        if (!load_statement(tree, item, datasets, error))
            return NULL;
    return datasets->list->len || fail_damaged(error) ? datasets->list->pdata[0] : NULL;
}
