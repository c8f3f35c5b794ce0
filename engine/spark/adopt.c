/* Only the files' footers are read, so that adopting costs no more as the cluster grows. */
#include "base/error.h"
#include "engine/file_stats.h"
#include "engine/run.h"
#include "engine/spark/parts.h"
#include "sql/print_duckdb.h"

#include <stdio.h>
#include <sys/stat.h>

enum { FOOTER_PATH, FOOTER_ROWS, FOOTER_STATISTICS };

/* Spark's footers do not tell whether a column has a NaN, which lies outside their bounds. */
static bool has_bounds(const Type *type)
{
    return type_is_integer(type) || type_is_datetime(type) || type->kind == TYPE_DECIMAL ||
           type->kind == TYPE_STRING;
}

/* One column's entry of what COPY's RETURN_STATS gives, from the footer's rows for its row groups. */
static void print_statistics(const char *name, const Type *type, GString *out)
{
    g_autoptr(GString) own = g_string_new("FILTER (path_in_schema = ");
    print_duckdb_string(name, own);
    g_string_append_c(own, ')');
    g_autoptr(GString) text = g_string_new(NULL);
    print_duckdb_name(name, text);
    print_duckdb_string(text->str, out);
    print_duckdb_type(type, g_string_truncate(text, 0));
    g_string_append_printf(
        out,
        ": CASE WHEN count(stats_null_count) %1$s <> count(DISTINCT row_group_id) THEN MAP {} ELSE "
        "map_concat(MAP {'null_count': CAST(sum(stats_null_count) %1$s AS VARCHAR)}",
        own->str);
    if (has_bounds(type))
        g_string_append_printf(
            out,
            ", CASE WHEN bool_and(stats_null_count = num_values OR (TRY_CAST(stats_min_value AS %2$s) <= "
            "TRY_CAST(stats_max_value AS %2$s)) IS TRUE) %1$s AND count(stats_min_value) %1$s > 0 THEN MAP {"
            "'min': CAST(min(TRY_CAST(stats_min_value AS %2$s)) %1$s AS VARCHAR), "
            "'max': CAST(max(TRY_CAST(stats_max_value AS %2$s)) %1$s AS VARCHAR)} ELSE MAP {} END",
            own->str, text->str);
    else
        g_string_append(out, ", MAP {}");
    g_string_append(out, ") END");
}

/* NULL if Spark has written no file. */
static char *print_footers(const SparkOutput *output)
{
    g_autoptr(GString) sql =
        g_string_new("SELECT file_name, CAST(sum(row_group_num_rows) FILTER (column_id = 0) AS BIGINT), "
                     "CAST(MAP {");
    for (guint i = 0; i < MIN(output->layout->described, FILE_STATS_COLUMNS); i++)
        print_statistics(output->layout->names->pdata[i], ((Column *)output->columns->pdata[i])->type,
                         g_string_append(sql, i ? ", " : ""));
    g_string_append(sql, "} AS MAP(VARCHAR, MAP(VARCHAR, VARCHAR))) FROM parquet_metadata([");
    guint files = 0;
    g_autoptr(GDir) listing = g_dir_open(output->folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(output->folder, name, NULL);
        if (g_str_has_prefix(name, "part-"))
            duck_print_path(path, g_string_append(sql, files++ ? ", " : ""));
    }
    return files ? g_strconcat(sql->str, "]) GROUP BY file_name ORDER BY file_name", NULL) : NULL;
}

static DataFile *adopt_file(Job *job, const SparkOutput *output, const DuckRows *footer, char *path,
                            GError **error)
{
    const ParquetLayout *layout = output->layout;
    g_autofree char *written = duck_rows_text(footer, FOOTER_PATH);
    struct stat status;
    g_ptr_array_add(job->written, path);
    if (rename(written, path) != 0 || stat(path, &status) != 0) {
        fail_errno(error, "cannot move %s to %s", written, path);
        return NULL;
    }
    DataFile *file = ARENA_NEW(job->arena, DataFile);
    *file = (DataFile){.path = path + strlen(layout->table->folder) + 1,
                       .rows = duck_rows_int(footer, FOOTER_ROWS),
                       .bytes = status.st_size,
                       .width = (int)layout->names->len};
    file->stats = file_stats_describe(job->arena, duck_rows_cell(footer, FOOTER_STATISTICS), file->rows,
                                      layout->names, output->columns, layout->described);
    return file;
}

GPtrArray *spark_adopt(Job *job, const SparkOutput *output, const char *folder, const char *stem,
                       GError **error)
{
    g_autofree char *sql = print_footers(output);
    g_autoptr(DuckRows) footers = sql ? duck_query(job->session->duck, sql, error) : NULL;
    if (sql && !footers)
        return NULL;
    GPtrArray *files = arena_list(job->arena);
    while (footers && duck_rows_next(footers)) {
        if (duck_rows_int(footers, FOOTER_ROWS) == 0)
            continue;
        char *path = arena_printf(job->arena, "%s/%s%u.parquet", folder, stem, files->len);
        DataFile *file = adopt_file(job, output, footers, path, error);
        if (!file)
            return NULL;
        g_ptr_array_add(files, file);
    }
    /* An executor that writes to a disk of its own reports no failure. */
    if (files_live_rows(files) == output->rows)
        return files;
    fail(error, WEIR_ERROR_PASSING,
         "Spark wrote %" G_GINT64_FORMAT " rows, but %" G_GINT64_FORMAT
         " have arrived in %s. Every executor must share that folder",
         output->rows, files_live_rows(files), output->folder);
    return NULL;
}
