#include "daemon/selection.h"

static const char ambiguous[] = "";

static char *normal_name(const char *name)
{
    g_autoptr(GString) bare = g_string_new(name);
    g_string_replace(bare, "`", "", 0);
    return g_utf8_strdown(bare->str, -1);
}

/* Maps each way to name a table to its full name. A flow's name stands for its table, and the names that the
 * pipeline uses win over other tables' short ones. */
static GHashTable *index_names(const GPtrArray *nodes)
{
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FOR_EACH (FlowNode, node, nodes) {
        for (const char *tail = node->table; tail; tail = strchr(tail, '.')) {
            tail += *tail == '.';
            char *name = normal_name(tail);
            const char *known = g_hash_table_lookup(names, name);
            g_hash_table_replace(
                names, name, (char *)(known && !g_str_equal(known, node->table) ? ambiguous : node->table));
        }
    }
    FOR_EACH (FlowNode, node, nodes)
        g_hash_table_replace(names, normal_name(node->name), (char *)node->table);
    FOR_EACH (FlowNode, node, nodes)
        if (json_get(node->json, "table_name"))
            g_hash_table_replace(names, normal_name(json_string(node->json, "table_name")),
                                 (char *)node->table);
    return names;
}

const char *selection_find_table(const GPtrArray *nodes, const char *name)
{
    g_autoptr(GHashTable) names = index_names(nodes);
    g_autofree char *normal = normal_name(name);
    const char *table = g_hash_table_lookup(names, normal);
    return table == ambiguous ? NULL : table;
}

static void choose(const cJSON *selection, Choice choice, GHashTable *names, GHashTable *chosen,
                   cJSON *errors)
{
    const cJSON *item;
    cJSON_ArrayForEach (item, selection) {
        g_autofree char *name = normal_name(item->valuestring);
        char *table = g_hash_table_lookup(names, name);
        if (table && table != ambiguous) {
            g_hash_table_replace(chosen, table, GINT_TO_POINTER(choice));
            continue;
        }
        g_autofree char *message =
            g_strdup_printf("%s names '%s', but this pipeline has %s", selection->string, item->valuestring,
                            table ? "several such tables: give its full name" : "no such table");
        cJSON_AddItemToArray(errors, cJSON_CreateString(message));
    }
}

static bool names_flow(const char *written, const FlowNode *node)
{
    g_autofree char *name = normal_name(written);
    return g_str_equal(name, node->name) || g_strcmp0(name, json_string(node->json, "key")) == 0;
}

bool selection_resets_checkpoint(const cJSON *request, const FlowNode *node)
{
    const cJSON *item;
    cJSON_ArrayForEach (item, json_get(request, "reset_checkpoint_selection"))
        if (names_flow(item->valuestring, node))
            return true;
    return false;
}

static const char *reset_obstacle(const char *name, const GPtrArray *nodes, const Choice *choices)
{
    FOR_EACH (FlowNode, node, nodes)
        if (names_flow(name, node))
            return g_strcmp0(json_string(node->json, "type"), "STREAMING_TABLE") != 0
                       ? "that is no streaming table's flow"
                   : choices[node->position] == CHOICE_EXCLUDED
                       ? "the update's selection leaves its table out"
                       : NULL;
    return "this pipeline has no such flow";
}

static void check_resets(const cJSON *request, const GPtrArray *nodes, const Choice *choices, cJSON *errors)
{
    const cJSON *item;
    cJSON_ArrayForEach (item, json_get(request, "reset_checkpoint_selection")) {
        const char *obstacle = reset_obstacle(item->valuestring, nodes, choices);
        g_autofree char *message = obstacle ? g_strdup_printf("reset_checkpoint_selection names '%s', but %s",
                                                              item->valuestring, obstacle)
                                            : NULL;
        if (message)
            cJSON_AddItemToArray(errors, cJSON_CreateString(message));
    }
}

static void refuse_protected(const FlowNode *node, cJSON *errors)
{
    g_autofree char *message =
        g_strdup_printf("full_refresh_selection names '%s', whose pipelines.reset.allowed is false",
                        json_string(node->json, "table_name"));
    cJSON_AddItemToArray(errors, cJSON_CreateString(message));
}

static void choose_all(const cJSON *request, const GPtrArray *nodes, Choice *choices)
{
    FOR_EACH (FlowNode, node, nodes)
        choices[node->position] = json_bool(request, "full_refresh") && !json_bool(node->json, "keeps_rows")
                                      ? CHOICE_FULL_REFRESH
                                      : CHOICE_REFRESH;
}

static void choose_some(const cJSON *refresh, const cJSON *full_refresh, const GPtrArray *nodes,
                        Choice *choices, cJSON *errors)
{
    g_autoptr(GHashTable) names = index_names(nodes);
    g_autoptr(GHashTable) chosen = g_hash_table_new(g_str_hash, g_str_equal);
    choose(refresh, CHOICE_REFRESH, names, chosen, errors);
    choose(full_refresh, CHOICE_FULL_REFRESH, names, chosen, errors);
    FOR_EACH (FlowNode, node, nodes) {
        choices[node->position] = GPOINTER_TO_INT(g_hash_table_lookup(chosen, node->table));
        if (choices[node->position] == CHOICE_FULL_REFRESH && json_bool(node->json, "keeps_rows") &&
            g_hash_table_remove(chosen, node->table))
            refuse_protected(node, errors);
    }
}

Choice *selection_resolve(const cJSON *request, const GPtrArray *nodes, cJSON *errors)
{
    const cJSON *refresh = json_get(request, "refresh_selection");
    const cJSON *full_refresh = json_get(request, "full_refresh_selection");
    Choice *choices = g_new(Choice, nodes->len);
    if (cJSON_GetArraySize(refresh) + cJSON_GetArraySize(full_refresh) == 0)
        choose_all(request, nodes, choices);
    else
        choose_some(refresh, full_refresh, nodes, choices, errors);
    check_resets(request, nodes, choices, errors);
    return choices;
}
