#pragma once
#include "storage/records.h"

/* How many of a pipeline's updates are kept, with their flows, jobs and events. */
enum { UPDATES_KEPT = 1000 };

/* An update's record is the API's Update without flows and jobs, and with a "key": {id, number}. The id names
 * it to the functions below. */

/* Records an active update of the pipeline with this spec, forgets the one that is now too old, and returns
 * the new record. `request` is the API's UpdateRequest. */
cJSON *updates_add(Db *db, const cJSON *spec, const cJSON *request, const char *state, int64_t now_ms);
void updates_set_state(Db *db, int64_t id, const char *state);
/* `errors`, a list of messages, may be NULL. */
void updates_end(Db *db, int64_t id, const char *state, const cJSON *errors, int64_t now_ms);

/* Both give NULL if there is none. */
cJSON *updates_find(Db *db, const char *pipeline_id, const char *uuid);
cJSON *updates_active_of(Db *db, const char *pipeline_id);
/* Of all pipelines, oldest first. */
cJSON *updates_active(Db *db);
/* Newest first, from the one numbered `newest`. */
cJSON *updates_list(Db *db, const char *pipeline_id, int64_t newest, const ListPart *range);
/* The last few, newest first: [{update_id, state, creation_time (ISO 8601), errors?, runs_continuously?}]. */
cJSON *updates_latest(Db *db, const char *pipeline_id);

/* How far one flow has come in an update. */
typedef struct {
    int64_t position;
    const char *name;
    const char *table;
    const char *state;
    bool full_refresh;
    double progress;
    int64_t rows_out;
    const char *error;         /* may be NULL, as may the next two */
    const char *lane;          /* of the last committed slice */
    const cJSON *continuation; /* likewise */
} FlowRecord;

void updates_save_flow(Db *db, int64_t id, const FlowRecord *flow);
/* In the graph's order, as the API's Flow. */
cJSON *updates_flows(Db *db, int64_t id);
/* The same, each also with full_refresh, lane and continuation; what is missing is null. */
cJSON *updates_flows_to_resume(Db *db, int64_t id);
