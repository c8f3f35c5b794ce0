#include "daemon/pipeline.h"

#include "daemon/chores.h"
#include "daemon/step.h"
#include "daemon/tables.h"
#include "daemon/update.h"
#include "storage/catalog.h"
#include "storage/pipelines.h"

void pipeline_note_action(Daemon *daemon, const EventOrigin *origin, const char *action)
{
    cJSON *details = cJSON_CreateObject();
    json_add_string(details, "action", action);
    json_add_string(details, "user_name", g_get_user_name());
    g_autofree char *message =
        g_strdup_printf("User action %s on pipeline '%s'.", action, origin->pipeline_name);
    step_add_event(daemon, &(Event){*origin, "user_action", .message = message, .details = details});
}

bool pipeline_save(Daemon *daemon, const cJSON *spec, const cJSON *run_as, bool is_new, GError **error)
{
    step_begin(daemon);
    pipelines_save(daemon->db, spec, run_as, daemon->now_ms);
    pipeline_note_action(daemon, &(EventOrigin){json_string(spec, "id"), json_string(spec, "name")},
                         is_new ? "CREATE" : "EDIT");
    return step_end(daemon, error);
}

bool pipeline_stop(Daemon *daemon, const cJSON *pipeline, GError **error)
{
    step_begin(daemon);
    update_cancel(daemon, pipeline, "the update was stopped");
    return step_end(daemon, error);
}

bool pipeline_delete(Daemon *daemon, const cJSON *pipeline, bool drop_tables, GError **error)
{
    const char *id = json_string(pipeline, "pipeline_id");
    step_begin(daemon);
    g_autoptr(cJSON) dropped = drop_tables ? pipelines_tables(daemon->db, id) : NULL;
    if (!(drop_tables ? catalog_drop : catalog_release)(daemon->db, id, error)) {
        db_rollback(daemon->db);
        return false;
    }
    update_cancel(daemon, pipeline, "the pipeline was deleted");
    pipelines_delete(daemon->db, id);
    const cJSON *table;
    cJSON_ArrayForEach (table, dropped) {
        chores_cancel(daemon->chores, table->valuestring);
        g_hash_table_remove(daemon->unpublished, table->valuestring);
    }
    if (drop_tables)
        step_then(daemon, tables_empty_trash, NULL, NULL);
    return step_end(daemon, error);
}
