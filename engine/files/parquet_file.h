#pragma once
#include <duckdb.h>

#include "engine/files/records.h"

/* A user's Parquet file. The worker's DuckDB may open only tables, so a second one reads it, through a
 * descriptor that Weir opened. It lives in its arena. Use from one thread. Failures do not name the file. */
typedef struct ParquetFile ParquetFile;

ParquetFile *parquet_file_open(Arena *arena, const SourceFile *file, GError **error);
const Type *parquet_file_type(const ParquetFile *parquet);
/* Fails if it is no longer as listed. */
bool parquet_file_check(const ParquetFile *parquet, GError **error);

/* Whether each number in a column is the same after a cast to `type`. It reads the column, and comes before
 * parquet_file_next. */
bool parquet_file_survives_cast(ParquetFile *parquet, guint column, const Type *type);

/* Adds a column to those that are read, as `type`, which holds all its values. */
void parquet_file_select(ParquetFile *parquet, guint column, const Type *type);
/* The chunk is valid until the next, and NULL after the last. */
bool parquet_file_next(ParquetFile *parquet, duckdb_data_chunk *chunk, GError **error);
