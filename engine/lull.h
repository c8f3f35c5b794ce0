#pragma once
#include "engine/flow_run.h"

/* A flow whose job found nothing to do keeps, in its checkpoint, a signature of the files that it listed.
 * While listings give that signature, another job would find nothing in them either, so none need be sent. */

/* The job has listed these files (SourceFile) for a source that it streams. */
void lull_note_listing(FlowRun *run, const FileSource *source, const GPtrArray *files);
/* Call once the reply is explained. Puts the signatures in the next checkpoint, if the job was that idle. */
void lull_record(FlowRun *run);

/* Lists again for each flow of the pipeline that has signatures. Returns, for those that still hold, a JSON
 * object of tables, each a list of its flows' keys. Trouble leaves a flow out, for its own job to report. */
cJSON *lull_check(Job *job, const char *pipeline_id);
