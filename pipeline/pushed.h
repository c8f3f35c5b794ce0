#pragma once
#include "pipeline/file_source.h"
#include "sql/parse.h"

/* How rows that are pushed over HTTP enter a table: as further files of a read_files in its query. */

/* The statement of a streaming table that nothing feeds, with a query that reads its pushed rows. */
const Statement *pushed_statement(Tree *tree, const Statement *table, GError **error);

/* Whether a stream's source would read JSON Lines in UTF-8 as such. */
bool pushed_fits(const FileSource *source);
