#pragma once
#include "sql/type.h"

#include <sys/stat.h>

/* An index is a copy of some columns of one data file, from which single rows can be fetched by the hash of
 * their keys. It is made in the background, is never synced, and may be deleted at any time.
 *
 *     IndexHeader | texts and blocks of rows | BlockField for each word of each block | buckets | entries
 *
 * A row is a list of 64-bit words: for each column, whether it is NULL and then its value. A text's value is
 * the offset of its length, which its bytes follow. A block keeps each word as its distance from the least of
 * its kind, in as few bytes as that takes. An entry is a row's number below some bits of its hash; `buckets`
 * says where the entries for each value of the hash's top bits begin. */

#define INDEX_FOLDER "_weir_index"

enum {
    INDEX_FORMAT = 1,
    INDEX_BLOCK_ROWS = 1024,
    /* Beyond this too few bits of an entry are left for the hash, and making one takes too much memory. */
    INDEX_MOST_ROWS = 1 << 23,
};

/* What an index is true of. The page cache keeps it whole for as long as the machine stays up, and no longer.
 */
typedef struct {
    char boot_id[40];
    int64_t bytes, modified_ns; /* of the data file */
} IndexOrigin;

typedef struct {
    IndexOrigin origin;
    uint64_t bytes;
    uint64_t fields_at, buckets_at, entries_at;
    uint32_t rows, words, row_bits, bucket_bits;
} IndexHeader;

typedef struct {
    uint64_t at; /* of the word in the block's first row */
    int64_t least;
    uint32_t stride, width;
} BlockField;

/* False if the data file cannot be looked at. */
bool index_origin(const char *data_path, IndexOrigin *origin);
/* Opens the index if it is whole and is true of `origin`, or returns -1. */
int index_open(const char *path, const IndexOrigin *origin, IndexHeader *header);
/* Gives the finished file the time by which index_open knows that nobody has written to it since. */
bool index_seal(int fd, const IndexOrigin *origin);

/* How many bytes a value has in DuckDB's vectors; 0 if an index cannot hold the type. */
int index_value_bytes(const Type *type);
bool index_is_text(const Type *type);
int index_value_words(const Type *type);

static inline uint32_t index_bucket(uint32_t hash, uint32_t bucket_bits)
{
    return (uint32_t)((uint64_t)hash >> (32 - bucket_bits));
}
