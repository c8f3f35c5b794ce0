#include "daemon/pipeline.h"

#include "daemon/metrics.h"
#include "daemon/schedule.h"
#include "daemon/step.h"
#include "daemon/tables.h"
#include "daemon/update.h"
#include "storage/catalog.h"
#include "storage/continuity.h"
#include "storage/inbox.h"
#include "storage/pipelines.h"
#include "storage/updates.h"

void pipeline_note_action(Daemon *daemon, const EventOrigin *origin, const char *action)
{
    cJSON *details = cJSON_CreateObject();
    json_add_string(details, "action", action);
    json_add_string(details, "user_name", g_get_user_name());
    g_autofree char *message =
        g_strdup_printf("User action %s on pipeline '%s'.", action, origin->pipeline_name);
    step_add_event(daemon, &(Event){*origin, "user_action", .message = message, .details = details});
}

/* As on Databricks, a continuous pipeline runs from its creation, and starts anew with each edit. */
static void follow_spec(Daemon *daemon, const cJSON *spec)
{
    const char *id = json_string(spec, "id");
    bool starts = json_bool(spec, "continuous") && !daemon->options.is_private;
    g_autoptr(cJSON) active = updates_active_of(daemon->db, id);
    continuity_cancel_retry(daemon->db, id);
    if (active && (starts || json_bool(json_get(active, "config"), "continuous")))
        update_cancel(daemon, active, "the pipeline was edited");
    if (!starts)
        return;
    update_begin_plain(daemon, spec, "API_CALL");
}

bool pipeline_save(Daemon *daemon, const cJSON *spec, const cJSON *run_as, bool is_new, GError **error)
{
    step_begin(daemon);
    pipelines_save(daemon->db, spec, run_as, daemon->now_ms);
    pipeline_note_action(daemon, &(EventOrigin){json_string(spec, "id"), json_string(spec, "name")},
                         is_new ? "CREATE" : "EDIT");
    g_hash_table_remove_all(daemon->push_targets);
    follow_spec(daemon, spec);
    schedule_follow_spec(daemon, spec);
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
    step_wake_followers(daemon);
    metrics_forget_pipeline(daemon, json_string(pipeline, "name"));
    inbox_discard_all(daemon->db, id);
    step_then(daemon, tables_empty_trash, NULL, NULL);
    tables_note_dropped(daemon, dropped);
    return step_end(daemon, error);
}
