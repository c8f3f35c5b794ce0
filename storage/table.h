#pragma once
#include "base/arena.h"
#include "storage/db.h"
#include "storage/seal.h"

/* Reading a table's state and history. Call inside a transaction; results live in the arena. */

/* Where Weir keeps a table's private state and change files. Delta readers skip names that start with "_". */
#define PRIVATE_FOLDER "_weir"

enum { VERSION_NONE = -1, VERSION_STAGED = -2 };

typedef struct {
    const char *path; /* NULL: no row is deleted */
    int64_t offset, bytes, deleted_rows;
    int64_t checksum; /* the file has it too, which does not tell it from another file */
} VectorPlace;

/* Paths are relative to the table's folder. */
typedef struct {
    int64_t id; /* 0 until it is committed */
    int part;
    const char *path;
    int64_t bytes, rows;
    int width;         /* how many columns it has; those that the table gained later are NULL */
    int types;         /* a digest of the types that its visible columns had; they may have become wider */
    const char *stats; /* Delta's per-file statistics; NULL for a change file */
    VectorPlace vector;
    Seal seal;
} DataFile;

/* A last member that `stats` may have, about a column that Delta's readers do not see. */
#define HIDDEN_STATS "hidden"

typedef struct {
    int64_t id;
    const char *name, *uuid;
    const char *pipeline_id; /* its owner, or NULL */
    const char *folder;      /* absolute */
    int64_t version, revision;
    int64_t first_version, first_log_version;
    int64_t live_generation, staged_generation; /* 0: none */
    const cJSON *metadata;                      /* storage/metadata.h; NULL before the first commit */
} Table;

typedef enum { COMMIT_APPEND, COMMIT_CHANGE, COMMIT_REORGANISE, COMMIT_REPLACE } CommitKind;
const char *commit_kind_name(CommitKind kind);

typedef struct {
    int64_t version, time_ms;
    CommitKind kind;
    bool has_changes;
    bool sets_metadata;
    GPtrArray *inserted, *deleted; /* DataFile */
} Commit;

/* Relative to the data folder. */
char *table_relative_folder(Arena *arena, const char *name);

/* NULL if the catalog has no such table. */
Table *table_load(Arena *arena, Db *db, const char *name);
const cJSON *table_metadata_at(Arena *arena, Db *db, const Table *table, int64_t version);
/* The oldest version that can still be read. */
int64_t table_oldest_version(const Table *table);
/* The newest version committed at or before `time_ms`, or VERSION_NONE. */
int64_t table_version_at(Db *db, const Table *table, int64_t time_ms);

/* The files of all parts at a version, or at VERSION_STAGED, oldest first. */
GPtrArray *table_files(Arena *arena, Db *db, const Table *table, int64_t version);
/* The published files that one commit added, or removed. */
GPtrArray *table_files_added(Arena *arena, Db *db, const Table *table, int64_t version);
GPtrArray *table_files_removed(Arena *arena, Db *db, const Table *table, int64_t version);
/* Commit, for the versions after `after` up to `last`. */
GPtrArray *table_commits(Arena *arena, Db *db, const Table *table, int64_t after, int64_t last);
/* Whether some flow reads the table, and so will want its changes. */
bool table_has_readers(Db *db, const Table *table);

/* Sets a WEIR_ERROR_DAMAGED that says how to recover a file of the table that, say, "is missing". */
bool table_fail_damaged(const Table *table, const char *path, const char *problem, GError **error);

GPtrArray *files_of_part(Arena *arena, const GPtrArray *files, int part);
int64_t file_live_rows(const DataFile *file);
int64_t files_live_rows(const GPtrArray *files);
