#include "engine/index/key_hash.h"

static inline uint64_t mix(uint64_t hash, int64_t value)
{
    return ((hash << 32 | hash >> 32) + (uint64_t)value) * UINT64_C(0x9E3779B97F4A7C15);
}

void key_hash_rows(duckdb_data_chunk chunk, idx_t first, uint32_t *hashes)
{
    idx_t count = duckdb_data_chunk_get_size(chunk);
    g_autofree uint64_t *wide = g_new0(uint64_t, count);
    for (idx_t column = first; column < duckdb_data_chunk_get_column_count(chunk); column++) {
        duckdb_vector vector = duckdb_data_chunk_get_vector(chunk, column);
        const int64_t *values = duckdb_vector_get_data(vector);
        const uint64_t *validity = duck_nulls(vector, count);
        if (validity)
            for (idx_t row = 0; row < count; row++)
                wide[row] = mix(wide[row], validity[row / 64] >> row % 64 & 1 ? values[row] : 0);
        else
            for (idx_t row = 0; row < count; row++)
                wide[row] = mix(wide[row], values[row]);
    }
    for (idx_t row = 0; row < count; row++)
        hashes[row] = (uint32_t)(wide[row] >> 32);
}
