#include "storage/pipelines.h"

void pipelines_save(Db *db, const cJSON *spec, const cJSON *run_as, int64_t now_ms)
{
    g_autofree char *spec_text = json_print(spec);
    g_autofree char *run_as_text = records_text(run_as);
    /* Every edit moves modified_ms, or expected_last_modified could miss one. */
    db_run(db,
           "INSERT INTO pipelines VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (id) DO UPDATE"
           " SET name = ?2, spec = ?3, run_as = ?4, modified_ms = max(?5, modified_ms + 1)",
           DB_TEXT(json_string(spec, "id")), DB_TEXT(json_string(spec, "name")), DB_TEXT(spec_text),
           DB_TEXT(run_as_text), DB_INT(now_ms));
}

void pipelines_delete(Db *db, const char *id)
{
    db_run(db,
           "DELETE FROM attempts WHERE NOT unswept"
           " AND update_id IN (SELECT id FROM updates WHERE pipeline_id = ?1)",
           DB_TEXT(id));
    db_run(db, "DELETE FROM pipelines WHERE id = ?1", DB_TEXT(id));
}

cJSON *pipelines_find(Db *db, const char *id_or_name)
{
    static const char sql[] = "SELECT " SQL_OBJECT("'pipeline_id', id, 'name', name, 'spec', json(spec),"
                                                   " 'last_modified', modified_ms, 'run_as', json(run_as)") //
        " FROM pipelines WHERE id = ?1 OR name = ?1 ORDER BY id <> ?1 LIMIT 2";
    return records_all(db_query(db, sql, DB_TEXT(id_or_name)));
}

bool pipelines_name_is_taken(Db *db, const char *name, const char *except_id)
{
    return db_int(db, "SELECT 1 FROM pipelines WHERE name = ?1 AND id <> ?2", DB_TEXT(name),
                  DB_TEXT(except_id));
}

cJSON *pipelines_list(Db *db, const PipelineSearch *search, const ListPart *range)
{
    bool names_fall = search->name_descends != range->backward;
    bool ids_fall = search->id_descends != range->backward;
    g_autofree char *sql = g_strdup_printf(
        "SELECT json_object('pipeline_id', id, 'name', name, 'key', json_object('name', sort_name, 'id', id))"
        " FROM (SELECT *, iif(?1, name, '') AS sort_name FROM pipelines)"
        " WHERE (?2 IS NULL OR name LIKE ?2 ESCAPE '\\')"
        " AND (?3 IS NULL OR EXISTS (SELECT 1 FROM json_each(spec, '$.libraries')"
        "  WHERE ?3 IN (value ->> '$.notebook.path', value ->> '$.file.path')))"
        " AND (?5 IS NULL OR sort_name %s ?4 OR (sort_name = ?4 AND id %s ?5))"
        " ORDER BY sort_name %s, id %s LIMIT ?6",
        names_fall ? "<" : ">", ids_fall ? "<" : ">", names_fall ? "DESC" : "ASC", ids_fall ? "DESC" : "ASC");
    return records_all(db_query(db, sql, DB_INT(search->by_name), DB_TEXT(search->name_pattern),
                                DB_TEXT(search->source_path), DB_TEXT(json_string(range->after, "name")),
                                DB_TEXT(json_string(range->after, "id")), DB_INT(range->limit)));
}

void pipelines_save_graph(Db *db, const char *id, const char *stamp, const cJSON *graph)
{
    g_autofree char *text = json_print(graph);
    db_run(db, "INSERT OR REPLACE INTO graphs VALUES (?1, ?2, ?3)", DB_TEXT(id), DB_TEXT(stamp),
           DB_TEXT(text));
}

cJSON *pipelines_graph(Db *db, const char *id)
{
    return records_first(db_query(db, "SELECT graph FROM graphs WHERE pipeline_id = ?1", DB_TEXT(id)));
}

char *pipelines_stamp(Db *db, const char *id)
{
    g_autoptr(DbRows) rows = db_query(db, "SELECT stamp FROM graphs WHERE pipeline_id = ?1", DB_TEXT(id));
    return db_rows_next(rows) ? g_strdup(db_rows_text(rows, 0)) : NULL;
}

cJSON *pipelines_tables(Db *db, const char *id)
{
    return records_all(
        db_query(db, "SELECT json_quote(name) FROM tables WHERE pipeline_id = ?1", DB_TEXT(id)));
}

cJSON *pipelines_owner_of(Db *db, const char *table)
{
    return records_first(db_query(db,
                                  "SELECT json_object('pipeline_id', p.id, 'name', p.name)"
                                  " FROM tables t JOIN pipelines p ON p.id = t.pipeline_id WHERE t.name = ?1",
                                  DB_TEXT(table)));
}
