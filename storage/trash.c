#include "storage/trash.h"

/* Rows that "DELETE ... RETURNING" gave: one or two paths each. */
static void collect_paths(Arena *arena, DbRows *rows, GPtrArray *paths)
{
    while (db_rows_next(rows))
        for (int column = 0; column < 2; column++)
            if (!db_rows_is_null(rows, column))
                g_ptr_array_add(paths, arena_strdup(arena, db_rows_text(rows, column)));
    db_rows_free(rows);
}

/* A path may have several rows: one for each deletion vector it has had, and one as a change. */
static void trash_unused(Arena *arena, Db *db, const Table *table, const GPtrArray *paths)
{
    const char *folder = table_relative_folder(arena, table->name);
    FOR_EACH (char, path, paths)
        db_run(db,
               "INSERT OR IGNORE INTO trash SELECT ?1 || '/' || ?2"
               " WHERE NOT EXISTS (SELECT 1 FROM files WHERE path = ?2)"
               " AND NOT EXISTS (SELECT 1 FROM files WHERE vector_path = ?2)"
               " AND NOT EXISTS (SELECT 1 FROM changes WHERE path = ?2)",
               DB_TEXT(folder), DB_TEXT(path));
}

void trash_history(Arena *arena, Db *db, const Table *table, int64_t version)
{
    GPtrArray *paths = arena_list(arena);
    collect_paths(
        arena,
        db_query(db, "DELETE FROM files WHERE table_id = ?1 AND removed <= ?2 RETURNING path, vector_path",
                 DB_INT(table->id), DB_INT(version)),
        paths);
    collect_paths(arena,
                  db_query(db,
                           "DELETE FROM changes WHERE table_id = ?1 AND version <= ?2 RETURNING path, NULL",
                           DB_INT(table->id), DB_INT(version)),
                  paths);
    trash_unused(arena, db, table, paths);
}

void trash_staged(Arena *arena, Db *db, const Table *table, int64_t file_id)
{
    GPtrArray *paths = arena_list(arena);
    collect_paths(arena,
                  db_query(db,
                           "DELETE FROM files WHERE table_id = ?1 AND added IS NULL AND ?2 IN (0, id)"
                           " RETURNING path, vector_path",
                           DB_INT(table->id), DB_INT(file_id)),
                  paths);
    trash_unused(arena, db, table, paths);
}

/* '0' is the character after '/'. */
#define IN_FOLDER " FROM trash WHERE path > ?1 || '/' AND path < ?1 || '0'"

GPtrArray *trash_of_table(Arena *arena, Db *db, const Table *table)
{
    GPtrArray *paths = arena_list(arena);
    collect_paths(arena,
                  db_query(db, "SELECT ?2 || '/' || path, NULL" IN_FOLDER,
                           DB_TEXT(table_relative_folder(arena, table->name)), DB_TEXT(db_folder(db))),
                  paths);
    return paths;
}

void trash_forget_table(Arena *arena, Db *db, const Table *table)
{
    db_run(db, "DELETE" IN_FOLDER, DB_TEXT(table_relative_folder(arena, table->name)));
}
