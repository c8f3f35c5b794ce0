#include "daemon/flow_graph.h"

/* `writers` maps a table to the flows so far that write it: the graph has inputs before their readers. */
static void link_inputs(FlowNode *node, GHashTable *writers)
{
    const cJSON *input;
    cJSON_ArrayForEach (input, json_get(node->json, "inputs")) {
        GPtrArray *flows = g_hash_table_lookup(writers, input->valuestring);
        FOR_EACH (FlowNode, writer, flows) {
            g_ptr_array_add(node->inputs, writer);
            g_ptr_array_add(writer->dependants, node);
        }
    }
}

static void add_writer(Arena *arena, GHashTable *writers, const char *table, FlowNode *node)
{
    if (!g_hash_table_contains(writers, table))
        g_hash_table_insert(writers, (char *)table, arena_list(arena));
    g_ptr_array_add(g_hash_table_lookup(writers, table), node);
}

static void measure_chains(GPtrArray *nodes, GHashTable *last_ms)
{
    for (guint i = nodes->len; i-- > 0;) {
        FlowNode *node = nodes->pdata[i];
        node->chain_ms += 1 + (last_ms ? GPOINTER_TO_INT(g_hash_table_lookup(last_ms, node->table)) : 0);
        FOR_EACH (FlowNode, input, node->inputs)
            input->chain_ms = MAX(input->chain_ms, node->chain_ms);
    }
}

typedef struct {
    guint placed_inputs;
    bool placed;
    bool begun; /* it or something upstream is placed */
    bool fetched_inputs;
} Visit;

static void push_reversed(GPtrArray *stack, const GPtrArray *nodes)
{
    for (guint i = nodes->len; i-- > 0;)
        g_ptr_array_add(stack, nodes->pdata[i]);
}

static void mark_begun(FlowNode *start, Visit *visits)
{
    g_autoptr(GPtrArray) stack = g_ptr_array_new();
    g_ptr_array_add(stack, start);
    while (stack->len > 0) {
        FlowNode *node = g_ptr_array_steal_index(stack, stack->len - 1);
        if (!visits[node->position].begun)
            push_reversed(stack, node->dependants);
        visits[node->position].begun = true;
    }
}

/* Depth first. A flow that lacks an input which nothing has begun, such as a lookup table, counts that input
 * into its own branch. If the input lies on another branch that has begun, the flow follows that branch. */
static void order_branches(const GPtrArray *nodes)
{
    g_autofree Visit *visits = g_new0(Visit, nodes->len);
    g_autoptr(GPtrArray) stack = g_ptr_array_new();
    push_reversed(stack, nodes);
    for (int next = 0; stack->len > 0;) {
        FlowNode *node = g_ptr_array_steal_index(stack, stack->len - 1);
        Visit *visit = &visits[node->position];
        if (!visit->placed && visit->placed_inputs == node->inputs->len) {
            visit->placed = true;
            node->branch_order = next++;
            mark_begun(node, visits);
            FOR_EACH (FlowNode, dependant, node->dependants)
                visits[dependant->position].placed_inputs++;
            push_reversed(stack, node->dependants);
        } else if (!visit->placed && !visit->fetched_inputs) {
            visit->fetched_inputs = true;
            FOR_EACH (FlowNode, input, node->inputs)
                if (!visits[input->position].begun)
                    g_ptr_array_add(stack, input);
        }
    }
}

GPtrArray *flow_graph_new(Arena *arena, const cJSON *graph, GHashTable *last_ms)
{
    GPtrArray *nodes = arena_list(arena);
    g_autoptr(GHashTable) writers = g_hash_table_new(g_str_hash, g_str_equal);
    const cJSON *flow;
    cJSON_ArrayForEach (flow, json_get(graph, "flows")) {
        FlowNode *node = ARENA_NEW(arena, FlowNode);
        *node = (FlowNode){.position = (int)nodes->len,
                           .json = flow,
                           .name = json_string(flow, "name"),
                           .table = json_string(flow, "table"),
                           .inputs = arena_list(arena),
                           .dependants = arena_list(arena)};
        link_inputs(node, writers);
        g_ptr_array_add(nodes, node);
        add_writer(arena, writers, node->table, node);
        if (json_get(flow, "quarantine"))
            add_writer(arena, writers, json_string(flow, "quarantine"), node);
    }
    measure_chains(nodes, last_ms);
    order_branches(nodes);
    return nodes;
}
