#pragma once
#include "base/json.h"

/* A table's metadata is a JSON object:
 *     schema            Spark's JSON form
 *     properties        strings, as the user set them
 *     comment
 *     append_only       its flow never deletes a row
 *     quarantine        it is another table's quarantine
 *     timestamp_ntz, deletion_vectors
 *                       Delta features that it has needed at some time
 * The functions below take NULL for a table that has none yet. */

typedef enum { VECTORS_IF_LARGE, VECTORS_ALWAYS, VECTORS_NEVER } VectorUse;

/* What the properties that Weir acts on say. */
typedef struct {
    int64_t log_retention_ms, file_retention_ms;
    int64_t checkpoint_interval;
    int64_t compact_at_files;
    VectorUse vectors;
} TableSettings;

TableSettings metadata_settings(const cJSON *metadata);

/* WEIR_ERROR_INVALID if Weir acts on `key` and cannot read `value`. */
bool metadata_check_property(const char *key, const char *value, GError **error);

/* False for a delta.* property that Weir does not act on. The Delta log leaves such a one out: it would
 * promise readers what the files do not hold. */
bool metadata_claims_property(const char *key, const char *value);

/* The `protocol` and `metaData` of the Delta log. The caller owns them. */
cJSON *metadata_delta_protocol(const cJSON *metadata);
cJSON *metadata_delta_description(const cJSON *metadata, const char *table_uuid);
