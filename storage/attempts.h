#pragma once
#include "storage/records.h"

/* An attempt is recorded before its worker may write, so that whatever it leaves behind can be found. */
typedef struct {
    const char *uuid;
    int64_t update_id; /* 0 for upkeep */
    const char *flow;  /* NULL for upkeep */
    const char *table;
    const char *lane;
    const char *reason;
} AttemptStart;

/* Returns its id. */
int64_t attempts_start(Db *db, const AttemptStart *start, int64_t now_ms);

typedef struct {
    const char *state;    /* COMPLETED, or FAILED or CANCELED, which leave it to be swept */
    const char *strategy; /* may be NULL, as may the next two */
    const char *reason;   /* replaces the one it began with */
    const char *error;
    int64_t rows_in;
    int64_t rows_out;
    int64_t rows_quarantined;
    const char *warning; /* or NULL */
    int64_t peak_memory_bytes;
    const cJSON *expectations; /* a reply's counts, or NULL */
} AttemptEnd;

void attempts_end(Db *db, int64_t id, const AttemptEnd *end, int64_t now_ms);
/* For one that wrote nothing and is of no interest. */
void attempts_forget(Db *db, int64_t id);

/* `live` lists the uuids of attempts whose processes still exist; these two leave those out. */
/* Ends as CANCELED all that are recorded as running. */
void attempts_abandon(Db *db, const cJSON *live, const char *why, int64_t end_ms);
/* Those that may have left files: [{id, uuid, table}]. */
cJSON *attempts_unswept(Db *db, const cJSON *live, bool even_running);

void attempts_mark_swept(Db *db, int64_t id);
/* Forgets those that belong to no update and began before `start_ms`. */
void attempts_prune(Db *db, int64_t start_ms);
/* Forgets the table's upkeep that a thousand of its jobs have followed. */
void attempts_trim_upkeep(Db *db, const char *table);

/* SQL for a row of attempts as the API's Job. */
// clang-format off
#define SQL_JOB_OBJECT SQL_OBJECT(                                                                           \
    "'flow', flow, 'lane', iif(lane = 'spark', 'heavy', lane),"                                              \
    " 'engine', iif(lane = 'spark', 'spark', 'embedded'), 'strategy', strategy, 'reason', reason,"           \
    " 'state', state, 'start_time', start_ms, 'end_time', end_ms,"                                           \
    " 'rows_in', rows_in, 'rows_out', rows_out, 'rows_quarantined', rows_quarantined,"                       \
    " 'peak_memory_bytes', peak_memory_bytes, 'error', error, 'warning', warning")
// clang-format on

/* As the API's LaneJob, from among the latest. */
cJSON *attempts_ended_since(Db *db, int64_t time_ms);
/* As the API's Job, in the order they began. */
cJSON *attempts_of_update(Db *db, int64_t update_id);
