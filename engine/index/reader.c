#include "engine/index/reader.h"

#include <sys/mman.h>
#include <unistd.h>

/* How many keys ahead memory is asked for: nearly each of these reads misses the CPU's caches. */
enum { AHEAD = 8 };

struct Index {
    IndexHeader header;
    uint8_t *bytes;
};

static void unmap(void *data)
{
    const Index *index = data;
    munmap(index->bytes, index->header.bytes);
}

Index *index_map(Arena *arena, const char *path, const char *data_path)
{
    IndexOrigin origin;
    Index *index = ARENA_NEW(arena, Index);
    int fd = index_origin(data_path, &origin) ? index_open(path, &origin, &index->header) : -1;
    if (fd < 0)
        return NULL;
    index->bytes = mmap(NULL, index->header.bytes, PROT_READ, MAP_SHARED, fd, 0);
    close(fd);
    return index->bytes == MAP_FAILED ? NULL : arena_own(arena, index, unmap);
}

void index_release(const Index *index)
{
    enum { TRIFLE_BYTES = 1 << 20 };
    if (index->header.bytes > TRIFLE_BYTES)
        madvise(index->bytes, index->header.bytes, MADV_DONTNEED);
}

void index_find(const Index *index, const GArray *hashes, roaring_bitmap_t *rows)
{
    const IndexHeader header = index->header;
    const uint32_t *starts = (const void *)(index->bytes + header.buckets_at);
    const uint32_t *entries = (const void *)(index->bytes + header.entries_at);
    const uint32_t *wanted = (const void *)hashes->data;
    uint32_t row_mask = (UINT32_C(1) << header.row_bits) - 1;
    for (guint i = 0; i < hashes->len; i++) {
        if (i + 2 * AHEAD < hashes->len) {
            __builtin_prefetch(&starts[index_bucket(wanted[i + 2 * AHEAD], header.bucket_bits)]);
            __builtin_prefetch(&entries[starts[index_bucket(wanted[i + AHEAD], header.bucket_bits)]]);
        }
        uint32_t bucket = index_bucket(wanted[i], header.bucket_bits), tag = wanted[i] << header.row_bits;
        for (uint32_t entry = starts[bucket]; entry < starts[bucket + 1]; entry++)
            if ((entries[entry] & ~row_mask) == tag)
                roaring_bitmap_add(rows, entries[entry] & row_mask);
    }
}

static inline uint64_t word_of(const Index *index, uint32_t row, guint word)
{
    const BlockField *fields = (const void *)(index->bytes + index->header.fields_at);
    const BlockField *field = &fields[(size_t)(row / INDEX_BLOCK_ROWS) * index->header.words + word];
    if (!field->width)
        return field->least;
    /* The fields follow the last block, so eight bytes can always be read. */
    uint64_t distance;
    memcpy(&distance, index->bytes + field->at + (size_t)(row % INDEX_BLOCK_ROWS) * field->stride,
           sizeof distance);
    return field->least + (GUINT64_FROM_LE(distance) & UINT64_MAX >> (64 - 8 * field->width));
}

static inline void set_number(void *values, int bytes, idx_t index, uint64_t number)
{
    if (bytes == 1)
        ((uint8_t *)values)[index] = (uint8_t)number;
    else if (bytes == 2)
        ((uint16_t *)values)[index] = (uint16_t)number;
    else if (bytes == 4)
        ((uint32_t *)values)[index] = (uint32_t)number;
    else
        ((uint64_t *)values)[index] = number;
}

/* A long text is not copied: the mapping outlives the statement. */
static void set_text(const Index *index, uint64_t at, duckdb_string_t *text)
{
    uint32_t length;
    memcpy(&length, index->bytes + at, sizeof length);
    char *bytes = (char *)index->bytes + at + sizeof length;
    *text = (duckdb_string_t){.value.inlined.length = length};
    if (length <= sizeof text->value.inlined.inlined) {
        memcpy(text->value.inlined.inlined, bytes, length);
        return;
    }
    memcpy(text->value.pointer.prefix, bytes, sizeof text->value.pointer.prefix);
    text->value.pointer.ptr = bytes;
}

void index_fetch(const Index *index, const Type *type, guint word, const uint32_t *rows, idx_t count,
                 duckdb_vector vector, idx_t place)
{
    void *values = duckdb_vector_get_data(vector);
    int bytes = index_value_bytes(type), words = index_value_words(type);
    bool is_text = index_is_text(type);
    for (idx_t i = 0; i < count; i++, place++) {
        if (word_of(index, rows[i], word)) {
            duckdb_vector_ensure_validity_writable(vector);
            duckdb_validity_set_row_invalid(duckdb_vector_get_validity(vector), place);
        } else if (is_text) {
            set_text(index, word_of(index, rows[i], word + 1), (duckdb_string_t *)values + place);
        } else {
            for (int part = 0; part < words; part++)
                set_number(values, bytes, place * words + part, word_of(index, rows[i], word + 1 + part));
        }
    }
}
