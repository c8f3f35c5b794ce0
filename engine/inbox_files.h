#pragma once
#include "engine/job.h"
#include "pipeline/file_source.h"

/* Surroundings.find_pushed: gives `source` the rows that have been pushed to the table so far. */
bool inbox_files_find(void *job, Arena *arena, const char *pipeline_id, const char *table, FileSource *source,
                      GError **error);
