#include "storage/schema.h"

const char schema_of_pipelines[] =
    "CREATE TABLE pipelines ("
    " id TEXT PRIMARY KEY, name TEXT NOT NULL, spec TEXT NOT NULL, run_as TEXT,"
    " modified_ms INTEGER NOT NULL) STRICT;"
    "CREATE INDEX pipelines_by_name ON pipelines (name);"

    /* What the pipeline's last build returned, and so what its active update runs. */
    "CREATE TABLE graphs ("
    " pipeline_id TEXT PRIMARY KEY REFERENCES pipelines ON DELETE CASCADE, stamp TEXT,"
    " graph TEXT NOT NULL) STRICT;"

    /* number counts a pipeline's updates. request is what the caller asked for; config is the spec then.
     * retry_ms is when a failed one is to be followed by another. */
    "CREATE TABLE updates ("
    " id INTEGER PRIMARY KEY AUTOINCREMENT, uuid TEXT NOT NULL UNIQUE,"
    " pipeline_id TEXT NOT NULL REFERENCES pipelines ON DELETE CASCADE, number INTEGER NOT NULL,"
    " state TEXT NOT NULL, created_ms INTEGER NOT NULL, ended_ms INTEGER, errors TEXT,"
    " request TEXT NOT NULL, config TEXT NOT NULL, retry_ms INTEGER, UNIQUE (pipeline_id, number)) STRICT;"
    "CREATE INDEX updates_to_retry ON updates (retry_ms) WHERE retry_ms IS NOT NULL;"
    "CREATE UNIQUE INDEX active_updates ON updates (pipeline_id) WHERE ended_ms IS NULL;"

    /* position is the flow's in the graph. lane and continuation are those of its last committed slice. */
    "CREATE TABLE update_flows ("
    " update_id INTEGER NOT NULL REFERENCES updates ON DELETE CASCADE, position INTEGER NOT NULL,"
    " name TEXT NOT NULL, table_name TEXT NOT NULL, state TEXT NOT NULL, full_refresh INTEGER NOT NULL,"
    " millionths_done INTEGER NOT NULL, rows_out INTEGER NOT NULL, error TEXT, lane TEXT, continuation TEXT,"
    " PRIMARY KEY (update_id, position)) STRICT, WITHOUT ROWID;"

    /* One try at a job that writes to a table. Upkeep has no update and no flow. unswept: files that no
     * commit owns may bear its uuid, so the row outlives its update. */
    "CREATE TABLE attempts ("
    " id INTEGER PRIMARY KEY, uuid TEXT NOT NULL, update_id INTEGER REFERENCES updates ON DELETE SET NULL,"
    " flow TEXT, table_name TEXT NOT NULL, lane TEXT NOT NULL, strategy TEXT, reason TEXT NOT NULL,"
    " state TEXT NOT NULL, start_ms INTEGER NOT NULL, end_ms INTEGER, rows_in INTEGER NOT NULL DEFAULT 0,"
    " rows_out INTEGER NOT NULL DEFAULT 0, peak_memory_bytes INTEGER NOT NULL DEFAULT 0, error TEXT,"
    " rows_quarantined INTEGER NOT NULL DEFAULT 0, warning TEXT, expectations TEXT, unswept INTEGER NOT "
    "NULL) STRICT;"
    "CREATE INDEX attempts_by_table ON attempts (table_name, id);"
    "CREATE INDEX attempts_with_counts ON attempts (table_name, id) WHERE expectations IS NOT NULL;"
    "CREATE INDEX attempts_by_update ON attempts (update_id);"
    "CREATE INDEX unswept_attempts ON attempts (id) WHERE unswept;"

    /* Where the rows end that were pushed to a table. home is where the data folder was then. */
    "CREATE TABLE inboxes ("
    " pipeline_id TEXT NOT NULL REFERENCES pipelines ON DELETE CASCADE, table_name TEXT NOT NULL,"
    " segment INTEGER NOT NULL, bytes INTEGER NOT NULL, home TEXT NOT NULL,"
    " PRIMARY KEY (pipeline_id, table_name)) STRICT;"

    "CREATE TABLE idempotency_keys ("
    " pipeline_id TEXT NOT NULL REFERENCES pipelines ON DELETE CASCADE, scope TEXT NOT NULL, key TEXT NOT "
    "NULL,"
    " digest TEXT NOT NULL, reply TEXT NOT NULL, created_ms INTEGER NOT NULL,"
    " PRIMARY KEY (pipeline_id, scope, key)) STRICT;"
    "CREATE INDEX idempotency_keys_by_age ON idempotency_keys (created_ms);"

    /* A run's tasks have the ids after its own, up to last_id. number counts the runs. */
    "CREATE TABLE runs ("
    " id INTEGER PRIMARY KEY, last_id INTEGER NOT NULL, number INTEGER NOT NULL UNIQUE, token TEXT UNIQUE,"
    " ended_ms INTEGER, record TEXT NOT NULL) STRICT;"
    "CREATE INDEX runs_by_end ON runs (ended_ms);"

    "CREATE TABLE schedules ("
    " pipeline_id TEXT PRIMARY KEY REFERENCES pipelines ON DELETE CASCADE, interval_ms INTEGER NOT NULL,"
    " due_ms INTEGER NOT NULL) STRICT;"

    /* Webhook calls that are still to be made. */
    "CREATE TABLE deliveries ("
    " id INTEGER PRIMARY KEY AUTOINCREMENT, uuid TEXT NOT NULL,"
    " pipeline_id TEXT NOT NULL REFERENCES pipelines ON DELETE CASCADE, url TEXT NOT NULL,"
    " tries INTEGER NOT NULL, due_ms INTEGER NOT NULL, body TEXT NOT NULL) STRICT;"
    "CREATE INDEX deliveries_by_url ON deliveries (url);"

    /* body is the event as the API gives it, less what the columns hold. */
    "CREATE TABLE events ("
    " id INTEGER PRIMARY KEY AUTOINCREMENT, uuid TEXT NOT NULL,"
    " pipeline_id TEXT NOT NULL REFERENCES pipelines ON DELETE CASCADE, update_uuid TEXT,"
    " time_ms INTEGER NOT NULL, level TEXT NOT NULL, type TEXT NOT NULL, body TEXT NOT NULL) STRICT;"
    "CREATE INDEX events_by_pipeline ON events (pipeline_id, time_ms);"
    "CREATE INDEX events_in_sequence ON events (pipeline_id);"
    "CREATE INDEX events_by_update ON events (update_uuid, time_ms);";
