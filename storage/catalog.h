#pragma once
#include "storage/db.h"

/* Which tables exist and whose they are. A name is "catalog.schema.table" in lower case.
 * Each function is a transaction, nested in the caller's if there is one. */

/* Makes the table `pipeline_id`'s, recording it if it is new. It has no version until its first commit.
 * WEIR_ERROR_CONFLICT if another pipeline owns it; WEIR_ERROR_DAMAGED if its folder has a log that state.db
 * lacks. */
bool catalog_claim(Db *db, const char *table, const char *pipeline_id, GError **error);

/* These two run inside the caller's transaction. Before a pipeline claims its tables, this lets other
 * pipelines take those that it no longer has. */
void catalog_loosen(Db *db, const char *pipeline_id);
/* A table that was taken over is its new pipeline's to keep and to drop only once that has refreshed it. */
void catalog_confirm(Db *db, const char *table);

/* The pipeline's tables stay, readable, for any pipeline to claim with their checkpoints. */
bool catalog_release(Db *db, const char *pipeline_id, GError **error);

/* Forgets the pipeline's tables. catalog_empty_trash then removes their files. */
bool catalog_drop(Db *db, const char *pipeline_id, GError **error);
/* Inside the caller's transaction: forgets those that it no longer defines, but for the JSON array of names
 * `in_use` and their quarantines. Returns their names, as a JSON array that the caller owns. */
cJSON *catalog_drop_inactive(Db *db, const char *pipeline_id, const cJSON *in_use);
/* Call outside any transaction, after catalog_drop and at start-up. */
bool catalog_empty_trash(Db *db, GError **error);

/* The names of all tables that have a version, sorted. The caller owns the list. */
GPtrArray *catalog_table_names(Db *db, GError **error);

typedef enum {
    FLOW_NEEDS_SNAPSHOT, /* heavy work: never built, a view with a new definition, or a first load under way
                          */
    FLOW_MAY_HAVE_WORK,  /* only a worker can tell how much */
    FLOW_IS_CURRENT,     /* no input has changed: no job is needed */
} FlowNeed;

/* What a flow of the graph (engine/protocol.h) needs. `reason` is set to a static text that says why.
 * `in_lull`: its files are known to hold nothing new, and time alone does not change its result. */
bool catalog_flow_need(Db *db, const cJSON *flow, bool in_lull, FlowNeed *need, const char **reason,
                       GError **error);
