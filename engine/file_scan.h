#pragma once
#include "engine/duck.h"
#include "engine/listing.h"
#include "engine/rejects.h"

/* Reading users' files by Spark's rules. */

/* Registers what the SELECTs below call. Once for each Duck. */
bool file_scan_register(Duck *duck, GError **error);

/* Appends a SELECT of the columns of file_source_columns, in order and typed as sql/print_duckdb.h says, over
 * `files` (SourceFile; possibly none). A record that cannot be read exactly goes to `rejects`; if that is
 * NULL, or the source's mode says so, it fails the statement that runs it. The SELECT works any number of
 * times while `tree`, `source` and the files' records live. It uses several threads only where DuckDB's
 * preserve_insertion_order is off; even then, rows come roughly in the order of `files`. */
void file_scan_print(Tree *tree, const FileSource *source, const GPtrArray *files, Rejects *rejects,
                     GString *out);

/* How many records the first such SELECT of `source` has read. */
int64_t file_scan_records_read(const FileSource *source);

/* After such a statement failed with WEIR_ERROR_DATA: if reading `source` is the cause, replaces `*error`
 * with one that names the file, the line and the cause, and returns true. It is WEIR_ERROR_PASSING if the
 * file could not be read, or changed meanwhile. */
bool file_scan_explain(Tree *tree, Duck *duck, const FileSource *source, const GPtrArray *files,
                       GError **error);
