#pragma once
#include "engine/inference/shape.h"
#include "engine/listing.h"

/* Reading files to learn their shape. Malformed records teach nothing. */

typedef struct {
    Shape *record;
    const char *flaw;    /* "file: cause" for the first record or file that could not be read, or NULL */
    const char *refusal; /* likewise, for the first finished file that a scan would fail on */
} Survey;

typedef struct {
    const FileSource *source;
    bool reads_records; /* or only the names of folders */
    int64_t file_bytes; /* about the most that is read of a file */
    int threads;
} SurveyOrder;

/* Adds what `files` (SourceFile) hold to `survey`, which lives in `arena`. Fails only if trying again may
 * help: what is wrong with a file is for its scan to say. */
bool survey_files(Arena *arena, Survey *survey, const SurveyOrder *order, const GPtrArray *files,
                  GError **error);
