#include "engine/target.h"

#include "base/error.h"
#include "base/fs.h"
#include "engine/file_check.h"
#include "engine/live_rows.h"
#include "engine/parquet.h"
#include "engine/run.h"
#include "engine/stored_form.h"
#include "plan/shape.h"

/* Up to here a rewrite costs a few milliseconds, and spares readers the deletionVectors feature. */
enum { SMALL_PART_ROWS = 20000 };

Target *target_new(Job *job, const Table *table, GPtrArray *files, const cJSON *metadata)
{
    Target *target = ARENA_NEW(job->arena, Target);
    *target = (Target){job,
                       table,
                       files,
                       arena_list(job->arena),
                       .append_only = json_bool(metadata, "append_only"),
                       .vectors = metadata_settings(metadata).vectors};
    return target;
}

static GPtrArray *file_column_names(Arena *arena, int part, const GPtrArray *columns, guint visible)
{
    GPtrArray *names = arena_list(arena);
    FOR_EACH (Column, column, columns)
        g_ptr_array_add(names, part == 0 && column_index < visible
                                   ? (char *)column->name
                                   : arena_printf(arena, "_weir_%u", column_index));
    return names;
}

Part *target_add_part(Target *target, int number, Input *input, GPtrArray *columns, guint visible)
{
    Arena *arena = target->job->arena;
    Store *store = input->store = ARENA_NEW(arena, Store);
    *store = (Store){.table = target->table,
                     .names = file_column_names(arena, number, columns, visible),
                     .hidden = columns->len - visible,
                     .before = files_of_part(arena, target->found, number),
                     .inserted = arena_list(arena),
                     .deleted = arena_list(arena)};
    store_set_files(input, store->before);
    input->inserted_rows = input->deleted_rows = 0;
    Part *part = ARENA_NEW(arena, Part);
    *part = (Part){target, number, input, columns, visible};
    g_ptr_array_add(target->parts, part);
    return part;
}

void target_add_stages(Target *target, const Plan *plan)
{
    FOR_EACH (Stage, stage, plan->stages)
        target_add_part(target, stage->part, &stage->output, stage->query->columns, stage->visible);
}

Part *target_part(const Target *target, int number)
{
    FOR_EACH (Part, part, target->parts)
        if (part->number == number)
            return part;
    return NULL;
}

static GPtrArray *write_files(const Part *part, const ParquetLayout *layout, Rel *rows, GError **error)
{
    Job *job = part->target->job;
    GPtrArray *files = parquet_write(job, layout, rows, error);
    FOR_EACH (DataFile, file, files) {
        file->part = part->number;
        file->types = stored_form_digest(job->arena, part->columns, part->visible);
    }
    return file_check_seal(layout->table, files, error) ? files : NULL;
}

static GPtrArray *write_data(const Part *part, Rel *rows, GError **error)
{
    const Store *store = store_of(part->input);
    ParquetLayout layout = {store->table, store->names, part->number ? store->names->len : part->visible,
                            .is_private = part->number != 0,
                            .loses_rows = part->number == 0 && !part->target->append_only};
    return write_files(part, &layout, rows, error);
}

/* Lists of files are never changed in place: `before` and earlier scans may share them. */
static void replace_files(Part *part, GPtrArray *gone, const GPtrArray *added)
{
    Arena *arena = part->target->job->arena;
    GPtrArray *kept = arena_list(arena);
    FOR_EACH (DataFile, file, store_of(part->input)->now)
        if (!gone || !g_ptr_array_find(gone, file, NULL))
            g_ptr_array_add(kept, file);
    store_set_files(part->input, arena_concat(arena, kept, added));
}

static GPtrArray *files_with_vectors(const Part *part)
{
    GPtrArray *marked = arena_list(part->target->job->arena);
    FOR_EACH (DataFile, file, store_of(part->input)->now)
        if (file->vector.deleted_rows)
            g_ptr_array_add(marked, file);
    return marked;
}

static bool is_due_for_rewrite(const Part *part)
{
    return part->input->rows <= SMALL_PART_ROWS && part->target->vectors != VECTORS_ALWAYS &&
           files_with_vectors(part)->len;
}

static bool has_readers(const Part *part)
{
    return part->number || part->target->records_changes;
}

/* Where nobody asks which rows are new, one file does for them and for the rewrite that is due. */
static bool rewrite_with(Part *part, Rel *rows, GError **error)
{
    Tree *tree = part->target->job->tree;
    Store *store = store_of(part->input);
    int64_t old_rows = part->input->rows;
    Rel *added = rel_select(tree, rows, list_slice(tree, rows->columns, 0, part->columns->len));
    Rel *all = rel_union_all(tree, part_scan_as(part, part->columns, part->visible), added);
    GPtrArray *files =
        file_check_copied(part->target->table, store->now, error) ? write_data(part, all, error) : NULL;
    if (!files)
        return false;
    store_set_files(part->input, files);
    g_ptr_array_extend(store->inserted, files, NULL, NULL);
    part->input->inserted_rows += part->input->rows - old_rows;
    return true;
}

bool part_insert(Part *part, Rel *rows, GError **error)
{
    if (part->input->deleted_rows && !has_readers(part) && is_due_for_rewrite(part))
        return rewrite_with(part, rows, error);
    GPtrArray *files = write_data(part, rows, error);
    if (!files)
        return false;
    replace_files(part, NULL, files);
    g_ptr_array_extend(store_of(part->input)->inserted, files, NULL, NULL);
    part->input->inserted_rows += files_live_rows(files);
    return true;
}

/* A copy of `file` that will be committed with the job's own deletion vector. */
static DataFile *with_own_vector(Job *job, const Table *table, const DataFile *file, GError **error)
{
    const roaring_bitmap_t *deleted = live_rows_deleted(job, table, file, error);
    if (!deleted)
        return NULL;
    DataFile *copy = ARENA_NEW(job->arena, DataFile);
    *copy = *file;
    copy->id = 0;
    g_hash_table_insert(
        job->deleted, copy,
        arena_own(job->arena, roaring_bitmap_copy(deleted), (GDestroyNotify)roaring_bitmap_free));
    return copy;
}

static bool mark_deleted(Part *part, Rel *places, GError **error)
{
    Job *job = part->target->job;
    const GPtrArray *before = store_of(part->input)->now;
    GPtrArray *after = arena_concat(job->arena, before, NULL);
    g_autoptr(DuckRows) rows = run_rows(job, places, error);
    if (!rows)
        return false;
    while (duck_rows_next(rows)) {
        int64_t position = duck_rows_int(rows, 0);
        if (after->pdata[position] == before->pdata[position] &&
            !(after->pdata[position] =
                  with_own_vector(job, part->target->table, before->pdata[position], error)))
            return false;
        DataFile *file = after->pdata[position];
        file->vector.deleted_rows += roaring_bitmap_add_checked(g_hash_table_lookup(job->deleted, file),
                                                                (uint32_t)duck_rows_int(rows, 1));
    }
    GPtrArray *left = arena_list(job->arena);
    FOR_EACH (DataFile, file, after)
        if (file_live_rows(file))
            g_ptr_array_add(left, file);
    store_set_files(part->input, left);
    return true;
}

bool part_delete(Part *part, Rel *placed, GError **error)
{
    Job *job = part->target->job;
    Store *store = store_of(part->input);
    if (input_of(placed)->rows == 0)
        return true;
    if (has_readers(part)) {
        ParquetLayout layout = {store->table, list_slice(job->tree, store->names, 0, part->visible), 0, true};
        GPtrArray *files = write_files(part, &layout, placed, error);
        if (!files)
            return false;
        g_ptr_array_extend(store->deleted, files, NULL, NULL);
    }
    return part_delete_unrecorded(part, placed, error);
}

bool part_delete_unrecorded(Part *part, Rel *placed, GError **error)
{
    Tree *tree = part->target->job->tree;
    int64_t rows_before = part->input->rows;
    GPtrArray *place = list_slice(tree, placed->columns, part->columns->len, placed->columns->len);
    if (!mark_deleted(part, rel_select(tree, placed, place), error))
        return false;
    part->input->deleted_rows += rows_before - part->input->rows;
    return true;
}

static bool rewrite_as(Part *part, GPtrArray *files, Rel *rows, GError **error)
{
    const GPtrArray *rewritten =
        file_check_copied(part->target->table, files, error) ? write_data(part, rows, error) : NULL;
    if (!rewritten)
        return false;
    if (files_live_rows(rewritten) != files_live_rows(files))
        return fail(error, WEIR_ERROR_DAMAGED, "the files of %s hold other rows than state.db says",
                    part->target->table->name);
    replace_files(part, files, rewritten);
    return true;
}

Rel *part_scan_as(const Part *part, GPtrArray *columns, guint visible)
{
    Job *job = part->target->job;
    Store *store = ARENA_NEW(job->arena, Store);
    *store = *store_of(part->input);
    store->names = file_column_names(job->arena, part->number, columns, visible);
    store->hidden = columns->len - visible;
    Input *input = ARENA_NEW(job->arena, Input);
    *input = (Input){.rows = part->input->rows, .store = store};
    return rel_scan(job->tree, columns, input, SCAN_NOW);
}

bool part_rewrite(Part *part, GPtrArray *files, GError **error)
{
    Rel *rows = part_scan_as(part, part->columns, part->visible);
    store_set_files(input_of(rows), files);
    return rewrite_as(part, files, rows, error);
}

bool part_convert(Part *part, Rel *rows, GError **error)
{
    Store *store = store_of(part->input);
    if (!rewrite_as(part, store->now, rows, error))
        return false;
    store->before = store->now;
    return true;
}

bool part_settle(Part *part, GError **error)
{
    Job *job = part->target->job;
    if (is_due_for_rewrite(part))
        return part_rewrite(part, store_of(part->input)->now, error);
    if (part->number || part->target->vectors != VECTORS_NEVER)
        return true;
    const GPtrArray *marked = files_with_vectors(part);
    FOR_EACH (DataFile, file, marked)
        if (!part_rewrite(part, arena_list_of(job->arena, file, NULL), error))
            return false;
    return true;
}

static void compare_files(const Target *target, TableChange *change)
{
    Arena *arena = target->job->arena;
    change->added = arena_list(arena);
    change->removed = arena_list(arena);
    FOR_EACH (Part, part, target->parts) {
        g_autoptr(GHashTable) kept = g_hash_table_new(NULL, NULL);
        FOR_EACH (DataFile, file, store_of(part->input)->now)
            if (file->id)
                g_hash_table_add(kept, file);
            else
                g_ptr_array_add(change->added, file);
        FOR_EACH (DataFile, file, target->found)
            if (file->part == part->number && !g_hash_table_contains(kept, file))
                g_ptr_array_add(change->removed, file);
    }
}

static bool write_vectors(const Target *target, const GPtrArray *added, GError **error)
{
    Job *job = target->job;
    const char *name = deletion_vector_path(job->arena, json_string(job->request, "attempt"));
    g_autoptr(GByteArray) contents = g_byte_array_new();
    FOR_EACH (DataFile, file, added)
        if (file->vector.deleted_rows)
            file->vector = deletion_vector_append(contents, name, g_hash_table_lookup(job->deleted, file));
    if (contents->len == 0)
        return true;
    char *path = arena_printf(job->arena, "%s/%s", target->table->folder, name);
    g_ptr_array_add(job->written, path);
    return g_file_set_contents_full(path, (char *)contents->data, contents->len, G_FILE_SET_CONTENTS_NONE,
                                    0666, error);
}

/* Syncs the written files that the commit names and their folders, and takes them off the job's list. */
static bool hand_over_files(const Target *target, const TableChange *change, GError **error)
{
    Job *job = target->job;
    g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
    const GPtrArray *files =
        arena_concat(job->arena, change->added, arena_concat(job->arena, change->inserted, change->deleted));
    FOR_EACH (DataFile, file, files) {
        g_hash_table_add(named, (char *)file->path);
        if (file->vector.path)
            g_hash_table_add(named, (char *)file->vector.path);
    }
    g_autoptr(GHashTable) folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GPtrArray *unused = arena_list(job->arena);
    const char *prefix = arena_printf(job->arena, "%s/", target->table->folder);
    FOR_EACH (char, path, job->written) {
        if (!g_str_has_prefix(path, prefix) || !g_hash_table_contains(named, path + strlen(prefix))) {
            g_ptr_array_add(unused, path);
            continue;
        }
        if (!fs_sync(path, error))
            return false;
        g_hash_table_add(folders, g_path_get_dirname(path));
    }
    g_autofree void **folder = g_hash_table_get_keys_as_array(folders, NULL);
    for (guint i = 0; folder[i]; i++)
        if (!fs_sync(folder[i], error))
            return false;
    job->written = unused;
    return true;
}

static void describe_contents(const Target *target, const Part *part, TableChange *change)
{
    const Input *input = part ? part->input : &(Input){0};
    if (change->kind != COMMIT_REPLACE) {
        change->kind = input->deleted_rows    ? COMMIT_CHANGE
                       : input->inserted_rows ? COMMIT_APPEND
                                              : COMMIT_REORGANISE;
        change->has_changes = change->kind != COMMIT_CHANGE || target->records_changes;
    }
    if (change->has_changes && part) {
        change->inserted = store_of(input)->inserted;
        change->deleted = store_of(input)->deleted;
    }
}

static void add_vector_feature(const Part *part, cJSON *metadata)
{
    const GPtrArray *files = part ? store_of(part->input)->now : NULL;
    FOR_EACH (DataFile, file, files)
        if (file->vector.deleted_rows && !json_get(metadata, "deletion_vectors"))
            cJSON_AddTrueToObject(metadata, "deletion_vectors");
}

cJSON *target_describe(Target *target, TableChange change, cJSON *metadata, GError **error)
{
    const Part *published = target_part(target, 0);
    change.table = target->table;
    compare_files(target, &change);
    describe_contents(target, published, &change);
    add_vector_feature(published, metadata);
    if (metadata && (change.kind != COMMIT_REPLACE || change.swaps) &&
        !cJSON_Compare(metadata, target->table->metadata, true))
        change.metadata = metadata;
    if (!write_vectors(target, change.added, error) || !hand_over_files(target, &change, error))
        return NULL;
    return commit_describe(&change);
}

bool target_commit(Target *target, TableChange change, cJSON *metadata, GError **error)
{
    cJSON *commit = target_describe(target, change, metadata, error);
    return commit && cJSON_AddItemToObject(target->job->reply, "commit", commit);
}
