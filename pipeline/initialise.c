#include "pipeline/initialise.h"

#include <pthread.h>

#include "pipeline/bundle.h"
#include "pipeline/dataset_check.h"
#include "pipeline/order.h"

/* The search for a likely spelling looks at every table, for each error. */
enum { MAX_FAILED_DATASETS = 200 };

/* The analysis of one node. */
typedef struct {
    GPtrArray *readers; /* Node */
    guint unfinished_inputs;
    cJSON *part;
    GError *error;
} Check;

typedef struct {
    Arena *arena;
    Crew *crew;
    const Settings *settings;
    const BuildHooks *hooks;
    Datasets *datasets;
    GHashTable *unparsed_words; /* of what did not parse, in lower case: it may define these */
    bool lacks_sources;         /* some could not be read, and may define anything */
    bool lacks_flows;           /* some were refused, or may be in those files */
    cJSON *errors;

    GPtrArray *nodes;                                      /* inputs first */
    Check *checks;                                         /* by a node's rank */
    pthread_mutex_t lock;                                  /* guards unfinished_inputs and the two below */
    guint failed_ranks[MAX_FAILED_DATASETS], failed_count; /* the lowest, in order */
} Build;

static void report(Build *build, const char *message)
{
    g_autofree char *valid = g_utf8_make_valid(message, -1);
    cJSON_AddItemToArray(build->errors, cJSON_CreateString(valid));
}

static void remember_words(Build *build, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    char *lower = arena_own(build->arena, g_utf8_strdown(valid, -1), g_free);
    for (char *word; (word = strsep(&lower, " \t\r\n.,;()`"));)
        g_hash_table_add(build->unparsed_words, word);
}

static void add_yield(Build *build, const Yield *yield, GPtrArray *flows)
{
    build->lacks_sources |= yield->may_define_anything;
    FOR_EACH (char, message, yield->errors)
        report(build, message);
    FOR_EACH (char, text, yield->unparsed)
        remember_words(build, text);
    FOR_EACH (Statement, statement, yield->statements) {
        g_autoptr(GError) error = NULL;
        if (statement->kind == STATEMENT_FLOW)
            g_ptr_array_add(flows, statement);
        else if (!datasets_add(build->datasets, statement, &error))
            report(build, error->message);
    }
}

/* Whether a file that could not be parsed or read may be the one that defines an unknown name. */
static bool may_be_unparsed(const Build *build, Arena *arena, const Statement *scope, const GPtrArray *parts)
{
    if (!build->lacks_sources && !g_hash_table_size(build->unparsed_words))
        return false;
    const char *name = datasets_resolve(arena, build->datasets, scope, parts, scope->position, NULL);
    return name && !datasets_find(build->datasets, name) &&
           (build->lacks_sources || g_hash_table_contains(build->unparsed_words, strrchr(name, '.') + 1));
}

static void add_flows(Build *build, const GPtrArray *flows)
{
    guint failed = 0;
    FOR_EACH (Statement, flow, flows) {
        g_autoptr(GError) error = NULL;
        if (failed < MAX_FAILED_DATASETS && !may_be_unparsed(build, build->arena, flow, flow->target) &&
            !datasets_add_flow(build->datasets, flow, &error)) {
            report(build, error->message);
            failed++;
        }
    }
    build->lacks_flows = failed || build->lacks_sources || g_hash_table_size(build->unparsed_words);
}

static bool reads_broken(const Build *build, Arena *arena, const Node *node)
{
    FOR_EACH (Node, input, node->inputs)
        if (input->broken)
            return true;
    FOR_EACH (Feed, feed, node->dataset->feeds)
        FOR_EACH (Rel, leaf, feed->statement->tables)
            if (may_be_unparsed(build, arena, feed->statement, leaf->name))
                return true;
    return !node->dataset->feeds->len && build->lacks_flows;
}

/* Analysis stops where one worker, taking the nodes in order, would have had too many failures. The limit
 * only falls as failures come in, so all before it are analysed whatever the timing. */
static guint rank_limit(const Build *build)
{
    return build->failed_count == MAX_FAILED_DATASETS ? build->failed_ranks[MAX_FAILED_DATASETS - 1] + 1
                                                      : build->nodes->len;
}

static void note_failure(Build *build, guint rank)
{
    if (rank >= rank_limit(build))
        return;
    build->failed_count = MIN(build->failed_count + 1, MAX_FAILED_DATASETS);
    guint place = build->failed_count - 1;
    for (; place > 0 && build->failed_ranks[place - 1] > rank; place--)
        build->failed_ranks[place] = build->failed_ranks[place - 1];
    build->failed_ranks[place] = rank;
}

static void check_node(void *context, guint rank, Arena *arena)
{
    Build *build = context;
    Node *node = build->nodes->pdata[rank];
    Check *check = &build->checks[rank];
    pthread_mutex_lock(&build->lock);
    bool is_past_limit = rank >= rank_limit(build);
    pthread_mutex_unlock(&build->lock);

    if (!node->broken && !is_past_limit && !reads_broken(build, arena, node))
        check->part =
            dataset_check(node->dataset, build->settings->configuration, build->hooks, &check->error);
    node->broken = !check->part || !dataset_take_part(arena, node->dataset, check->part, &check->error);

    pthread_mutex_lock(&build->lock);
    if (check->error)
        note_failure(build, rank);
    FOR_EACH (Node, reader, check->readers)
        if (--build->checks[reader->rank].unfinished_inputs == 0)
            crew_release(build->crew, reader->rank);
    pthread_mutex_unlock(&build->lock);
}

static void check_nodes(Build *build)
{
    build->checks = arena_alloc(build->arena, build->nodes->len * sizeof(Check));
    FOR_EACH (Node, node, build->nodes) {
        FOR_EACH (Node, input, node->inputs) {
            /* Only a node that closes a cycle has an input that is not before it, and it is broken already.
             */
            if (input->rank >= node->rank)
                continue;
            Check *read = &build->checks[input->rank];
            read->readers = read->readers ?: arena_list(build->arena);
            g_ptr_array_add(read->readers, node);
            build->checks[node->rank].unfinished_inputs++;
        }
        if (!build->checks[node->rank].unfinished_inputs)
            crew_release(build->crew, node->rank);
    }
    crew_run_released(build->crew, build->nodes->len, check_node, build);
}

static void move_items(cJSON *graph, cJSON *part, const char *key)
{
    cJSON *items = json_get(part, key);
    while (items && items->child)
        cJSON_AddItemToArray(json_get(graph, key), cJSON_DetachItemViaPointer(items, items->child));
}

static cJSON *collect(Build *build)
{
    cJSON *graph = cJSON_CreateObject();
    cJSON_AddArrayToObject(graph, "flows");
    cJSON_AddArrayToObject(graph, "views");
    guint count = build->nodes->len, limit = rank_limit(build);
    g_autofree const GError **as_written = g_new0(const GError *, count);
    FOR_EACH (Node, node, build->nodes) {
        const Check *check = &build->checks[node->rank];
        as_written[node->dataset->index] = node->error ?: node->rank < limit ? check->error : NULL;
        arena_own(build->arena, check->error, (GDestroyNotify)g_error_free);
        move_items(graph, check->part, "flows");
        move_items(graph, check->part, "views");
        cJSON_Delete(check->part);
    }
    for (guint i = 0; i < count; i++)
        if (as_written[i])
            report(build, as_written[i]->message);
    if (limit < count)
        report(build, arena_printf(build->arena, "too many errors: %u more datasets are not checked",
                                   count - limit));
    return graph;
}

cJSON *initialise_graph(Crew *crew, const GPtrArray *yields, bool lacks_sources, const Settings *settings,
                        const BuildHooks *hooks, cJSON *errors)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GHashTable) unparsed_words = g_hash_table_new(g_str_hash, g_str_equal);
    Build build = {
        .arena = arena,
        .crew = crew,
        .settings = settings,
        .hooks = hooks,
        .datasets = datasets_new(arena, settings->defaults, hooks->pipeline_id),
        .unparsed_words = unparsed_words,
        .lacks_sources = lacks_sources,
        .errors = errors,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    GPtrArray *flows = arena_list(arena);
    FOR_EACH (Yield, yield, yields)
        add_yield(&build, yield, flows);
    add_flows(&build, flows);
    build.nodes = order_datasets(build.datasets, crew);
    check_nodes(&build);
    return collect(&build);
}
