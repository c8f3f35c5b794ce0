#include "engine/store.h"

#include "base/error.h"
#include "engine/file_scan.h"
#include "engine/inbox_files.h"
#include "engine/inference/inference.h"
#include "engine/run.h"
#include "pipeline/waiting.h"
#include "plan/narrow.h"
#include "plan/shape.h"
#include "sql/values/calendar.h"
#include "storage/catalog.h"
#include "storage/views.h"

int64_t store_rows_in_bytes(int64_t bytes)
{
    enum { BYTES_PER_LINE = 128 };
    return (bytes + BYTES_PER_LINE - 1) / BYTES_PER_LINE;
}

int64_t store_rows_read(const Input *input)
{
    return store_of(input)->source ? file_scan_records_read(store_of(input)->source) : input->rows;
}

Rel *store_scan_scratch(Job *job, const char *scratch, GPtrArray *columns, int64_t rows)
{
    Store *store = ARENA_NEW(job->arena, Store);
    store->scratch = scratch;
    Input *input = ARENA_NEW(job->arena, Input);
    *input = (Input){.name = "scratch", .rows = rows, .store = store};
    return rel_scan(job->tree, columns, input, SCAN_NOW);
}

void store_set_files(Input *input, GPtrArray *files)
{
    store_of(input)->now = files;
    input->rows = files_live_rows(files);
}

void store_set_source_files(Input *input, GPtrArray *files)
{
    store_of(input)->source_files = files;
    input->rows = 0;
    FOR_EACH (SourceFile, file, files)
        input->rows += store_rows_in_bytes(file->end > file->start ? file->end - file->start : file->bytes);
}

void store_set_version(Job *job, Input *input, int64_t version)
{
    Store *store = store_of(input);
    store->version = version;
    store_set_files(
        input,
        files_of_part(job->arena, table_files(job->arena, job->session->db, store->table, version), 0));
}

Pin *store_pin(Job *job, const Input *input)
{
    const Store *store = store_of(input);
    Pin *pin = ARENA_NEW(job->arena, Pin);
    *pin = (Pin){store->table->id, store->stream, store->table->live_generation, store->version, -1};
    return pin;
}

GPtrArray *store_pins(Job *job)
{
    GPtrArray *pins = arena_list(job->arena);
    FOR_EACH (Input, input, job->inputs)
        if (store_of(input)->table)
            g_ptr_array_add(pins, store_pin(job, input));
    return pins;
}

static Input *add_input(Job *job, const char *name, Store store)
{
    Input *input = ARENA_NEW(job->arena, Input);
    input->name = name;
    input->store = ARENA_NEW(job->arena, Store);
    *store_of(input) = store;
    g_ptr_array_add(job->inputs, input);
    return input;
}

static Scan *scan_of(Job *job, Input *input)
{
    return rel_scan(job->tree, arena_list(job->arena), input, SCAN_NOW)->binding;
}

/* A table that is named twice is read at one version. */
static Input *known_input(const Job *job, const char *name, bool stream)
{
    FOR_EACH (Input, input, job->inputs) {
        const Store *store = store_of(input);
        if (g_str_equal(input->name, name) && store->stream == stream &&
            store->version == store->table->version)
            return input;
    }
    return NULL;
}

static bool evaluate_ordinal(Job *job, Expr *literal, TypeKind kind, int64_t *value, GError **error)
{
    Tree *tree = job->tree;
    Column *column = column_new(tree, "value", type_simple(kind));
    GPtrArray *row = arena_list_of(job->arena, expr_cast(tree, literal, column->type), NULL);
    Rel *rel =
        rel_values(tree, arena_list_of(job->arena, column, NULL), arena_list_of(job->arena, row, NULL));
    rel = rel_extend(tree, rel, "ordinal", narrow_ordinal(tree, column));
    const int64_t *numbers =
        run_numbers(job, rel_select(tree, rel, list_slice(tree, rel->columns, 1, 2)), error);
    if (numbers)
        *value = numbers[0];
    return numbers != NULL;
}

static bool choose_version(Job *job, const Table *table, const Rel *leaf, int64_t *version, GError **error)
{
    *version = table->version;
    if (leaf->version_as_of && !evaluate_ordinal(job, leaf->version_as_of, TYPE_BIGINT, version, error))
        return false;
    if (leaf->timestamp_as_of) {
        int64_t time_us = 0;
        if (!evaluate_ordinal(job, leaf->timestamp_as_of, TYPE_TIMESTAMP, &time_us, error))
            return false;
        *version = table_version_at(job->session->db, table, time_us / 1000);
    }
    if (*version >= table_oldest_version(table) && *version <= table->version)
        return true;
    int64_t oldest = table_oldest_version(table);
    const GPtrArray *first = table_commits(job->arena, job->session->db, table, oldest - 1, oldest);
    g_autoptr(GString) since = g_string_new(NULL);
    FOR_EACH (Commit, commit, first)
        timestamp_print(commit->time_ms * 1000, since);
    return fail_at(error, leaf->position,
                   "%s has no such version: it keeps versions %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT
                   ", from %s on",
                   table->name, oldest, table->version, since->str);
}

/* An update claims its tables, and publishes the views over them, before it builds them. */
static bool check_unbuilt(const Job *job, const Table *table, const Rel *leaf, GError **error)
{
    const cJSON *flow = json_get(job->request, "flow");
    if (flow)
        return !json_get(flow, "waits") || fail_waiting(error, table->name);
    const char *builder = json_string(job->request, "pipeline_id");
    if (!table->pipeline_id || g_strcmp0(builder, table->pipeline_id) == 0)
        return true;
    return fail_at(
        error, leaf->position,
        "%s has not been built yet: its first refresh is still to come, has failed, or waits for input",
        table->name);
}

static bool open_table(Job *job, const char *name, const Rel *leaf, const Type **schema, void **binding,
                       GError **error)
{
    Db *db = job->session->db;
    Input *input = known_input(job, name, leaf->stream);
    const Table *table = input ? store_of(input)->table : table_load(job->arena, db, name);
    if (!table || table->version == VERSION_NONE)
        return !table || check_unbuilt(job, table, leaf, error);
    /* Only a build names its pipeline, and it looks up only what that does not define. */
    const char *reader = json_string(job->request, "pipeline_id");
    if (reader && g_strcmp0(reader, table->pipeline_id) == 0 && leaf->name->len < 3)
        return fail_at(
            error, leaf->position,
            "this pipeline no longer defines the table, so it is not refreshed; to read what it last held, "
            "write %s",
            name);
    int64_t version = 0;
    if (!choose_version(job, table, leaf, &version, error))
        return false;
    const cJSON *metadata =
        version == table->version ? table->metadata : table_metadata_at(job->arena, db, table, version);
    if (!input || version != table->version) {
        input = add_input(job, table->name, (Store){.stream = leaf->stream, .table = table});
        input->append_only = json_bool(metadata, "append_only");
        store_set_version(job, input, version);
    }
    *binding = scan_of(job, input);
    *schema = type_from_json(job->arena, json_get(metadata, "schema"), error);
    if (!*schema)
        return false;
    store_of(input)->names = arena_list(job->arena);
    FOR_EACH (Field, field, (*schema)->fields)
        g_ptr_array_add(store_of(input)->names, (char *)field->name);
    return true;
}

static bool find_table(void *context, const char *name, const Rel *leaf, const Type **schema, void **binding,
                       GError **error)
{
    Job *job = context;
    db_begin(job->session->db);
    if (open_table(job, name, leaf, schema, binding, error))
        return db_end(job->session->db, error);
    db_rollback(job->session->db);
    return false;
}

static bool find_view(void *context, const char *name, const cJSON **saved, GError **error)
{
    Job *job = context;
    const char *builder = json_string(job->request, "pipeline_id");
    db_begin(job->session->db);
    *saved = arena_own(job->arena, views_find(job->session->db, name, builder), (GDestroyNotify)cJSON_Delete);
    return db_end(job->session->db, error);
}

static GPtrArray *table_names(void *context, GError **error)
{
    const Job *job = context;
    return catalog_table_names(job->session->db, error);
}

Surroundings store_surroundings(Job *job)
{
    return (Surroundings){.find_table = find_table,
                          .find_pushed = inbox_files_find,
                          .table_names = table_names,
                          .find_view = find_view,
                          .context = job,
                          .access = job->session->access,
                          .infer_schema = inference_find_schema};
}

void store_bind_files(Job *job, Rel *query)
{
    g_autoptr(GHashTable) bound = g_hash_table_new(NULL, NULL);
    const GPtrArray *leaves = rel_leaves(job->tree, query);
    FOR_EACH (Rel, leaf, leaves) {
        if (leaf->kind != REL_FILES || !g_hash_table_add(bound, leaf))
            continue;
        const FileSource *source = leaf->binding;
        leaf->binding =
            scan_of(job, add_input(job, source->path, (Store){.stream = leaf->stream, .source = source}));
    }
}

bool store_list_batch_files(Job *job, GError **error)
{
    FOR_EACH (Input, input, job->inputs) {
        const FileSource *source = store_of(input)->source;
        if (!source || store_of(input)->stream)
            continue;
        GPtrArray *files = listing_read(job->arena, source, job->session->access, error);
        if (!files)
            return false;
        if (files->len == 0 && !g_file_test(source->path, G_FILE_TEST_EXISTS))
            return fail(error, WEIR_ERROR_DATA, "read_files finds nothing at %s", source->path);
        store_set_source_files(input, files);
        if (!inference_study(job, input, error))
            return false;
    }
    return true;
}
