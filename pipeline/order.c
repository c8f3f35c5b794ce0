#include "pipeline/order.h"

#include "pipeline/quarantine_table.h"

/* A long cycle is shown by its first names. */
enum { MAX_SHOWN_NAMES = 20 };

typedef enum { UNSEEN, ON_PATH, PLACED } Progress;

typedef struct {
    Node node;
    GPtrArray *references; /* Rel: where the query names each of node.inputs */
    Progress progress;
    guint next_input, depth;
} Visit;

static void link_inputs(Arena *arena, const Datasets *datasets, const Statement *statement, Visit *visit,
                        Visit *visits)
{
    FOR_EACH (Rel, leaf, statement->tables) {
        /* Analysis reports the names that are unfit. */
        const char *name = datasets_resolve(arena, datasets, statement, leaf->name, leaf->position, NULL);
        const Dataset *input =
            name ? datasets_find(datasets, name) ?: quarantine_owner(datasets, name) : NULL;
        if (!input)
            continue;
        g_ptr_array_add(visit->node.inputs, &visits[input->index]);
        g_ptr_array_add(visit->references, leaf);
    }
}

typedef struct {
    const Datasets *datasets;
    Visit *visits;
} Linking;

static void link_node(void *context, guint index, Arena *arena)
{
    const Linking *linking = context;
    Dataset *dataset = linking->datasets->list->pdata[index];
    Visit *visit = &linking->visits[index];
    *visit = (Visit){{dataset, arena_list(arena)}, arena_list(arena)};
    FOR_EACH (Feed, feed, dataset->feeds)
        link_inputs(arena, linking->datasets, feed->statement, visit, linking->visits);
}

/* The last of `path` reads `start`, which is on the path too. */
static void report_cycle(const Datasets *datasets, const GPtrArray *path, const Visit *start)
{
    Visit *last = path->pdata[path->len - 1];
    if (last->node.error)
        return;
    const char *name = datasets_short_name(datasets, last->node.dataset->full_name);
    g_autoptr(GString) names = g_string_new(name);
    guint shown_end = MIN(path->len - 1, start->depth + MAX_SHOWN_NAMES);
    for (guint i = start->depth; i < shown_end; i++) {
        const Node *node = path->pdata[i];
        g_string_append_printf(names, " -> %s", datasets_short_name(datasets, node->dataset->full_name));
    }
    if (shown_end < path->len - 1)
        g_string_append_printf(names, " -> (%u more)", path->len - 1 - shown_end);
    const Rel *reference = last->references->pdata[last->next_input - 1];
    fail_at(&last->node.error, reference->position, "`%s` reads itself through a cycle: %s -> %s", name,
            names->str, name);
    arena_own(datasets->arena, last->node.error, (GDestroyNotify)g_error_free);
    last->node.broken = true;
}

static void enter(GPtrArray *path, Visit *visit)
{
    visit->progress = ON_PATH;
    visit->depth = path->len;
    g_ptr_array_add(path, visit);
}

GPtrArray *order_datasets(const Datasets *datasets, Crew *crew)
{
    Visit *visits = arena_alloc(datasets->arena, datasets->list->len * sizeof(Visit));
    crew_run(crew, datasets->list->len, link_node, &(Linking){datasets, visits});
    GPtrArray *order = arena_list(datasets->arena), *path = arena_list(datasets->arena);
    for (guint i = 0; i < datasets->list->len; i++) {
        if (visits[i].progress == UNSEEN)
            enter(path, &visits[i]);
        while (path->len) {
            Visit *visit = path->pdata[path->len - 1];
            if (visit->next_input == visit->node.inputs->len) {
                visit->progress = PLACED;
                visit->node.rank = order->len;
                g_ptr_array_add(order, g_ptr_array_steal_index(path, path->len - 1));
                continue;
            }
            Visit *input = visit->node.inputs->pdata[visit->next_input++];
            if (input->progress == UNSEEN)
                enter(path, input);
            else if (input->progress == ON_PATH)
                report_cycle(datasets, path, input);
        }
    }
    return order;
}
