#pragma once
#include "engine/job.h"

/* Keeps a job from taking a damaged data file for a sound one. Lists are of DataFile. Damage is a
 * WEIR_ERROR_DAMAGED that names the file and the way to recover. Call from the worker's main thread. */

/* Gives each newly written file its seal. */
bool file_check_seal(const Table *table, const GPtrArray *files, GError **error);

/* Before a scan: compares each file's size, and its checksum if it has been touched since it was written or
 * if that costs little. A worker reads a file for this only once. */
bool file_check_scanned(Job *job, const Table *table, const GPtrArray *files, GError **error);

/* Before their rows are copied to files that take their place: reads every one. */
bool file_check_copied(const Table *table, const GPtrArray *files, GError **error);

/* After a statement has failed: if a file that the job scanned is damaged, replaces `*error` and returns
 * true. */
bool file_check_explain(const Job *job, GError **error);
