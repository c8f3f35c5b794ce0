#include "engine/parquet.h"

#include "base/error.h"
#include "base/fs.h"
#include "engine/file_stats.h"
#include "engine/run.h"
#include "engine/stored_form.h"
#include "sql/print_duckdb.h"

/* The columns of COPY's RETURN_STATS. */
enum { COPIED_ROWS = 1, COPIED_BYTES = 2, COPIED_STATISTICS = 4 };

static const char *print_copy(Job *job, const ParquetLayout *layout, Rel *rel, const char *path,
                              GError **error)
{
    g_autoptr(GString) before = g_string_new("COPY (SELECT ");
    bool has_floats = false;
    FOR_EACH (char, name, layout->names) {
        const Column *column = rel->columns->pdata[name_index];
        has_floats =
            has_floats || type_contains(column->type, TYPE_DOUBLE) || type_contains(column->type, TYPE_FLOAT);
        g_string_append(before, name_index ? ", " : "");
        stored_form_print_write(column->type, arena_printf(job->arena, "c%d", column->id), before);
        g_string_append(before, " AS ");
        print_duckdb_name(name, before);
    }
    g_string_append(before, " FROM (");
    g_autoptr(GString) after = g_string_new(")) TO ");
    print_duckdb_string(path, after);
    /* Version 2's encodings halve integers and times and read twice as fast, but Spark cannot read its
     * floats. A small dictionary gives up early on columns of distinct values. */
    g_string_append_printf(
        after,
        " (FORMAT parquet, COMPRESSION snappy, PARQUET_VERSION %s, DICTIONARY_SIZE_LIMIT 4096,"
        " WRITE_BLOOM_FILTER false, RETURN_STATS)",
        has_floats ? "v1" : "v2");
    return run_print(job, before->str, rel, after->str, error);
}

DataFile *parquet_write(Job *job, const ParquetLayout *layout, Rel *rel, GError **error)
{
    DataFile *file = ARENA_NEW(job->arena, DataFile);
    file->path =
        arena_printf(job->arena, "%spart-%s-%d.parquet", layout->is_private ? PRIVATE_FOLDER "/" : "",
                     json_string(job->request, "attempt"), ++job->files_written);
    char *path = arena_printf(job->arena, "%s/%s", layout->table->folder, file->path);
    g_autofree char *folder = g_path_get_dirname(path);
    const char *sql = fs_make_folder(folder, error) ? print_copy(job, layout, rel, path, error) : NULL;
    if (!sql)
        return NULL;
    g_ptr_array_add(job->written, path);
    g_autoptr(DuckRows) copied = run_sql(job, sql, error);
    if (!copied)
        return NULL;
    if (!duck_rows_next(copied))
        return file;
    file->rows = duck_rows_int(copied, COPIED_ROWS);
    file->bytes = duck_rows_int(copied, COPIED_BYTES);
    file->width = (int)layout->names->len;
    file->stats = file_stats_describe(job->arena, duck_rows_vector(copied, COPIED_STATISTICS), file->rows,
                                      layout->names, rel->columns, layout->described);
    if (file->rows <= UINT32_MAX)
        return file;
    fail(error, WEIR_ERROR_OUT_OF_MEMORY, "one slice of %s has more than 2^32 rows", layout->table->name);
    return NULL;
}
