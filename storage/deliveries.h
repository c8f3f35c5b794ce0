#pragma once
#include "storage/records.h"

/* Webhook calls that have yet to succeed. These run inside the caller's transaction. */

enum { DELIVERIES_KEPT = 1000 }; /* for each pipeline and URL */

/* Returns how many older ones it displaced. */
int64_t deliveries_add(Db *db, const char *pipeline_id, const char *url, const cJSON *body, int64_t now_ms);

/* The oldest for each URL, the earliest due first: [{id, uuid, url, body, tries, due_ms}]. */
cJSON *deliveries_next(Db *db);
void deliveries_put_off(Db *db, int64_t id, int64_t due_ms);
void deliveries_remove(Db *db, int64_t id);
int64_t deliveries_count(Db *db);
