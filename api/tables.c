#include "api/routes.h"
#include "base/error.h"
#include "storage/pipelines.h"
#include "storage/table_status.h"

cJSON *get_graph(Request *request, GError **error)
{
    Db *db = request->daemon->db;
    g_autoptr(cJSON) pipeline = find_pipeline(request, error);
    if (!pipeline)
        return NULL;
    db_begin(db);
    g_autoptr(cJSON) graph = pipelines_graph(db, json_string(pipeline, "pipeline_id"));
    if (!db_end(db, error))
        return NULL;
    static const char *const shown[] = {"name", "table", "type", "inputs", "comment", "expectations"};
    cJSON *reply = cJSON_CreateObject(), *flows = cJSON_AddArrayToObject(reply, "flows");
    const cJSON *flow;
    cJSON_ArrayForEach (flow, json_get(graph, "flows")) {
        cJSON *item = json_append_object(flows);
        for (size_t i = 0; i < G_N_ELEMENTS(shown); i++)
            json_add_copy(item, shown[i], json_get(flow, shown[i]));
    }
    return reply;
}

cJSON *list_tables(Request *request, GError **error)
{
    Db *db = request->daemon->db;
    g_autoptr(cJSON) pipeline = find_pipeline(request, error);
    if (!pipeline)
        return NULL;
    g_autoptr(cJSON) reply = cJSON_CreateObject();
    db_begin(db);
    cJSON_AddItemToObject(reply, "tables", table_status_list(db, json_string(pipeline, "pipeline_id")));
    return db_end(db, error) ? g_steal_pointer(&reply) : NULL;
}

char *find_table(Request *request, const cJSON *pipeline, GError **error)
{
    Db *db = request->daemon->db;
    const char *given = json_string(request->parameters, "table"), *found = NULL;
    db_begin(db);
    g_autoptr(cJSON) names = pipelines_tables(db, json_string(pipeline, "pipeline_id"));
    if (!db_end(db, error))
        return NULL;
    g_autofree char *lower = g_utf8_strdown(given, -1);
    g_autofree char *ending = g_strconcat(".", lower, NULL);
    const cJSON *name;
    cJSON_ArrayForEach (name, names) {
        if (!g_str_equal(name->valuestring, lower) && !g_str_has_suffix(name->valuestring, ending))
            continue;
        if (found) {
            fail(error, WEIR_ERROR_INVALID, "'%s' may mean %s or %s.", given, found, name->valuestring);
            return NULL;
        }
        found = name->valuestring;
    }
    if (!found)
        fail(error, WEIR_ERROR_NOT_FOUND, "The table '%s' of pipeline '%s' was not found.", given,
             json_string(pipeline, "name"));
    return g_strdup(found);
}

cJSON *get_table(Request *request, GError **error)
{
    Db *db = request->daemon->db;
    g_autoptr(cJSON) pipeline = find_pipeline(request, error);
    g_autofree char *name = pipeline ? find_table(request, pipeline, error) : NULL;
    if (!name)
        return NULL;
    db_begin(db);
    g_autoptr(cJSON) details = table_status_details(db, name);
    return db_end(db, error) ? g_steal_pointer(&details) : NULL;
}
