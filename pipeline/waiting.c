#include "pipeline/waiting.h"

static void add_names(Lookup *lookup, const Statement *statement)
{
    FOR_EACH (Rel, leaf, statement->tables) {
        const char *name = datasets_resolve(lookup->tree->arena, lookup->datasets, statement, leaf->name,
                                            leaf->position, NULL);
        Dataset *dataset = name ? datasets_find(lookup->datasets, name) : NULL;
        if (dataset && dataset_is_view(dataset)) {
            if (!g_ptr_array_find(lookup->views, dataset, NULL))
                g_ptr_array_add(lookup->views, dataset);
        } else if (name && !g_ptr_array_find_with_equal_func(lookup->inputs, name, g_str_equal, NULL)) {
            g_ptr_array_add(lookup->inputs, (char *)name);
        }
    }
}

void waiting_find_inputs(Lookup *lookup, const Statement *statement)
{
    add_names(lookup, statement);
    FOR_EACH (Dataset, view, lookup->views)
        add_names(lookup, view->statement);
}

FlowDraft *waiting_draft(Tree *tree, const Dataset *table, const Feed *feed, const cJSON *configuration,
                         const GError *error)
{
    const Statement *statement = table->statement;
    Lookup *lookup = lookup_new(tree, table->owner, NULL, true);
    const Feed *named = feed ?: &(Feed){statement, table->full_name};
    waiting_find_inputs(lookup, named->statement);
    Flow *flow = ARENA_NEW(tree->arena, Flow);
    *flow = (Flow){
        .name = datasets_short_name(table->owner, named->full_name),
        .table = table->full_name,
        .table_name = datasets_short_name(table->owner, table->full_name),
        .waits = arena_own(tree->arena, g_utf8_make_valid(error->message, -1), g_free),
        .streaming = statement->kind == STATEMENT_STREAMING_TABLE,
        .expectations = statement->expectations,
        .properties = statement->properties,
        .comment = statement->comment,
        .position = named->statement->name_position,
        .configuration = configuration,
        .inputs = lookup->inputs,
        .once = named->statement->once,
        .always_runs = true,
    };
    FlowDraft *draft = ARENA_NEW(tree->arena, FlowDraft);
    *draft = (FlowDraft){table, feed, lookup, flow};
    return draft;
}
