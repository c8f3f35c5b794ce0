#pragma once
#include "storage/table.h"

#include <roaring/roaring.h>

/* Delta's deletion vectors. Weir's files have fewer than 2^32 rows, so a vector is one 32-bit bitmap. */

/* The file's deleted rows, possibly none, owned by the arena. WEIR_ERROR_DAMAGED if the vector is not whole.
 */
roaring_bitmap_t *deletion_vector_read(Arena *arena, const Table *table, const DataFile *file,
                                       GError **error);

/* The name of the file that holds an attempt's vectors. */
char *deletion_vector_path(Arena *arena, const char *attempt);
/* Appends a vector to `contents`, which will be the file at `path`, and says where it is. */
VectorPlace deletion_vector_append(GByteArray *contents, const char *path, roaring_bitmap_t *deleted);

/* The Delta log's descriptor. The caller owns it. */
cJSON *deletion_vector_describe(const VectorPlace *place);
