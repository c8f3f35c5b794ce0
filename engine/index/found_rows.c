#include "engine/index/found_rows.h"

#include "engine/files/slot.h"
#include "engine/store.h"
#include "plan/shape.h"

typedef struct {
    const GPtrArray *columns; /* Column, with the two for the place */
    const GPtrArray *files;
    int64_t rows;
} Found;

typedef struct {
    guint file;
    uint64_t row;
} Cursor;

static void bind(duckdb_bind_info info)
{
    const Session *session = duckdb_bind_get_extra_info(info);
    Found *found = session->job->found->pdata[duck_bound_number(info)];
    FOR_EACH (Column, column, found->columns) {
        g_autofree char *name = g_strdup_printf("p%u", column_index);
        duckdb_logical_type type = slot_duckdb_type(column->type);
        duckdb_bind_add_result_column(info, name, type);
        duckdb_destroy_logical_type(&type);
    }
    duckdb_bind_set_cardinality(info, found->rows, true);
    duckdb_bind_set_bind_data(info, found, NULL);
}

static void start(duckdb_init_info info)
{
    duckdb_init_set_init_data(info, g_new0(Cursor, 1), g_free);
}

static void fetch(const Found *found, const FoundInFile *file, const uint32_t *rows, idx_t count,
                  duckdb_data_chunk chunk, idx_t place)
{
    guint held = found->columns->len - 2;
    for (guint i = 0, word = 0; i < held; i++) {
        const Type *type = ((Column *)found->columns->pdata[i])->type;
        index_fetch(file->index, type, word, rows, count, duckdb_data_chunk_get_vector(chunk, i), place);
        word += 1 + index_value_words(type);
    }
    int64_t *positions = duckdb_vector_get_data(duckdb_data_chunk_get_vector(chunk, held));
    int64_t *numbers = duckdb_vector_get_data(duckdb_data_chunk_get_vector(chunk, held + 1));
    for (idx_t i = 0; i < count; i++) {
        positions[place + i] = file->position;
        numbers[place + i] = rows[i];
    }
}

static void fill(duckdb_function_info info, duckdb_data_chunk chunk)
{
    const Found *found = duckdb_function_get_bind_data(info);
    Cursor *cursor = duckdb_function_get_init_data(info);
    idx_t size = 0;
    while (size < duckdb_vector_size() && cursor->file < found->files->len) {
        const FoundInFile *file = found->files->pdata[cursor->file];
        idx_t count = MIN(duckdb_vector_size() - size, file->count - cursor->row);
        fetch(found, file, file->rows + cursor->row, count, chunk, size);
        size += count;
        cursor->row += count;
        if (cursor->row == file->count) {
            index_release(file->index);
            *cursor = (Cursor){cursor->file + 1, 0};
        }
    }
    duckdb_data_chunk_set_size(chunk, size);
}

bool found_rows_register(Session *session, GError **error)
{
    return duck_register_scan(session->duck, &(DuckScan){"weir_found", bind, start, fill, .context = session},
                              error);
}

Rel *found_rows_scan(Job *job, const GPtrArray *columns, const GPtrArray *files, const GPtrArray *place)
{
    Found *found = ARENA_NEW(job->arena, Found);
    *found = (Found){arena_concat(job->arena, columns, place), files};
    FOR_EACH (FoundInFile, file, files)
        found->rows += (int64_t)file->count;
    g_ptr_array_add(job->found, found);
    return store_scan_scratch(job, arena_printf(job->arena, "weir_found(%u)", job->found->len - 1),
                              arena_concat(job->arena, columns, place), found->rows);
}
