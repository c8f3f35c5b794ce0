/* Spark is given lists of files, never folders, and the rows that are deleted from them. */
#include "base/error.h"
#include "engine/file_check.h"
#include "engine/live_rows.h"
#include "engine/scan.h"
#include "engine/spark/parts.h"
#include "plan/shape.h"
#include "sql/print_spark.h"

/* Returns the list for its files. Its name is v and the link's count of names. */
static cJSON *add_view(const SparkLeaves *leaves, const char *format, const char *schema)
{
    Job *job = leaves->job;
    cJSON *view = json_append_object(leaves->views);
    json_add_string(view, "name", arena_printf(job->arena, "v%d", ++job->spark->names));
    json_add_string(view, "format", format);
    json_add_string(view, "schema", schema);
    return cJSON_AddArrayToObject(view, "files");
}

static void print_files(const SparkLeaves *leaves, const Rel *leaf, guint width, const GPtrArray *files,
                        GString *out)
{
    const Store *store = store_of(input_of(leaf));
    g_autoptr(GString) schema = g_string_new(NULL);
    for (guint i = 0; i < width; i++) {
        print_spark_name(store->names->pdata[i], g_string_append(schema, i ? ", " : ""));
        print_spark_type(((Column *)leaf->columns->pdata[i])->type, true, g_string_append_c(schema, ' '));
    }
    cJSON *paths = add_view(leaves, "parquet", schema->str);
    FOR_EACH (DataFile, file, files)
        cJSON_AddItemToArray(paths, cJSON_CreateString(arena_printf(leaves->job->arena, "%s/%s",
                                                                    store->table->folder, file->path)));
    g_string_append_printf(out, " FROM v%d f", leaves->job->spark->names);
}

/* Files are numbered by the store's list, whatever was pruned. */
static void print_numbers(const GPtrArray *files, const GArray *positions, GString *out)
{
    FOR_EACH (DataFile, file, files) {
        g_autofree char *name = g_path_get_basename(file->path);
        print_spark_string(name, g_string_append(out, file_index ? ", (" : " JOIN VALUES ("));
        g_string_append_printf(out, ", %uL)", g_array_index(positions, guint, file_index));
    }
    g_string_append(out, " AS n(name, number) ON f.file = n.name");
}

typedef struct {
    FILE *list;
    guint file;
} Lister;

static bool list_row(uint32_t row, void *context)
{
    const Lister *lister = context;
    return fprintf(lister->list, "%u,%u\n", lister->file, row) > 0;
}

static bool list_deleted_rows(Job *job, const Table *table, const GPtrArray *files, const GArray *positions,
                              const char *path, GError **error)
{
    FILE *list = fopen(path, "we");
    if (!list)
        return fail_errno(error, "cannot create %s", path);
    bool is_read = true;
    FOR_EACH (DataFile, file, files) {
        const roaring_bitmap_t *deleted = is_read ? live_rows_deleted(job, table, file, error) : NULL;
        is_read = deleted != NULL;
        if (is_read)
            roaring_iterate(deleted, list_row, &(Lister){list, g_array_index(positions, guint, file_index)});
    }
    bool is_written = !ferror(list);
    is_written &= fclose(list) == 0;
    return is_read && (is_written || fail_errno(error, "cannot write %s", path));
}

static bool has_deleted_rows(const GPtrArray *files)
{
    FOR_EACH (DataFile, file, files)
        if (file->vector.deleted_rows)
            return true;
    return false;
}

static void print_items(const Rel *leaf, guint width, bool has_files, GString *out)
{
    FOR_EACH (Column, column, leaf->columns) {
        g_string_append(out, column_index ? ", " : "SELECT ");
        if (!has_files || column->type->kind == TYPE_NULL) {
            print_spark_type(column->type, false, g_string_append(out, "CAST(NULL AS "));
            g_string_append_c(out, ')');
        } else if (column_index < width) {
            g_string_append_printf(out, "f.p%u", column_index);
        } else {
            g_string_append(out, column_index == width ? "n.number" : "f.place");
        }
    }
}

/* Spark goes by names, and reads NULL for a column that the table gained after a file was written. */
static bool print_table(const SparkLeaves *leaves, const Rel *leaf, GString *out, GError **error)
{
    Job *job = leaves->job;
    g_autoptr(GArray) positions = g_array_new(false, false, sizeof(guint));
    const GPtrArray *files = scan_choose_files(job, leaf, positions);
    bool is_placed = ((const Scan *)leaf->binding)->mode == SCAN_PLACED, is_masked = has_deleted_rows(files);
    guint width = leaf->columns->len - (is_placed ? 2 : 0);
    print_items(leaf, width, files->len, out);
    if (files->len == 0) {
        g_string_append(out, " WHERE false");
        return true;
    }
    if (!file_check_scanned(job, store_of(input_of(leaf))->table, files, error))
        return false;
    print_files(leaves, leaf, width, files, out);
    if (is_placed || is_masked)
        print_numbers(files, positions, out);
    if (!is_masked)
        return true;
    const char *path = spark_link_path(job);
    cJSON_AddItemToArray(add_view(leaves, "csv", "file BIGINT, place BIGINT"), cJSON_CreateString(path));
    g_string_append_printf(out, " ANTI JOIN v%d d ON n.number = d.p0 AND f.place = d.p1", job->spark->names);
    return list_deleted_rows(job, store_of(input_of(leaf))->table, files, positions, path, error);
}

/* Weir's decoder is the one reader of users' files, so rows, rescued values and quarantined lines are the
 * same on either engine. What it gives is kept for the job's further statements. */
static const Rel *stage_leaf(Job *job, const Rel *leaf, GError **error)
{
    const Scan *scan = leaf->binding;
    char *key = arena_printf(job->arena, "%p %u %" G_GINT64_FORMAT " %" G_GINT64_FORMAT, (void *)scan->input,
                             leaf->columns->len, scan->share.index, scan->share.count);
    Rel *staged = g_hash_table_lookup(job->spark->staged, key);
    if (!staged && (staged = spark_stage(job, leaf, parquet_write_embedded, error)))
        g_hash_table_insert(job->spark->staged, key, staged);
    return staged;
}

bool spark_leaf_print(void *context, const Rel *leaf, GString *out, GError **error)
{
    const SparkLeaves *leaves = context;
    const Rel *stored = store_of(input_of(leaf))->table ? leaf : stage_leaf(leaves->job, leaf, error);
    return stored && print_table(leaves, stored, out, error);
}
