#pragma once
#include "storage/db.h"

/* What the records of pipelines, updates, attempts and events share. Their functions run inside the caller's
 * transaction, whose end reports any failure. The caller owns the JSON that they return. */

/* Part of an ordered list. Each item that is read has a member "key", which marks its place. */
typedef struct {
    const cJSON *after; /* a key; NULL starts at the end that `backward` implies */
    bool backward;      /* read against the list's order */
    int64_t limit;
} ListPart;

/* SQL for a JSON object, less its null members, and for epoch milliseconds in ISO 8601. */
#define SQL_OBJECT(members) "json_patch('{}', json_object(" members "))"
#define SQL_ISO_TIME(ms)                                                                                     \
    "(strftime('%Y-%m-%dT%H:%M:%S.', " ms " / 1000, 'unixepoch') || format('%03dZ', " ms " % 1000))"

/* These take `rows`, whose first column is JSON. The first returns an array; the second NULL for no row. */
cJSON *records_all(DbRows *rows);
cJSON *records_first(DbRows *rows);

/* Compact text, for g_free; NULL for NULL. */
char *records_text(const cJSON *value);
