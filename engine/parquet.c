#include "engine/parquet.h"

#include "base/fs.h"
#include "engine/file_stats.h"
#include "engine/run.h"
#include "engine/spark/spark.h"
#include "engine/stored_form.h"
#include "sql/print_duckdb.h"

/* The columns of COPY's RETURN_STATS. */
enum { COPIED_PATH = 0, COPIED_ROWS = 1, COPIED_BYTES = 2, COPIED_STATISTICS = 4 };

/* Of DuckDB's usual size. */
enum { ROW_GROUPS_PER_FILE = 32 };

int parquet_file_rows(const ParquetLayout *layout)
{
    /* Deletes cost a new vector or a rewrite for each file that they touch, so those files are small. */
    return layout->loses_rows ? 262144 : ROW_GROUPS_PER_FILE * 122880;
}

static const char *print_copy(Job *job, const ParquetLayout *layout, Rel *rel, const char *folder,
                              const char *stem, GError **error)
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
    print_duckdb_string(folder, after);
    /* Version 2's encodings halve integers and times and read twice as fast, but Spark cannot read its
     * floats. A small dictionary gives up early on columns of distinct values. */
    g_string_append_printf(
        after,
        " (FORMAT parquet, COMPRESSION snappy, PARQUET_VERSION %s, DICTIONARY_SIZE_LIMIT 4096,"
        " WRITE_BLOOM_FILTER false, RETURN_STATS, OVERWRITE_OR_IGNORE, FILENAME_PATTERN '%s{i}',",
        has_floats ? "v1" : "v2", stem);
    int groups = layout->loses_rows ? 1 : ROW_GROUPS_PER_FILE;
    g_string_append_printf(after, " ROW_GROUP_SIZE %d, ROW_GROUPS_PER_FILE %d)",
                           parquet_file_rows(layout) / groups, groups);
    return run_print(job, before->str, rel, after->str, error);
}

/* By looking, so that those of a statement that failed are found too. */
static void list_written(Job *job, const char *folder, const char *stem)
{
    for (int number = 0;; number++) {
        char *path = arena_printf(job->arena, "%s/%s%d.parquet", folder, stem, number);
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            return;
        g_ptr_array_add(job->written, path);
    }
}

static DataFile *describe_file(Job *job, const ParquetLayout *layout, const Rel *rel, const DuckRows *copied)
{
    g_autofree char *path = duck_rows_text(copied, COPIED_PATH);
    DataFile *file = ARENA_NEW(job->arena, DataFile);
    *file = (DataFile){.path = arena_strdup(job->arena, path + strlen(layout->table->folder) + 1),
                       .rows = duck_rows_int(copied, COPIED_ROWS),
                       .bytes = duck_rows_int(copied, COPIED_BYTES),
                       .width = (int)layout->names->len};
    file->stats = file_stats_describe(job->arena, duck_rows_cell(copied, COPIED_STATISTICS), file->rows,
                                      layout->names, rel->columns, layout->described);
    return file;
}

GPtrArray *parquet_write_embedded(Job *job, const ParquetLayout *layout, Rel *rel, const char *folder,
                                  const char *stem, GError **error)
{
    const char *sql = print_copy(job, layout, rel, folder, stem, error);
    g_autoptr(DuckRows) copied = sql ? run_sql(job, sql, error) : NULL;
    list_written(job, folder, stem);
    if (!copied)
        return NULL;
    GPtrArray *files = arena_list(job->arena);
    while (duck_rows_next(copied))
        if (duck_rows_int(copied, COPIED_ROWS))
            g_ptr_array_add(files, describe_file(job, layout, rel, copied));
    return files;
}

GPtrArray *parquet_write(Job *job, const ParquetLayout *layout, Rel *rel, GError **error)
{
    const char *folder =
        arena_printf(job->arena, "%s%s", layout->table->folder, layout->is_private ? "/" PRIVATE_FOLDER : "");
    const char *stem =
        arena_printf(job->arena, "part-%s-%d-", json_string(job->request, "attempt"), ++job->writes);
    if (!fs_make_folder(folder, error))
        return NULL;
    return spark_takes(job, rel) ? spark_write(job, layout, rel, folder, stem, error)
                                 : parquet_write_embedded(job, layout, rel, folder, stem, error);
}
