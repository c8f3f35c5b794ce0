#pragma once
#include "storage/db.h"

/* The views that pipelines publish. A view hides an inactive table of its name. These run inside the caller's
 * transaction. */

/* Makes `views`, the graph's (engine/protocol.h), all that the pipeline has. Call after it has claimed its
 * tables. WEIR_ERROR_CONFLICT if another pipeline has a view or an active table with one of these names. */
bool views_publish(Db *db, const char *pipeline_id, const cJSON *views, GError **error);

/* The definition, which the caller owns; NULL if there is no such view. `builder`, a pipeline's id or NULL,
 * does not find its own: it is about to replace them. */
cJSON *views_find(Db *db, const char *name, const char *builder);

/* The full names, sorted, of all views and unless `only_views` of all tables that have a version. The caller
 * owns the list. */
cJSON *views_and_tables(Db *db, bool only_views);
