#pragma once
#include "sql/type.h"
#include "storage/table.h"

/* A light worker's thread that makes indexes at low priority, on a DuckDB of its own, so that no update waits
 * for one. One that cannot be made is left out: its rows are then read from the data file, which is where any
 * trouble with that file is reported. */
typedef struct Indexer Indexer;

Indexer *indexer_new(void);
/* Gives up the work that is left. Accepts NULL. */
void indexer_free(Indexer *indexer);

/* Copies its arguments. `sql` gives the data file's rows as index_writer_add takes them; `columns` holds
 * Column. */
void indexer_order(Indexer *indexer, const char *path, const char *data_path, const DataFile *file,
                   const char *sql, const GPtrArray *columns);
/* Starts on the orders. Called between jobs, since the thread would slow the job that gave them. */
void indexer_start(Indexer *indexer);
