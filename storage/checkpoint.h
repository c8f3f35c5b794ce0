#pragma once
#include "storage/table.h"

/* How far a flow has come in one generation of its table. Call inside a transaction. */

typedef struct {
    int64_t input_id;
    bool stream;
    int64_t generation, version;
    int64_t after_file; /* while a stream reads the files of `version`: the last one's id, from 0. Otherwise
                           -1. */
} Pin;

/* A file that a stream has read. */
typedef struct {
    int source;
    const char *path;
    int64_t stamp; /* while the file's listing gives this, there is nothing to do */
    int64_t inode, modified_ns;
    const char *facts; /* the engine's own */
} ReadFile;

typedef struct {
    int64_t id; /* 0 until it is saved */
    const char *flow;
    const char *fingerprint; /* of what decides the rows */
    const char *wording;     /* of the whole definition, comments and properties too */
    bool loading;            /* the first load has slices left */
    cJSON *state;            /* the engine's own */
    GPtrArray *pins;         /* Pin */
    GPtrArray *newly_read;   /* ReadFile: recorded, after those without facts are forgotten */
    bool starts_over;        /* saving it forgets all that the flow has read */
} Checkpoint;

/* An empty checkpoint for a flow of the graph. */
Checkpoint *checkpoint_new(Arena *arena, const cJSON *flow);
/* NULL if there is none. */
Checkpoint *checkpoint_load(Arena *arena, Db *db, int64_t generation, const char *flow);
/* Those of all flows, the one with the highest "revision" in its state first. */
GPtrArray *checkpoints_load(Arena *arena, Db *db, int64_t generation);
/* The live ones of a pipeline's tables whose state has `name`: [{table, flow, member, has_pushed_rows}]. */
cJSON *checkpoints_with_member(Db *db, const char *pipeline_id, const char *name);
/* Accepts NULL. NULL if there is none. */
const Pin *checkpoint_pin(const Checkpoint *checkpoint, int64_t input_id);
/* Path to ReadFile, for one call of read_files. Accepts NULL. */
GHashTable *checkpoint_read_files(Arena *arena, Db *db, const Checkpoint *checkpoint, int source);

/* A checkpoint travels from the worker to the daemon as JSON. */
cJSON *checkpoint_to_json(const Checkpoint *checkpoint);
void checkpoint_save(Db *db, int64_t generation, const cJSON *checkpoint);
