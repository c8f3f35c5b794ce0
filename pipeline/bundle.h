#pragma once
#include "base/crew.h"
#include "pipeline/settings.h"
#include "pipeline/source_files.h"

/* The builder's first four stages, from a pipeline's files to its statements. Each runs on the crew, whose
 * arenas hold the results, and keeps its complaints with their file, so their order never depends on timing.
 */
typedef struct Bundle Bundle;

/* Loads the files' bytes. It lives in `arena`, and borrows the crew. */
Bundle *bundle_load(Arena *arena, Crew *crew, const Access *access, const SourceFiles *files);
/* Adds the files' paths and contents. */
void bundle_digest(const Bundle *bundle, GChecksum *digest);

/* The stages, in order. */
void bundle_read(Bundle *bundle);
void bundle_map_versions(Bundle *bundle, const Settings *settings);
void bundle_validate(Bundle *bundle);
void bundle_create(Bundle *bundle, bool on_one_thread);

/* Appends {path, copy?, spec} to the JSON array `specs` for each spec, as it is once mapped. */
void bundle_describe(const Bundle *bundle, cJSON *specs);

/* What one SQL file, or one spec, has given. The lists may be NULL. */
typedef struct {
    const GPtrArray *errors;     /* messages */
    const GPtrArray *statements; /* Statement */
    const GPtrArray *unparsed;   /* texts, among whose words are the names of what could not be made */
    bool may_define_anything;    /* not even that is known */
} Yield;

/* Yield, in the order of the files. */
GPtrArray *bundle_yields(const Bundle *bundle);
