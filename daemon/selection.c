#include "daemon/selection.h"

static const char ambiguous[] = "";

static char *normal_name(const char *name)
{
    g_autoptr(GString) bare = g_string_new(name);
    g_string_replace(bare, "`", "", 0);
    return g_utf8_strdown(bare->str, -1);
}

/* Maps each way to name a table to its full name. A flow's own name wins over another table's short name. */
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

Choice *selection_resolve(const cJSON *request, const GPtrArray *nodes, cJSON *errors)
{
    const cJSON *refresh = json_get(request, "refresh_selection");
    const cJSON *full_refresh = json_get(request, "full_refresh_selection");
    Choice *choices = g_new(Choice, nodes->len);
    if (cJSON_GetArraySize(refresh) + cJSON_GetArraySize(full_refresh) == 0) {
        FOR_EACH (FlowNode, node, nodes)
            choices[node->position] =
                json_bool(request, "full_refresh") ? CHOICE_FULL_REFRESH : CHOICE_REFRESH;
        return choices;
    }
    g_autoptr(GHashTable) names = index_names(nodes);
    g_autoptr(GHashTable) chosen = g_hash_table_new(g_str_hash, g_str_equal);
    choose(refresh, CHOICE_REFRESH, names, chosen, errors);
    choose(full_refresh, CHOICE_FULL_REFRESH, names, chosen, errors);
    FOR_EACH (FlowNode, node, nodes)
        choices[node->position] = GPOINTER_TO_INT(g_hash_table_lookup(chosen, node->table));
    return choices;
}
