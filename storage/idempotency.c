#include "storage/idempotency.h"

#include "base/clock.h"
#include "base/error.h"

#include <xxhash.h>

void idempotency_digest(IdempotencyKey *key, const char *body, size_t length)
{
    XXH128_hash_t hash = XXH3_128bits(body, length);
    g_snprintf(key->digest, sizeof key->digest, "%016" G_GINT64_MODIFIER "x%016" G_GINT64_MODIFIER "x",
               hash.high64, hash.low64);
}

bool idempotency_find(Db *db, const IdempotencyKey *key, cJSON **reply, GError **error)
{
    *reply = NULL;
    g_autoptr(DbRows) rows = db_query(
        db, "SELECT digest, reply FROM idempotency_keys WHERE pipeline_id = ?1 AND scope = ?2 AND key = ?3",
        DB_TEXT(key->pipeline_id), DB_TEXT(key->scope), DB_TEXT(key->key));
    if (!db_rows_next(rows))
        return true;
    if (!g_str_equal(db_rows_text(rows, 0), key->digest))
        return fail(error, WEIR_ERROR_CONFLICT, "The Idempotency-Key '%s' has been used with another body.",
                    key->key);
    *reply = db_rows_json(rows, 1);
    return true;
}

void idempotency_save(Db *db, const IdempotencyKey *key, const cJSON *reply)
{
    if (!key->key)
        return;
    int64_t now_ms = clock_steady_ms();
    g_autofree char *text = json_print(reply);
    db_run(db, "INSERT INTO idempotency_keys VALUES (?1, ?2, ?3, ?4, ?5, ?6)", DB_TEXT(key->pipeline_id),
           DB_TEXT(key->scope), DB_TEXT(key->key), DB_TEXT(key->digest), DB_TEXT(text), DB_INT(now_ms));
    /* A few at a time, so that no request pays for a whole day's. */
    db_run(db,
           "DELETE FROM idempotency_keys WHERE rowid IN"
           " (SELECT rowid FROM idempotency_keys WHERE created_ms < ?1 LIMIT 100)",
           DB_INT(now_ms - IDEMPOTENCY_DAYS_KEPT * G_TIME_SPAN_DAY / 1000));
}
