#pragma once
#include "engine/duck.h"
#include "engine/index/format.h"

#include <roaring/roaring.h>

/* One index (engine/index/format.h), mapped until the arena is freed. */
typedef struct Index Index;

/* NULL if there is none that is true of the data file as it is now. */
Index *index_map(Arena *arena, const char *path, const char *data_path);

/* Adds the numbers of the rows that may have one of the uint32_t `hashes`, which are distinct. */
void index_find(const Index *index, const GArray *hashes, roaring_bitmap_t *rows);

/* Writes a column of `count` `rows` into `vector`, from `place` on. `word` is the column's first. */
void index_fetch(const Index *index, const Type *type, guint word, const uint32_t *rows, idx_t count,
                 duckdb_vector vector, idx_t place);

/* Takes the pages that were read out of the worker's resident memory. They stay in the page cache. */
void index_release(const Index *index);
