#include "engine/index/sieve.h"

#include "engine/functions/scalar.h"
#include "engine/index/key_hash.h"
#include "plan/shape.h"
#include "sql/analyse.h"

/* Lets one row in so many through. */
enum { BITS_PER_KEY = 64 };

typedef struct {
    int shift; /* from a hash to its bit */
    uint64_t *bits;
} Sieve;

static void sift(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output)
{
    const Session *session = duckdb_scalar_function_get_extra_info(info);
    idx_t count = duckdb_data_chunk_get_size(input);
    if (!count)
        return;
    const int64_t *number = duckdb_vector_get_data(duckdb_data_chunk_get_vector(input, 0));
    const Sieve sieve = *(const Sieve *)session->job->sieves->pdata[*number];
    g_autofree uint32_t *hashes = g_new(uint32_t, count);
    key_hash_rows(input, 1, hashes);
    bool *passes = duckdb_vector_get_data(output);
    for (idx_t row = 0; row < count; row++) {
        uint32_t bit = hashes[row] >> sieve.shift;
        passes[row] = sieve.bits[bit / 64] >> bit % 64 & 1;
    }
}

bool sieve_register(Session *session, GError **error)
{
    static const Scalar scalar = {"weir_sieve", "l*l>b", .compute_all = sift, .sees_nulls = true};
    return scalar_register(duck_connection(session->duck), &scalar, session, error);
}

Rel *sieve_apply(Job *job, Rel *rows, const GPtrArray *values, const GArray *hashes)
{
    int width = (int)g_bit_storage((gulong)MAX(hashes->len, 1) * BITS_PER_KEY);
    Sieve *sieve = ARENA_NEW(job->arena, Sieve);
    *sieve = (Sieve){32 - width, arena_alloc(job->arena, ((size_t)1 << width) / 8)};
    for (guint i = 0; i < hashes->len; i++) {
        uint32_t bit = g_array_index(hashes, uint32_t, i) >> sieve->shift;
        sieve->bits[bit / 64] |= UINT64_C(1) << bit % 64;
    }
    Tree *tree = job->tree;
    Expr *passes =
        expr_copy(tree, expr_template(tree, "weir_sieve(?1, ?1)", expr_bigint(tree, job->sieves->len), NULL));
    passes->args = arena_concat(tree->arena, list_slice(tree, passes->args, 0, 1), values);
    g_ptr_array_add(job->sieves, sieve);
    return rel_filter(tree, rows, passes);
}
