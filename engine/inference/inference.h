#pragma once
#include "engine/store.h"

/* The columns of files that come without a schema. A query is analysed with those in its flow's checkpoint,
 * or with a sample's. Before files are read they are looked through, and if they need other columns, the job
 * starts again with those: no value is ever read as a type that was chosen without it. */

/* Runs `attempt`, which analyses definitions, as often as it takes. A flow that waits for its first files
 * (pipeline/waiting.h) is done. */
bool inference_run(Job *job, bool (*attempt)(Job *job, GError **error), GError **error);

/* Surroundings.infer_schema. Calls must not overlap. */
bool inference_find_schema(void *job, Tree *tree, FileSource *source, bool streams, GError **error);

/* Call once the input's source files are chosen. A failure may only mean that the attempt is to end, and is
 * then taken back by inference_run. */
bool inference_study(Job *job, const Input *input, GError **error);

/* Adds what the job has learnt to the state of the checkpoint that it commits. */
void inference_save(const Job *job, cJSON *state);

/* The source whose files the analysis waits for, or NULL. */
const FileSource *inference_awaited(const Job *job);

/* How the warning of a job begins that waited for a first record. */
#define WAITING_WARNING "It waits for "
