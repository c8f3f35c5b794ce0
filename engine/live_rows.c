#include "engine/live_rows.h"

#include "engine/functions/scalar.h"

/* A mask has, for each file of a scan, one bit a row that is set if the row is deleted; or NULL. */
typedef uint64_t *Mask;

static void is_live(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output)
{
    const Session *session = duckdb_scalar_function_get_extra_info(info);
    const int64_t *mask_number = duckdb_vector_get_data(duckdb_data_chunk_get_vector(input, 0));
    const uint64_t *files = duckdb_vector_get_data(duckdb_data_chunk_get_vector(input, 1));
    const int64_t *rows = duckdb_vector_get_data(duckdb_data_chunk_get_vector(input, 2));
    bool *live = duckdb_vector_get_data(output);
    idx_t count = duckdb_data_chunk_get_size(input);
    const Mask *mask = count ? session->job->masks->pdata[mask_number[0]] : NULL;
    for (idx_t i = 0; i < count; i++) {
        const uint64_t *bits = mask[files[i]];
        uint64_t row = rows[i];
        live[i] = !bits || !(bits[row / 64] >> row % 64 & 1);
    }
}

bool live_rows_register(Session *session, GError **error)
{
    static const Scalar scalar = {"weir_live", "lul>b", .compute_all = is_live, .sees_nulls = true,
                                  .is_volatile = true};
    return scalar_register(duck_connection(session->duck), &scalar, session, error);
}

const roaring_bitmap_t *live_rows_deleted(Job *job, const Table *table, const DataFile *file, GError **error)
{
    roaring_bitmap_t *deleted = g_hash_table_lookup(job->deleted, file);
    if (!deleted && (deleted = deletion_vector_read(job->arena, table, file, error)))
        g_hash_table_insert(job->deleted, (DataFile *)file, deleted);
    return deleted;
}

static bool set_bit(uint32_t row, void *bits)
{
    ((uint64_t *)bits)[row / 64] |= UINT64_C(1) << row % 64;
    return true;
}

bool live_rows_print(Job *job, const Table *table, const GPtrArray *files, GString *out, GError **error)
{
    Mask *mask = NULL;
    FOR_EACH (DataFile, file, files) {
        if (!file->vector.deleted_rows)
            continue;
        const roaring_bitmap_t *deleted = live_rows_deleted(job, table, file, error);
        if (!deleted)
            return false;
        if (!mask)
            mask = arena_alloc(job->arena, files->len * sizeof(Mask));
        mask[file_index] = arena_alloc(job->arena, (file->rows / 64 + 1) * sizeof(uint64_t));
        roaring_iterate(deleted, set_bit, mask[file_index]);
    }
    if (mask) {
        g_string_append_printf(out, " AND weir_live(%u, file_index, file_row_number)", job->masks->len);
        g_ptr_array_add(job->masks, mask);
    }
    return true;
}
