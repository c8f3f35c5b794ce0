#include "engine/quarantine_names.h"

#include "base/name_part.h"
#include "plan/shape.h"

bool quarantine_is_needed(Tree *tree, const Flow *flow)
{
    if (flow->gate || flow->capture)
        return true;
    FOR_EACH (Expectation, expectation, flow->expectations)
        if (expectation->action == VIOLATION_DROP_ROW)
            return true;
    const GPtrArray *leaves = rel_leaves(tree, flow->query);
    FOR_EACH (Rel, leaf, leaves)
        if (leaf->kind == REL_FILES)
            return true;
    return false;
}

void quarantine_describe(Tree *tree, const Flow *flow, cJSON *json)
{
    json_add_string(
        json, "place",
        arena_printf(tree->arena, "%s:%d", position_path(flow->position), position_line(flow->position)));
    if (flow->waits || quarantine_is_needed(tree, flow))
        json_add_string(json, "quarantine", arena_printf(tree->arena, "%s" QUARANTINE_SUFFIX, flow->table));
}

static void check_inputs(const cJSON *flow, GHashTable *tables, GHashTable *quarantines, cJSON *errors)
{
    const cJSON *input;
    cJSON_ArrayForEach (input, json_get(flow, "inputs")) {
        const char *name = input->valuestring;
        if (!g_str_has_suffix(name, QUARANTINE_SUFFIX) || g_hash_table_contains(tables, name) ||
            g_hash_table_contains(quarantines, name))
            continue;
        g_autofree char *owner = g_strndup(name, strlen(name) - strlen(QUARANTINE_SUFFIX));
        g_autofree char *message =
            g_strdup_printf("%s: %s has no quarantine to read, since it neither reads files nor drops rows",
                            json_string(flow, "place"), owner);
        if (g_hash_table_contains(tables, owner))
            cJSON_AddItemToArray(errors, cJSON_CreateString(message));
    }
}

void quarantine_check_graph(cJSON *graph, cJSON *errors)
{
    g_autoptr(GHashTable) tables = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) quarantines = g_hash_table_new(g_str_hash, g_str_equal);
    cJSON *flow;
    cJSON_ArrayForEach (flow, json_get(graph, "flows"))
        g_hash_table_add(tables, (char *)json_string(flow, "table"));
    cJSON_ArrayForEach (flow, json_get(graph, "flows")) {
        char *name = (char *)json_string(flow, "quarantine");
        if (name && json_get(flow, "waits") && g_hash_table_contains(tables, name))
            cJSON_DeleteItemFromObjectCaseSensitive(flow, "quarantine");
        else if (name)
            g_hash_table_insert(quarantines, name, (char *)json_string(flow, "table"));
    }
    cJSON_ArrayForEach (flow, json_get(graph, "flows")) {
        check_inputs(flow, tables, quarantines, errors);
        const char *owner = g_hash_table_lookup(quarantines, json_string(flow, "table"));
        if (!owner)
            continue;
        g_autofree char *message = g_strdup_printf(
            "%s: %s is the table in which Weir keeps the records that %s rejects: choose another name",
            json_string(flow, "place"), json_string(flow, "table"), owner);
        cJSON_AddItemToArray(errors, cJSON_CreateString(message));
    }
}
