#include "engine/log_checkpoint.h"

#include "base/fs.h"
#include "sql/print_duckdb.h"
#include "storage/delta_log.h"

#define TEXT_MAP "\"MAP(VARCHAR, VARCHAR)\""
#define VECTOR                                                                                               \
    "{\"storageType\": \"VARCHAR\", \"pathOrInlineDv\": \"VARCHAR\", \"offset\": \"INTEGER\","               \
    " \"sizeInBytes\": \"INTEGER\", \"cardinality\": \"BIGINT\"}"

/* The protocol's checkpoint schema, as a structure for DuckDB's json_transform. */
static const char schema[] =
    "[{\"txn\": {\"appId\": \"VARCHAR\", \"version\": \"BIGINT\", \"lastUpdated\": \"BIGINT\"},"
    " \"add\": {\"path\": \"VARCHAR\", \"partitionValues\": " TEXT_MAP ", \"size\": \"BIGINT\","
    " \"modificationTime\": \"BIGINT\", \"dataChange\": \"BOOLEAN\", \"stats\": \"VARCHAR\","
    " \"deletionVector\": " VECTOR "},"
    " \"remove\": {\"path\": \"VARCHAR\", \"deletionTimestamp\": \"BIGINT\", \"dataChange\": \"BOOLEAN\","
    " \"deletionVector\": " VECTOR "},"
    " \"metaData\": {\"id\": \"VARCHAR\", \"name\": \"VARCHAR\", \"description\": \"VARCHAR\","
    " \"format\": {\"provider\": \"VARCHAR\", \"options\": " TEXT_MAP "}, \"schemaString\": \"VARCHAR\","
    " \"partitionColumns\": [\"VARCHAR\"], \"configuration\": " TEXT_MAP ", \"createdTime\": \"BIGINT\"},"
    " \"protocol\": {\"minReaderVersion\": \"INTEGER\", \"minWriterVersion\": \"INTEGER\","
    " \"readerFeatures\": [\"VARCHAR\"], \"writerFeatures\": [\"VARCHAR\"]}}]";

bool log_checkpoint_write(Job *job, const Table *table, Seal *seal, GError **error)
{
    Db *db = job->session->db;
    db_begin(db);
    g_autoptr(cJSON) actions = delta_log_checkpoint_actions(db, table);
    const char *folder = arena_printf(job->arena, "%s/" PRIVATE_FOLDER, table->folder);
    if (!db_end(db, error) || !fs_make_folder(folder, error))
        return false;
    char *draft =
        arena_printf(job->arena, "%s/checkpoint-%s.parquet", folder, json_string(job->request, "attempt"));
    g_ptr_array_add(job->written, draft);

    g_autofree char *text = json_print(actions);
    g_autoptr(GString) sql = g_string_new("COPY (SELECT action.* FROM (SELECT unnest(json_transform(");
    print_duckdb_string(text, sql);
    g_string_append_printf(sql, ", '%s')) AS action)) TO ", schema);
    print_duckdb_string(draft, sql);
    g_string_append(sql, " (FORMAT parquet)");
    return duck_run(job->session->duck, sql->str, error) && fs_sync(draft, error) &&
           seal_take(draft, seal, error) &&
           delta_log_adopt_checkpoint(table, draft, cJSON_GetArraySize(actions), error);
}
