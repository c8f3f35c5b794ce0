#include "pipeline/builder.h"

#include "base/error.h"
#include "pipeline/dataset_check.h"
#include "pipeline/fingerprint.h"
#include "pipeline/order.h"
#include "pipeline/settings.h"
#include "pipeline/source_files.h"

/* The search for a likely spelling looks at every table, for each error. */
enum { MAX_FAILED_DATASETS = 200 };

typedef struct {
    Tree *tree; /* holds the statements */
    const BuildHooks *hooks;
    const Settings *settings;
    Datasets *datasets;
    GHashTable *unparsed_words; /* of the files that did not parse, in lower case: they may define these */
    bool lacks_sources;         /* some could not be read, and may define anything */
    bool lacks_flows;           /* some were refused, or may be in those files */
    GPtrArray *flow_statements;
    cJSON *graph, *errors;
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
    const GPtrArray *settings = statements ? source_settings(source) : NULL;
    FOR_EACH (SetStatement, setting, settings)
        if (statements && !dataset_check_setting(setting, error))
            statements = NULL;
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
        if (statement->kind == STATEMENT_FLOW) {
            g_ptr_array_add(build->flow_statements, statement);
        } else if (!datasets_add(build->datasets, statement, &error)) {
            report(build, error);
            g_clear_error(&error);
        }
}

/* Whether a file that could not be parsed or read may be the one that defines an unknown name. */
static bool may_be_unparsed(const Build *build, const Statement *scope, const GPtrArray *parts)
{
    if (!build->lacks_sources && !g_hash_table_size(build->unparsed_words))
        return false;
    const Datasets *datasets = build->datasets;
    const char *name = datasets_resolve(datasets->arena, datasets, scope, parts, scope->position, NULL);
    return name && !datasets_find(datasets, name) &&
           (build->lacks_sources || g_hash_table_contains(build->unparsed_words, strrchr(name, '.') + 1));
}

static void add_flows(Build *build)
{
    guint failed = 0;
    FOR_EACH (Statement, flow, build->flow_statements) {
        g_autoptr(GError) error = NULL;
        if (failed < MAX_FAILED_DATASETS && !may_be_unparsed(build, flow, flow->target) &&
            !datasets_add_flow(build->datasets, flow, &error)) {
            report(build, error);
            failed++;
        }
    }
    build->lacks_flows = failed || build->lacks_sources || g_hash_table_size(build->unparsed_words);
}

static bool reads_broken(const Build *build, const Node *node)
{
    FOR_EACH (Node, input, node->inputs)
        if (input->broken)
            return true;
    FOR_EACH (Feed, feed, node->dataset->feeds)
        FOR_EACH (Rel, leaf, feed->statement->tables)
            if (may_be_unparsed(build, feed->statement, leaf->name))
                return true;
    return !node->dataset->feeds->len && build->lacks_flows;
}

static void move_items(cJSON *graph, cJSON *part, const char *key)
{
    cJSON *items = json_get(part, key);
    while (items->child)
        cJSON_AddItemToArray(json_get(graph, key), cJSON_DetachItemViaPointer(items, items->child));
}

static bool check_dataset(Build *build, Dataset *dataset, GError **error)
{
    g_autoptr(cJSON) part = dataset_check(dataset, build->settings->configuration, build->hooks, error);
    if (!part || !dataset_take_part(build->tree->arena, dataset, part, error))
        return false;
    move_items(build->graph, part, "flows");
    move_items(build->graph, part, "views");
    return true;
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
    const cJSON *flows = cJSON_AddArrayToObject(graph, "flows"),
                *views = cJSON_AddArrayToObject(graph, "views");
    g_autoptr(GHashTable) unparsed_words = g_hash_table_new(g_str_hash, g_str_equal);
    Build build = {
        .tree = tree_new(arena),
        .hooks = hooks,
        .settings = settings,
        .datasets = datasets_new(arena, settings->defaults, hooks->pipeline_id),
        .unparsed_words = unparsed_words,
        .lacks_sources = lacks_sources,
        .flow_statements = arena_list(arena),
        .graph = graph,
        .errors = errors,
    };
    FOR_EACH (char, path, paths)
        add_file(&build, path);
    add_flows(&build);
    check_datasets(&build);
    if (cJSON_GetArraySize(errors) == earlier_errors && !flows->child && !views->child)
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
