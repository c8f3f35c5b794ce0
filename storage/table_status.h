#pragma once
#include "storage/records.h"

/* What operators see of tables. */

/* The pipeline's tables by name, as the API's Table. */
cJSON *table_status_list(Db *db, const char *pipeline_id);

/* The API's TableDetails, or NULL if no table has that full name. */
cJSON *table_status_details(Db *db, const char *name);
