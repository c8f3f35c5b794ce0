#include "engine/index/writer.h"

#include "engine/index/key_hash.h"

enum {
    REMEMBERED_TEXTS = 4096,
    /* A bucket has from 2 to 4 entries on average. */
    BUCKET_SHIFT = 2,
};

typedef struct {
    duckdb_string_t text;
    int64_t at; /* 0: none yet */
} WrittenText;

struct IndexWriter {
    FILE *out;
    uint64_t written;
    const Type *types;
    guint count;
    IndexHeader header;
    uint32_t rows_added;
    uint32_t *hashes;
    int64_t (*block)[INDEX_BLOCK_ROWS]; /* by word */
    uint8_t *packed;
    GArray *fields;
    /* Short texts tend to repeat, and are then written once. */
    WrittenText texts[REMEMBERED_TEXTS];
};

/* Returns where they are. A failure shows in ferror. */
static uint64_t put(IndexWriter *writer, const void *bytes, size_t size)
{
    (void)fwrite_unlocked(bytes, 1, size, writer->out);
    writer->written += size;
    return writer->written - size;
}

IndexWriter *index_writer_new(FILE *out, const Type *types, guint count, uint32_t rows)
{
    IndexWriter *writer = g_new0(IndexWriter, 1);
    writer->out = out;
    writer->types = types;
    writer->count = count;
    put(writer, &writer->header, sizeof writer->header);
    IndexHeader *header = &writer->header;
    header->rows = rows;
    header->row_bits = g_bit_storage(rows);
    header->bucket_bits = MAX(header->row_bits, BUCKET_SHIFT) - BUCKET_SHIFT;
    for (guint i = 0; i < count; i++)
        header->words += 1 + index_value_words(&types[i]);
    writer->hashes = g_new(uint32_t, rows);
    writer->block = g_malloc0_n(header->words, sizeof *writer->block);
    writer->packed = g_malloc0_n(header->words + 1, sizeof *writer->block);
    writer->fields = g_array_new(false, false, sizeof(BlockField));
    return writer;
}

void index_writer_free(IndexWriter *writer)
{
    g_free(writer->hashes);
    g_free(writer->block);
    g_free(writer->packed);
    g_array_unref(writer->fields);
    g_free(writer);
}

static int64_t put_text(IndexWriter *writer, duckdb_string_t *text)
{
    WrittenText *known = NULL;
    if (duckdb_string_is_inlined(*text)) {
        uint64_t halves[2];
        memcpy(halves, text, sizeof halves);
        known =
            &writer->texts[((halves[0] + halves[1]) * UINT64_C(0x9E3779B97F4A7C15) >> 32) % REMEMBERED_TEXTS];
        if (known->at && memcmp(&known->text.value.inlined, halves, sizeof halves) == 0)
            return known->at;
    }
    uint32_t length = duckdb_string_t_length(*text);
    int64_t at = (int64_t)put(writer, &length, sizeof length);
    put(writer, duckdb_string_t_data(text), length);
    if (known)
        *known = (WrittenText){*text, at};
    return at;
}

static inline int64_t number_at(const void *values, int bytes, idx_t index)
{
    return bytes == 1   ? ((const int8_t *)values)[index]
           : bytes == 2 ? ((const int16_t *)values)[index]
           : bytes == 4 ? ((const int32_t *)values)[index]
                        : ((const int64_t *)values)[index];
}

/* Puts `count` values from `first` on into the block, whose next word is `word`. */
static void take_column(IndexWriter *writer, const Type *type, duckdb_vector vector, guint word, idx_t first,
                        idx_t count)
{
    void *values = duckdb_vector_get_data(vector);
    const uint64_t *validity = duck_nulls(vector, first + count);
    int bytes = index_value_bytes(type), words = index_value_words(type);
    bool is_text = index_is_text(type);
    idx_t start = writer->rows_added % INDEX_BLOCK_ROWS;
    int64_t *nulls = writer->block[word];
    for (idx_t row = first, place = start; row < first + count; row++, place++)
        nulls[place] = validity && !(validity[row / 64] >> row % 64 & 1);
    for (int part = 0; part < words; part++) {
        int64_t *taken = writer->block[word + 1 + part];
        for (idx_t row = first, place = start; row < first + count; row++, place++)
            /* A neighbour's value keeps the block's span narrow. */
            taken[place] = nulls[place] ? taken[place ? place - 1 : INDEX_BLOCK_ROWS - 1]
                           : is_text    ? put_text(writer, (duckdb_string_t *)values + row)
                                        : number_at(values, bytes, row * words + part);
    }
}

static BlockField measure_word(const int64_t *values, uint32_t rows)
{
    int64_t least = INT64_MAX, greatest = INT64_MIN;
    for (uint32_t row = 0; row < rows; row++) {
        least = MIN(least, values[row]);
        greatest = MAX(greatest, values[row]);
    }
    uint64_t span = (uint64_t)greatest - (uint64_t)least;
    return (BlockField){.least = least, .width = span ? (g_bit_storage(span) + 7) / 8 : 0};
}

static void put_block(IndexWriter *writer, uint32_t rows)
{
    guint words = writer->header.words, first = writer->fields->len;
    uint32_t stride = 0;
    for (guint word = 0; word < words; word++) {
        BlockField field = measure_word(writer->block[word], rows);
        field.at = writer->written + stride;
        stride += field.width;
        g_array_append_val(writer->fields, field);
    }
    for (guint word = 0; word < words; word++) {
        BlockField *field = &g_array_index(writer->fields, BlockField, first + word);
        field->stride = stride;
        uint8_t *place = writer->packed + (field->at - writer->written);
        for (uint32_t row = 0; field->width && row < rows; row++, place += stride) {
            uint64_t distance = (uint64_t)writer->block[word][row] - (uint64_t)field->least;
            for (uint32_t byte = 0; byte < field->width; byte++)
                place[byte] = (uint8_t)(distance >> 8 * byte);
        }
    }
    put(writer, writer->packed, (size_t)rows * stride);
}

bool index_writer_add(IndexWriter *writer, duckdb_data_chunk chunk)
{
    idx_t size = duckdb_data_chunk_get_size(chunk);
    if (size > writer->header.rows - writer->rows_added)
        return false;
    key_hash_rows(chunk, writer->count, writer->hashes + writer->rows_added);
    for (idx_t first = 0, count = 0; first < size; first += count) {
        uint32_t filled = writer->rows_added % INDEX_BLOCK_ROWS;
        count = MIN(size - first, INDEX_BLOCK_ROWS - filled);
        for (guint i = 0, word = 0; i < writer->count; word += 1 + index_value_words(&writer->types[i++]))
            take_column(writer, &writer->types[i], duckdb_data_chunk_get_vector(chunk, i), word, first,
                        count);
        writer->rows_added += count;
        if (filled + count == INDEX_BLOCK_ROWS || writer->rows_added == writer->header.rows)
            put_block(writer, filled + count);
    }
    return true;
}

/* A counting sort. */
static void put_entries(IndexWriter *writer)
{
    IndexHeader *header = &writer->header;
    size_t buckets = (size_t)1 << header->bucket_bits;
    g_autofree uint32_t *starts = g_new0(uint32_t, buckets + 1);
    g_autofree uint32_t *entries = g_new(uint32_t, header->rows);
    for (uint32_t row = 0; row < header->rows; row++)
        starts[index_bucket(writer->hashes[row], header->bucket_bits)]++;
    for (size_t bucket = 0; bucket < buckets; bucket++)
        starts[bucket + 1] += starts[bucket];
    for (uint32_t row = header->rows; row-- > 0;) {
        uint32_t hash = writer->hashes[row];
        entries[--starts[index_bucket(hash, header->bucket_bits)]] = hash << header->row_bits | row;
    }
    header->buckets_at = put(writer, starts, (buckets + 1) * sizeof *starts);
    header->entries_at = put(writer, entries, header->rows * sizeof *entries);
}

bool index_writer_finish(IndexWriter *writer, const IndexOrigin *origin)
{
    IndexHeader *header = &writer->header;
    if (writer->rows_added != header->rows)
        return false;
    put(writer, &(uint64_t){0}, -writer->written % sizeof(uint64_t));
    header->fields_at = put(writer, writer->fields->data ?: "", writer->fields->len * sizeof(BlockField));
    put_entries(writer);
    header->bytes = writer->written;
    header->origin = *origin;
    return fseek(writer->out, 0, SEEK_SET) == 0 && fwrite(header, sizeof *header, 1, writer->out) == 1 &&
           fflush(writer->out) == 0 && !ferror(writer->out) && index_seal(fileno(writer->out), origin);
}
