#include "storage/views.h"

#include "base/error.h"
#include "storage/records.h"

static bool check_free(Db *db, const char *pipeline_id, const char *name, GError **error)
{
    g_autoptr(DbRows) rows =
        db_query(db,
                 "SELECT name FROM pipelines WHERE id != ?2 AND id IN"
                 " (SELECT pipeline_id FROM views WHERE name = ?1 UNION ALL"
                 " SELECT pipeline_id FROM tables WHERE name = ?1 AND hold != 'inactive')",
                 DB_TEXT(name), DB_TEXT(pipeline_id));
    return !db_rows_next(rows) ||
           fail(error, WEIR_ERROR_CONFLICT, "%s belongs to pipeline '%s': give it another name or schema",
                name, db_rows_text(rows, 0));
}

/* A view would hide a table that the pipeline has just claimed. */
static bool clear_tables(Db *db, const char *pipeline_id, GError **error)
{
#define HIDING                                                                                               \
    " FROM views WHERE name IN (SELECT name FROM tables WHERE pipeline_id = ?1 AND hold != 'inactive')"
    db_run(db, "DELETE" HIDING " AND pipeline_id IS NULL", DB_TEXT(pipeline_id));
    g_autoptr(DbRows) rows = db_query(db, "SELECT name" HIDING, DB_TEXT(pipeline_id));
    return !db_rows_next(rows) || check_free(db, pipeline_id, db_rows_text(rows, 0), error);
}

bool views_publish(Db *db, const char *pipeline_id, const cJSON *views, GError **error)
{
    db_run(db, "DELETE FROM views WHERE pipeline_id = ?1", DB_TEXT(pipeline_id));
    const cJSON *view;
    cJSON_ArrayForEach (view, views) {
        const char *name = json_string(view, "name");
        if (!check_free(db, pipeline_id, name, error))
            return false;
        g_autofree char *definition = json_print(json_get(view, "definition"));
        db_run(db, "INSERT OR REPLACE INTO views VALUES (?1, ?2, ?3)", DB_TEXT(name), DB_TEXT(pipeline_id),
               DB_TEXT(definition));
    }
    return clear_tables(db, pipeline_id, error);
}

cJSON *views_find(Db *db, const char *name, const char *builder)
{
    return records_first(
        db_query(db, "SELECT definition FROM views WHERE name = ?1 AND (?2 IS NULL OR pipeline_id IS NOT ?2)",
                 DB_TEXT(name), DB_TEXT(builder)));
}

cJSON *views_and_tables(Db *db, bool only_views)
{
    return records_all(db_query(db,
                                "SELECT json_quote(name) FROM (SELECT name FROM views"
                                " UNION SELECT name FROM tables WHERE version >= 0 AND NOT ?1) ORDER BY name",
                                DB_INT(only_views)));
}
