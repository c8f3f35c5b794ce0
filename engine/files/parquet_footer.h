#pragma once
#include "engine/files/bytes.h"

/* The start of a Parquet file's footer, up to the end of its schema: files with equal bytes there have the
 * same columns. `size` is the file's. NULL if the footer is of any other make, which is for DuckDB to judge.
 */
GBytes *parquet_footer_schema(const Bytes *bytes, int64_t size);
