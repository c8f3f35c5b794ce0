#pragma once
#include "engine/duck.h"
#include "engine/worker.h"
#include "plan/plan.h"
#include "storage/table.h"

typedef struct Indexer Indexer;
typedef struct Job Job;

/* What a worker keeps from one request to the next. */
typedef struct {
    const WorkerOptions *options;
    Duck *duck;
    Db *db;
    Access *access;
    Indexer *indexer; /* NULL in the heavy lane */
    Job *job;         /* the one that is running, for the functions that DuckDB calls back */
    /* The running statement is the stretch of the flow's work from `progress_start`, in millionths. */
    gint progress_start, progress_span;
    gint spark_progress; /* of a statement on Spark, likewise */
} Session;

typedef struct ExpectationCounts ExpectationCounts;
typedef struct FileChecks FileChecks;
typedef struct Inference Inference;
typedef struct Quarantine Quarantine;
typedef struct SparkLink SparkLink;

/* One request of engine/protocol.h. Everything here dies with the arena. */
struct Job {
    Session *session;
    Arena *arena;
    Tree *tree;
    const cJSON *request;
    cJSON *reply;
    Position position;                  /* of the flow, if it runs one */
    GPtrArray *inputs;                  /* Input: the tables and files that the flow or query names */
    GHashTable *deleted;                /* DataFile to roaring_bitmap_t, once read or changed */
    GHashTable *parsed_stats;           /* DataFile.stats to its JSON */
    GPtrArray *masks;                   /* engine/live_rows.h */
    GPtrArray *sieves, *found, *wanted; /* engine/index/ */
    int64_t least_indexed_rows;         /* a scan of fewer needs no index */
    int64_t printed_rows;               /* about how many the statement that is being printed will read */
    GPtrArray *written;                 /* absolute paths; those still listed when the job ends are removed */
    int scratch_tables, writes;         /* how many it has made */
    ExpectationCounts *counts;
    FileChecks *checks;
    Inference *inference;
    Quarantine *quarantine;
    SparkLink *spark; /* NULL but in Spark's lane */
};

Job *job_new(Arena *arena, Session *session, const cJSON *request);
/* Drops its scratch tables. */
void job_clean_up(Job *job);
/* Removes the files that it wrote and did not hand over. */
void job_discard_files(Job *job);

/* The most input rows that a light job takes on. */
int64_t job_light_rows(const Job *job);
/* If this is a light job, makes the reply a promotion and returns true. */
bool job_promote_always(Job *job, const char *reason);
/* The same, if `rows` are too many for it; or, for any job, if they are enough for Spark. */
bool job_promote(Job *job, int64_t rows, const char *what);
bool job_is_promoted(const Job *job);

/* Sets the reply's strategy and reason. */
void job_explain(Job *job, const char *strategy, const char *reason);
/* Says that the statements from now on take the flow's work from `start` to `end`, of 1. */
void job_set_progress(Job *job, double start, double end);
/* Sets the reply's outcome to "more" or "done". */
void job_conclude(Job *job, bool more, double fraction_done);
