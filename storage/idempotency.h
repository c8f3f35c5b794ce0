#pragma once
#include "storage/records.h"

/* Replies to requests that came with an Idempotency-Key. Call inside the transaction that does the work, so
 * that the two are true together. */

enum { IDEMPOTENCY_DAYS_KEPT = 7 };

typedef struct {
    const char *pipeline_id; /* its keys go with it */
    const char *scope;       /* what is asked for, such as "ingest main.default.events" */
    const char *key;         /* NULL finds and saves nothing */
    char digest[33];         /* of the request's body */
} IdempotencyKey;

/* Sets the digest. Any thread may call it. */
void idempotency_digest(IdempotencyKey *key, const char *body, size_t length);

/* Sets `reply` to the earlier one, for the caller to free, or to NULL. WEIR_ERROR_CONFLICT if the key came
 * with another body. */
bool idempotency_find(Db *db, const IdempotencyKey *key, cJSON **reply, GError **error);
void idempotency_save(Db *db, const IdempotencyKey *key, const cJSON *reply);
