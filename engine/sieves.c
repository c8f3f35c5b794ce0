#include "engine/sieves.h"

#include "engine/functions/scalar.h"
#include "engine/run.h"
#include "plan/shape.h"
#include "plan/sieve.h"

enum {
    BITS_PER_KEY = 64, /* lets one row in so many through */
    MOST_KEYS = 1000000,
    LEAST_STORED_ROWS = 50000,
    LEAST_STORED_PER_KEY = 8,
};

typedef struct {
    int shift; /* from a hash to its bit */
    uint64_t *bits;
} Sieve;

static inline uint64_t mix(uint64_t hash, int64_t value)
{
    return ((hash << 32 | hash >> 32) + (uint64_t)value) * UINT64_C(0x9E3779B97F4A7C15);
}

static bool are_all_valid(const uint64_t *validity, idx_t count)
{
    uint64_t all = UINT64_MAX;
    for (idx_t word = 0; word * 64 < count; word++)
        all &= validity[word];
    return all == UINT64_MAX;
}

static void sift(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output)
{
    const Session *session = duckdb_scalar_function_get_extra_info(info);
    idx_t count = duckdb_data_chunk_get_size(input);
    if (!count)
        return;
    const int64_t *number = duckdb_vector_get_data(duckdb_data_chunk_get_vector(input, 0));
    const Sieve sieve = *(const Sieve *)session->job->sieves->pdata[*number - 1];
    g_autofree uint64_t *hashes = g_new0(uint64_t, count);
    for (idx_t column = 1; column < duckdb_data_chunk_get_column_count(input); column++) {
        duckdb_vector vector = duckdb_data_chunk_get_vector(input, column);
        const int64_t *values = duckdb_vector_get_data(vector);
        const uint64_t *validity = duckdb_vector_get_validity(vector);
        if (validity && !are_all_valid(validity, count))
            for (idx_t row = 0; row < count; row++)
                hashes[row] = mix(hashes[row], validity[row / 64] >> row % 64 & 1 ? values[row] : 0);
        else
            for (idx_t row = 0; row < count; row++)
                hashes[row] = mix(hashes[row], values[row]);
    }
    bool *passes = duckdb_vector_get_data(output);
    for (idx_t row = 0; row < count; row++) {
        uint64_t bit = hashes[row] >> sieve.shift;
        passes[row] = sieve.bits[bit / 64] >> bit % 64 & 1;
    }
}

bool sieves_register(Session *session, GError **error)
{
    static const Scalar scalar = {"weir_sieve", "l*l>b", .compute_all = sift, .sees_nulls = true};
    return scalar_register(duck_connection(session->duck), &scalar, session, error);
}

bool sieves_add(Job *job, Rel *scratch, const GPtrArray *keys, int64_t stored_rows, int *number,
                GError **error)
{
    int64_t count = input_of(scratch)->rows;
    bool pays = !job->spark && count <= MOST_KEYS &&
                stored_rows >= MAX(count * LEAST_STORED_PER_KEY, LEAST_STORED_ROWS);
    const Rel *values = pays ? sieve_values(job->tree, scratch, keys) : NULL;
    if (!values)
        return true;
    g_autoptr(DuckRows) rows = run_rows(job, values, error);
    if (!rows)
        return false;
    int width = (int)g_bit_storage(MAX(count, 1) * BITS_PER_KEY);
    Sieve *sieve = ARENA_NEW(job->arena, Sieve);
    *sieve = (Sieve){64 - width, arena_alloc(job->arena, ((size_t)1 << width) / 8)};
    while (duck_rows_next(rows)) {
        uint64_t hash = 0;
        for (guint column = 0; column < values->columns->len; column++)
            hash = mix(hash, duck_rows_int(rows, (int)column));
        uint64_t bit = hash >> sieve->shift;
        sieve->bits[bit / 64] |= UINT64_C(1) << bit % 64;
    }
    g_ptr_array_add(job->sieves, sieve);
    *number = (int)job->sieves->len;
    return true;
}
