#include "storage/schema.h"

const char schema_of_tables[] =
    /* version is -1 before the first commit. revision counts the jobs' commits, staged ones too. Vacuum has
     * let go of the files of versions before first_version, and log clean-up of the entries before
     * first_log_version. The hold is inactive if the pipeline no longer defines the table, and provisional if
     * it has taken the table over but not yet refreshed it. */
    "CREATE TABLE tables ("
    " id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, uuid TEXT NOT NULL, pipeline_id TEXT,"
    " hold TEXT NOT NULL DEFAULT 'firm' CHECK (hold IN ('firm', 'inactive', 'provisional')),"
    " version INTEGER NOT NULL DEFAULT -1, revision INTEGER NOT NULL DEFAULT 0,"
    " first_version INTEGER NOT NULL DEFAULT 0, first_log_version INTEGER NOT NULL DEFAULT 0) STRICT;"
    "CREATE INDEX tables_by_pipeline ON tables (pipeline_id);"

    /* A published view. definition is the graph's. */
    "CREATE TABLE views (name TEXT PRIMARY KEY, pipeline_id TEXT, definition TEXT NOT NULL) STRICT;"

    /* One build of a table from nothing. A staged one grows beside the live one until a commit swaps them. */
    "CREATE TABLE generations ("
    " id INTEGER PRIMARY KEY AUTOINCREMENT, table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE,"
    " state TEXT NOT NULL CHECK (state IN ('staged', 'live')), UNIQUE (table_id, state)) STRICT;"

    /* One Delta version. metadata (schema, properties, comment, features) is NULL where it did not change.
     * has_changes: the rows of `changes` tell what the commit did to the table's contents. Retention goes by
     * steady_ms, its time on the steady clock. */
    "CREATE TABLE commits ("
    " table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE, version INTEGER NOT NULL,"
    " kind TEXT NOT NULL CHECK (kind IN ('append', 'change', 'reorganise', 'replace')),"
    " time_ms INTEGER NOT NULL, steady_ms INTEGER NOT NULL, has_changes INTEGER NOT NULL, metadata TEXT,"
    " PRIMARY KEY (table_id, version)) STRICT, WITHOUT ROWID;"
    "CREATE INDEX commits_by_time ON commits (table_id, time_ms);"
    "CREATE INDEX commits_by_age ON commits (table_id, steady_ms);"
    "CREATE INDEX commits_with_metadata ON commits (table_id, version) WHERE metadata IS NOT NULL;"

    /* The versions that have a checkpoint in the Delta log. */
    "CREATE TABLE log_checkpoints ("
    " table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE, version INTEGER NOT NULL,"
    " checksum INTEGER NOT NULL, PRIMARY KEY (table_id, version)) STRICT, WITHOUT ROWID;"

    /* A Parquet file with one deletion vector, live from `added` until `removed`; `added` is NULL while it is
     * staged. Part 0 is the table that readers see; the others are its private state. width is its number of
     * columns, and types a digest of their types. The last two are its Seal. */
    "CREATE TABLE files ("
    " id INTEGER PRIMARY KEY AUTOINCREMENT, table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE,"
    " part INTEGER NOT NULL, path TEXT NOT NULL, bytes INTEGER NOT NULL, rows INTEGER NOT NULL,"
    " width INTEGER NOT NULL, types INTEGER NOT NULL, stats TEXT NOT NULL, vector_path TEXT, vector_offset "
    "INTEGER NOT NULL,"
    " vector_bytes INTEGER NOT NULL, deleted_rows INTEGER NOT NULL, added INTEGER, removed INTEGER,"
    " vector_checksum INTEGER NOT NULL, checksum INTEGER NOT NULL, modified_ns INTEGER NOT NULL) STRICT;"
    "CREATE INDEX files_by_removal ON files (table_id, removed);"
    "CREATE INDEX files_by_addition ON files (table_id, added);"
    "CREATE INDEX files_by_path ON files (path);"
    "CREATE INDEX files_by_vector ON files (vector_path) WHERE vector_path IS NOT NULL;"

    /* Every row of the file was inserted (sign 1) or deleted (-1) by the commit. It may be a data file too.
     */
    "CREATE TABLE changes ("
    " table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE, version INTEGER NOT NULL,"
    " sign INTEGER NOT NULL, path TEXT NOT NULL, bytes INTEGER NOT NULL, rows INTEGER NOT NULL,"
    " width INTEGER NOT NULL, types INTEGER NOT NULL,"
    " checksum INTEGER NOT NULL, modified_ns INTEGER NOT NULL) STRICT;"
    "CREATE INDEX changes_by_version ON changes (table_id, version);"
    "CREATE INDEX changes_by_path ON changes (path);"

    /* Paths that state.db let go of, relative to the data folder, until they are off the disk. */
    "CREATE TABLE trash (path TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;"

    /* How far a flow has come in one generation of its table. loading: the first load has slices left. */
    "CREATE TABLE checkpoints ("
    " id INTEGER PRIMARY KEY, generation_id INTEGER NOT NULL REFERENCES generations ON DELETE CASCADE,"
    " flow TEXT NOT NULL, fingerprint TEXT NOT NULL, wording TEXT NOT NULL, loading INTEGER NOT NULL,"
    " state TEXT NOT NULL,"
    " UNIQUE (generation_id, flow)) STRICT;"

    /* The version of an input that a checkpoint reflects. A stream that is still reading that version's files
     * has read those up to the id in `after_file`; otherwise it is NULL. input_id outlives a dropped table.
     */
    "CREATE TABLE pins ("
    " checkpoint_id INTEGER NOT NULL REFERENCES checkpoints ON DELETE CASCADE, input_id INTEGER NOT NULL,"
    " stream INTEGER NOT NULL, generation_id INTEGER NOT NULL, version INTEGER NOT NULL, after_file INTEGER,"
    " PRIMARY KEY (checkpoint_id, input_id, stream)) STRICT, WITHOUT ROWID;"
    "CREATE INDEX pins_by_input ON pins (input_id);"

    /* The files that a stream has read, as ReadFile. source numbers the flow's calls of read_files. */
    "CREATE TABLE source_files ("
    " checkpoint_id INTEGER NOT NULL REFERENCES checkpoints ON DELETE CASCADE, source INTEGER NOT NULL,"
    " path TEXT NOT NULL, stamp INTEGER NOT NULL, inode INTEGER NOT NULL, modified_ns INTEGER NOT NULL,"
    " facts TEXT NOT NULL,"
    " PRIMARY KEY (checkpoint_id, source, path)) STRICT, WITHOUT ROWID;";
