#pragma once
#include "engine/inference/survey.h"
#include "engine/job.h"

/* What one job knows of the columns of one call of read_files. If the call gives a schema, that is only which
 * key=value folders it has. */
typedef struct SourceSchema SourceSchema;

/* Calls that have the same key see the same columns. */
const char *source_schema_key(Arena *arena, const FileSource *source, bool streams);

/* Starts from `stored`, which source_schema_to_json gave. If that is NULL, or with `afresh`, it starts from a
 * sample of the files. A `thorough` start reads far more of them, whatever is stored. */
typedef struct {
    const cJSON *stored;
    bool streams, afresh, thorough;
} SchemaStart;

SourceSchema *source_schema_new(Arena *arena, const Session *session, const FileSource *source,
                                SchemaStart start, GError **error);

/* Sets the source's `schema`. WAITING_ERROR if no file has shown a column. */
bool source_schema_apply(SourceSchema *schema, Tree *tree, FileSource *source, GError **error);

/* Whether source_schema_study would have to read any of `files`. */
bool source_schema_has_work(const SourceSchema *schema, const FileSource *source, const GPtrArray *files);
/* Takes in a stream's next files, or all of those of another source, before they are read. `source` has been
 * through source_schema_apply; `is_outdated` says whether that would now give it other columns. */
bool source_schema_study(SourceSchema *schema, const FileSource *source, const GPtrArray *files,
                         bool *is_outdated, GError **error);

/* Advice on a new column that stays a STRING because its values can be read in two ways, or NULL. */
const char *source_schema_doubt(const SourceSchema *schema);

/* NULL while it has seen no file. The caller owns it. */
cJSON *source_schema_to_json(const SourceSchema *schema);

/* "file: cause" for a file that is finished and cannot be read, or NULL. */
const char *source_schema_refusal(const SourceSchema *schema);
