#include "engine/functions/nested.h"

#include <xxhash.h>
#include <zlib.h>

enum { SPARK_SEED = 42 };

typedef uint64_t (*Hasher)(Text bytes, uint64_t seed);

static uint32_t murmur_mix(uint32_t hash, uint32_t word)
{
    word *= 0xCC9E2D51;
    hash ^= (word << 15 | word >> 17) * 0x1B873593;
    return (hash << 13 | hash >> 19) * 5 + 0xE6546B64;
}

/* Not the Murmur3 of any library: Spark takes each of the last bytes for a word. */
static uint64_t murmur(Text bytes, uint64_t seed)
{
    uint32_t hash = (uint32_t)seed, length = (uint32_t)text_length(bytes);
    for (uint32_t word = 0; text_length(bytes) >= sizeof word; bytes.at += sizeof word) {
        memcpy(&word, bytes.at, sizeof word);
        hash = murmur_mix(hash, word);
    }
    for (; bytes.at < bytes.end; bytes.at++)
        hash = murmur_mix(hash, (uint32_t)(signed char)*bytes.at);
    hash ^= length;
    hash = (hash ^ hash >> 16) * 0x85EBCA6B;
    hash = (hash ^ hash >> 13) * 0xC2B2AE35;
    return hash ^ hash >> 16;
}

static uint64_t xxhash(Text bytes, uint64_t seed)
{
    return XXH64(bytes.at, text_length(bytes), seed);
}

/* Each value's hash is the seed of the next. A NULL leaves it as it is. */
static uint64_t hash_value(Hasher hasher, const Nested *nested, idx_t row, uint64_t seed)
{
    LeafBuffer buffer;
    if (value_is_null(&nested->values, row))
        return seed;
    if (!nested->child_count)
        return hasher(nested_leaf_bytes(nested, row, &buffer), seed);
    if (nested->type == DUCKDB_TYPE_STRUCT) {
        for (idx_t i = 0; i < nested->child_count; i++)
            seed = hash_value(hasher, &nested->children[i], row, seed);
        return seed;
    }
    duckdb_list_entry list = ((duckdb_list_entry *)nested->values.data)[row];
    for (idx_t i = 0; i < list.length; i++)
        seed = hash_value(hasher, nested->children, list.offset + i, seed);
    return seed;
}

static uint64_t hash_arguments(Call *call, Hasher hasher)
{
    uint64_t hash = SPARK_SEED;
    for (int i = 0; i < call->count; i++)
        hash = hash_value(hasher, call_nested(call, i), call->row, hash);
    return hash;
}

static void murmur_of_all(Call *call)
{
    RESULT(call, uint32_t) = (uint32_t)hash_arguments(call, murmur);
}

static void xxhash_of_all(Call *call)
{
    RESULT(call, uint64_t) = hash_arguments(call, xxhash);
}

static void checksum(Call *call)
{
    Text bytes = call_text(call, 0);
    RESULT(call, int64_t) = (int64_t)crc32_z(0, (const Bytef *)bytes.at, text_length(bytes));
}

static void sha2(Call *call)
{
    Text bytes = call_text(call, 0);
    GChecksumType type = ARGUMENT(call, 1, int32_t) == 384 ? G_CHECKSUM_SHA384 : G_CHECKSUM_SHA512;
    g_autofree char *digest = g_compute_checksum_for_data(type, (const guchar *)bytes.at, text_length(bytes));
    return_text(call, text_of(digest));
}

const Scalar hash_scalars[] = {
    {"weir_murmur", "*a>i", murmur_of_all, .sees_nulls = true},
    {"weir_xxhash", "*a>l", xxhash_of_all, .sees_nulls = true},
    {"weir_crc32", "y>l", checksum},
    {"weir_sha2", "yi>s", sha2},
    {NULL},
};
