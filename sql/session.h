#pragma once
#include "sql/tree.h"

/* Spark's spark.sql.* settings, as far as they decide what a query means. */

#define TIME_ZONE_KEY "spark.sql.session.timeZone"

/* Whether Weir gives what Spark gives with this setting. Keys outside spark.sql.* pass. Fails with
 * WEIR_ERROR_INVALID. */
bool session_check_setting(const char *key, const char *value, GError **error);

/* `name` is a value of TIME_ZONE_KEY that passed the check, or NULL for UTC. Call it before analysis. */
void session_set_time_zone(Tree *tree, const char *name);
/* For sql/values: NULL in UTC. It lasts as long as the process. */
GTimeZone *session_zone(const Tree *tree);
