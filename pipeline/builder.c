#include "pipeline/builder.h"

#include "base/error.h"
#include "pipeline/definition.h"
#include "pipeline/fingerprint.h"
#include "pipeline/lookup.h"
#include "pipeline/order.h"
#include "pipeline/settings.h"
#include "pipeline/source_files.h"
#include "sql/build.h"

/* The search for a likely spelling looks at every table, for each error. */
enum { MAX_FAILED_DATASETS = 200 };

typedef struct {
    Tree *tree; /* holds the statements */
    const BuildHooks *hooks;
    const Settings *settings;
    Datasets *datasets;
    GHashTable *unparsed_words; /* of the files that did not parse, in lower case: they may define these */
    bool lacks_sources;         /* some could not be read, and may define anything */
    cJSON *flows, *errors;
} Build;

static void report(Build *build, const GError *error)
{
    g_autofree char *message = g_utf8_make_valid(error->message, -1);
    cJSON_AddItemToArray(build->errors, cJSON_CreateString(message));
}

static void remember_words(Build *build, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    char *lower = arena_own(build->tree->arena, g_utf8_strdown(valid, -1), g_free);
    for (char *word; (word = strsep(&lower, " \t\r\n.,;()`"));)
        g_hash_table_add(build->unparsed_words, word);
}

static GPtrArray *parse_file(Build *build, const char *path, GError **error)
{
    Arena *arena = build->tree->arena;
    const char *text = source_files_read(arena, path, error);
    if (!text) {
        build->lacks_sources = true;
        return NULL;
    }
    const Source *source = source_new(arena, path, 1, text, build->settings->parameters, error);
    GPtrArray *statements = source ? parse_statements(build->tree, source, error) : NULL;
    if (!statements)
        remember_words(build, source ? source_text(source) : text);
    return statements;
}

static void add_file(Build *build, const char *path)
{
    g_autoptr(GError) error = NULL;
    GPtrArray *statements = parse_file(build, path, &error);
    if (!statements)
        report(build, error);
    FOR_EACH (Statement, statement, statements)
        if (!datasets_add(build->datasets, statement, &error)) {
            report(build, error);
            g_clear_error(&error);
        }
}

static bool reads_broken(const Build *build, const Node *node)
{
    FOR_EACH (Node, input, node->inputs)
        if (input->broken)
            return true;
    if (!build->lacks_sources && !g_hash_table_size(build->unparsed_words))
        return false;
    FOR_EACH (Rel, leaf, node->dataset->statement->tables) {
        const Datasets *datasets = build->datasets;
        const char *name =
            table_name_full(datasets->arena, &datasets->defaults, leaf->name, leaf->position, NULL);
        if (name && !datasets_find(datasets, leaf->name, name) &&
            (build->lacks_sources || g_hash_table_contains(build->unparsed_words, strrchr(name, '.') + 1)))
            return true;
    }
    return false;
}

static void describe(const Flow *flow, cJSON *json)
{
    static const char *const actions[] = {[VIOLATION_COUNT] = "COUNT",
                                          [VIOLATION_DROP_ROW] = "DROP_ROW",
                                          [VIOLATION_FAIL_UPDATE] = "FAIL_UPDATE"};
    json_add_string(json, "name", flow->name);
    json_add_string(json, "table", flow->table);
    json_add_string(json, "type", flow->streaming ? "STREAMING_TABLE" : "MATERIALIZED_VIEW");
    cJSON *inputs = cJSON_AddArrayToObject(json, "inputs");
    FOR_EACH (char, input, flow->inputs)
        cJSON_AddItemToArray(inputs, cJSON_CreateString(input));
    cJSON_AddBoolToObject(json, "always_runs", flow->always_runs);
    json_add_string(json, "fingerprint", flow->fingerprint);
    cJSON_AddItemToObject(json, "schema", type_to_json(flow->schema));
    cJSON *expectations = cJSON_AddArrayToObject(json, "expectations");
    FOR_EACH (Expectation, expectation, flow->expectations) {
        cJSON *member = json_append_object(expectations);
        json_add_string(member, "name", expectation->name);
        json_add_string(member, "condition", expectation->condition_text);
        json_add_string(member, "action", actions[expectation->action]);
    }
    json_add_string(json, "comment", flow->comment);
}

static bool check_table(Build *build, Tree *tree, Dataset *table, GError **error)
{
    const BuildHooks *hooks = build->hooks;
    cJSON *json = json_append_object(build->flows);
    const Flow *flow = definition_analyse(tree, build->datasets, table, build->settings->configuration,
                                          &hooks->surroundings, json, error);
    if (!flow)
        return false;
    describe(flow, json);
    if (hooks->review && !hooks->review(hooks->context, tree, flow, json, error))
        return false;
    /* Its readers need the schema after this tree is gone. */
    table->schema = type_from_json(build->tree->arena, json_get(json, "schema"), error);
    return table->schema != NULL;
}

static bool check_dataset(Build *build, Dataset *dataset, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    Tree *tree = tree_new(arena);
    if (!dataset_is_view(dataset))
        return check_table(build, tree, dataset, error);
    Lookup *lookup = lookup_new(tree, build->datasets, &build->hooks->surroundings, true);
    QueryFacts facts;
    return lookup_dataset(lookup, dataset, &facts, error) != NULL;
}

static int compare_as_written(const void *left, const void *right)
{
    const Node *a = *(Node *const *)left, *b = *(Node *const *)right;
    return (int)a->dataset->index - (int)b->dataset->index;
}

static void check_datasets(Build *build)
{
    GPtrArray *nodes = order_datasets(build->datasets);
    guint failed = 0, unchecked = 0;
    FOR_EACH (Node, node, nodes) {
        unchecked += failed == MAX_FAILED_DATASETS;
        node->broken |= unchecked || reads_broken(build, node);
        if (!node->broken && !check_dataset(build, node->dataset, &node->error)) {
            node->broken = true;
            failed++;
        }
    }
    g_ptr_array_sort(nodes, compare_as_written);
    FOR_EACH (Node, node, nodes)
        if (node->error)
            report(build, node->error);
    if (unchecked)
        cJSON_AddItemToArray(
            build->errors,
            cJSON_CreateString(arena_printf(build->tree->arena,
                                            "too many errors: %u more datasets are not checked", unchecked)));
}

cJSON *builder_build(const cJSON *spec, const BuildHooks *hooks, cJSON *errors)
{
    g_autoptr(Arena) arena = arena_new();
    int earlier_errors = cJSON_GetArraySize(errors);
    GPtrArray *paths = source_files_find(arena, spec, hooks->surroundings.access, errors);
    bool lacks_sources = cJSON_GetArraySize(errors) > earlier_errors;
    const Settings *settings = settings_read(arena, spec, errors);
    if (!settings)
        return NULL;

    g_autoptr(cJSON) graph = cJSON_CreateObject();
    g_autoptr(GHashTable) unparsed_words = g_hash_table_new(g_str_hash, g_str_equal);
    Build build = {
        .tree = tree_new(arena),
        .hooks = hooks,
        .settings = settings,
        .datasets = datasets_new(arena, settings->defaults),
        .unparsed_words = unparsed_words,
        .lacks_sources = lacks_sources,
        .flows = cJSON_AddArrayToObject(graph, "flows"),
        .errors = errors,
    };
    FOR_EACH (char, path, paths)
        add_file(&build, path);
    check_datasets(&build);
    if (cJSON_GetArraySize(errors) == earlier_errors && !build.flows->child)
        cJSON_AddItemToArray(
            errors, cJSON_CreateString("the pipeline's SQL defines no streaming table or materialized view"));
    return cJSON_GetArraySize(errors) == earlier_errors ? g_steal_pointer(&graph) : NULL;
}

char *builder_stamp(const cJSON *spec, const Access *access, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(cJSON) errors = cJSON_CreateArray();
    GPtrArray *paths = source_files_find(arena, spec, access, errors);
    if (errors->child) {
        fail(error, WEIR_ERROR_INVALID, "%s", errors->child->valuestring);
        return NULL;
    }
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree char *spec_text = json_print(spec);
    fingerprint_add(digest, spec_text);
    FOR_EACH (char, path, paths) {
        const char *text = source_files_read(arena, path, error);
        if (!text)
            return NULL;
        fingerprint_add(digest, path);
        fingerprint_add(digest, text);
    }
    return g_strdup(g_checksum_get_string(digest));
}
