#include "storage/schema.h"

const char schema_of_history[] =
    /* A checkpoint as it stood when its table had just reached `version`, kept once it changed. fingerprint
     * is NULL if there was none. pins is a JSON array of rows of `pins`. quarantine_version is what the
     * table's quarantine had reached before that change. */
    "CREATE TABLE past_checkpoints ("
    " table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE, version INTEGER NOT NULL,"
    " flow TEXT NOT NULL, quarantine_version INTEGER NOT NULL,"
    " fingerprint TEXT, wording TEXT, loading INTEGER, state TEXT, pins TEXT,"
    " PRIMARY KEY (table_id, version, flow)) STRICT;"

    /* The same for source_files. facts is NULL if the file had not been read. */
    "CREATE TABLE past_source_files ("
    " table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE, version INTEGER NOT NULL,"
    " flow TEXT NOT NULL, source INTEGER NOT NULL, path TEXT NOT NULL,"
    " stamp INTEGER, inode INTEGER, modified_ns INTEGER, facts TEXT,"
    " PRIMARY KEY (table_id, version, flow, source, path)) STRICT, WITHOUT ROWID;"

    /* How many have written to this database: see storage/high_water.h. */
    "CREATE TABLE transactions (count INTEGER NOT NULL) STRICT; INSERT INTO transactions VALUES (0);"

    /* A ClockJump, once there has been one. */
    "CREATE TABLE clock ("
    " id INTEGER PRIMARY KEY CHECK (id = 1), lead_ms INTEGER NOT NULL, jump_ms INTEGER NOT NULL,"
    " landed_ms INTEGER NOT NULL, is_return INTEGER NOT NULL) STRICT;"

    /* The commit `version` began a generation with the rows of source_version. */
    "CREATE TABLE restores ("
    " table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE, version INTEGER NOT NULL,"
    " generation_id INTEGER NOT NULL, source_version INTEGER NOT NULL,"
    " PRIMARY KEY (table_id, version)) STRICT, WITHOUT ROWID;";
