#pragma once
#include "engine/duck.h"

/* Sets `hashes` for each row of `chunk`, from its BIGINT columns from `first` on. NULL counts as 0. */
void key_hash_rows(duckdb_data_chunk chunk, idx_t first, uint32_t *hashes);
