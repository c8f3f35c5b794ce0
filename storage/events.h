#pragma once
#include "storage/records.h"

typedef struct {
    const char *pipeline_id;
    const char *pipeline_name;
    const char *update_uuid; /* may be NULL, as may the next two */
    const char *flow;
    const char *table;
} EventOrigin;

typedef struct {
    EventOrigin origin;
    const char *type;
    const char *level; /* NULL is INFO */
    const char *message;
    cJSON *details;      /* taken */
    const GError *error; /* may be NULL; it is fatal if the level is ERROR */
} Event;

/* An event of a pipeline that no longer exists is dropped. */
void events_add(Db *db, const Event *event, int64_t time_ms);

typedef struct {
    const char *pipeline_id;
    /* The values that "level", "event_type", "id" and "update_id" may have, as lists. Any of them may be
     * missing. */
    const cJSON *allowed;
    int64_t from_ms; /* inclusive */
    int64_t through_ms;
    bool oldest_first;
} EventSearch;

/* As the API's Event. */
cJSON *events_list(Db *db, const EventSearch *search, const Range *range);
