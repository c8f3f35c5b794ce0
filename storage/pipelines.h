#pragma once
#include "storage/records.h"

/* Adds or replaces the pipeline that has the spec's id and name. `run_as` may be NULL. */
void pipelines_save(Db *db, const cJSON *spec, const cJSON *run_as, int64_t now_ms);
/* Its graph, updates and events go with it. */
void pipelines_delete(Db *db, const char *id);

/* The pipelines that have this id or name, at most two, the one with that id first:
 * [{pipeline_id, name, spec, last_modified, run_as?}]. */
cJSON *pipelines_find(Db *db, const char *id_or_name);
bool pipelines_name_is_taken(Db *db, const char *name, const char *except_id);

typedef struct {
    const char *name_pattern; /* as for LIKE, or NULL */
    const char *source_path;  /* of a notebook or file among its libraries, or NULL */
    bool by_name;             /* ties, and everything otherwise, go by id */
    bool name_descends;
    bool id_descends;
} PipelineSearch;

/* [{pipeline_id, name, key}] */
cJSON *pipelines_list(Db *db, const PipelineSearch *search, const ListPart *range);

void pipelines_save_graph(Db *db, const char *id, const char *stamp, const cJSON *graph);
/* Both give NULL before the first build. The stamp is for g_free. */
cJSON *pipelines_graph(Db *db, const char *id);
char *pipelines_stamp(Db *db, const char *id);

/* The names of the tables that it owns. */
cJSON *pipelines_tables(Db *db, const char *id);
/* {pipeline_id, name} of the table's owner, or NULL. */
cJSON *pipelines_owner_of(Db *db, const char *table);
