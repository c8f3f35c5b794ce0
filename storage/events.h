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
cJSON *events_list(Db *db, const EventSearch *search, const ListPart *range);
/* The same in the order of their numbers, the "id" of their keys, from after `number`. */
cJSON *events_after(Db *db, const EventSearch *search, int64_t number, int64_t limit);
/* The highest number so far. */
int64_t events_newest(Db *db);
/* Its time, or 0. */
int64_t events_newest_ms(Db *db);

/* All of a pipeline's, oldest first, as texts: id, sequence, origin, the time in milliseconds, message,
 * level, maturity_level, error, details and event_type. Those that are objects in the API are JSON. */
DbRows *events_as_rows(Db *db, const char *pipeline_id);
