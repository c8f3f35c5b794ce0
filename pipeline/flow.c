#include "pipeline/flow.h"

#include "pipeline/definition.h"
#include "pipeline/saved_datasets.h"

Flow *flow_load(Tree *tree, const cJSON *flow, const Surroundings *surroundings, GError **error)
{
    const cJSON *definition = json_get(flow, "definition"), *columns = json_get(definition, "shared_columns");
    const Dataset *table = datasets_load(tree, definition, error);
    const Type *shared = table && columns ? type_from_json(tree->arena, columns, error) : NULL;
    if (!table || (columns && !shared))
        return NULL;
    cJSON *configuration = cJSON_Duplicate(json_get(definition, "configuration"), true);
    arena_own(tree->arena, configuration, (GDestroyNotify)cJSON_Delete);
    const Feed *feed = table->feeds->len ? table->feeds->pdata[table->feeds->len - 1] : NULL;
    const FlowDraft *draft = definition_begin(tree, table, feed, configuration, surroundings, NULL, error);
    return draft ? definition_finish(tree, draft, shared, error) : NULL;
}

bool flow_allows_reset(const Flow *flow)
{
    FOR_EACH (Property, property, flow->properties)
        if (g_ascii_strcasecmp(property->key, "pipelines.reset.allowed") == 0)
            return g_ascii_strcasecmp(property->value, "true") == 0 || !flow->streaming;
    return true;
}
