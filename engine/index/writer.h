#pragma once
#include "engine/duck.h"
#include "engine/index/format.h"

#include <stdio.h>

/* Writes one index (engine/index/format.h) to an empty file. */
typedef struct IndexWriter IndexWriter;

/* `types` are the `count` columns' own, and are borrowed. The data file has `rows` rows. */
IndexWriter *index_writer_new(FILE *out, const Type *types, guint count, uint32_t rows);
void index_writer_free(IndexWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IndexWriter, index_writer_free)

/* The file's next rows: the columns, and then the BIGINTs that stand for the keys. False if they are too
 * many.
 */
bool index_writer_add(IndexWriter *writer, duckdb_data_chunk chunk);
/* False if rows are missing, or if any write has failed. */
bool index_writer_finish(IndexWriter *writer, const IndexOrigin *origin);
