/* Grouping sets as a plain aggregate: each row is repeated for each set, with NULL for the keys that the set
 * leaves out. So the planner keeps them up to date as it does any other. */
#include "sql/analyser.h"

static int key_position(const GPtrArray *keys, const Expr *key)
{
    FOR_EACH (Expr, known, keys)
        if (expr_equal(known, key))
            return (int)known_index;
    return -1;
}

/* As in grouping_id(), the last key has the lowest bit. */
static uint64_t key_bit(const GPtrArray *keys, int position)
{
    return UINT64_C(1) << (keys->len - 1 - position);
}

static Expr *bits_literal(Tree *tree, uint64_t bits)
{
    return expr_literal(tree, type_simple(TYPE_BIGINT),
                        arena_printf(tree->arena, "%" G_GINT64_FORMAT, (int64_t)bits));
}

static GPtrArray *distinct_keys(Analyser *analyser, const Rel *select, const GPtrArray *mentions)
{
    GPtrArray *keys = arena_list(analyser->arena);
    FOR_EACH (Expr, key, mentions) {
        Position position = ((Expr *)select->keys->pdata[key_index])->position;
        if (key_position(keys, key) >= 0)
            continue;
        /* Which of the query's equal constants a set leaves out would be a guess. */
        if (!has_column(key))
            return refuse(analyser, position,
                          "a constant key of grouping sets is not supported; make it a column of a subquery");
        if (keys->len == MAX_GROUPING_KEYS)
            return refuse(analyser, position, "grouping sets may have at most %d keys", MAX_GROUPING_KEYS);
        g_ptr_array_add(keys, key);
    }
    return keys;
}

GroupingSets *analyse_sets(Analyser *analyser, const Rel *select, const GPtrArray *mentions)
{
    GroupingSets *sets = ARENA_NEW(analyser->arena, GroupingSets);
    if (!(sets->keys = distinct_keys(analyser, select, mentions)))
        return NULL;
    g_autoptr(GHashTable) positions = g_hash_table_new(NULL, NULL);
    FOR_EACH (Expr, written, select->keys)
        g_hash_table_insert(positions, written,
                            GINT_TO_POINTER(key_position(sets->keys, mentions->pdata[written_index])));
    uint64_t all = sets->keys->len ? UINT64_MAX >> (MAX_GROUPING_KEYS - sets->keys->len) : 0;
    sets->ids = arena_list(analyser->arena);
    FOR_EACH (GPtrArray, set, select->syntax->sets) {
        if (!analyser_enter(analyser, select->position))
            return NULL;
        analyser->depth--;
        uint64_t left_out = all;
        FOR_EACH (Expr, written, set)
            left_out &= ~key_bit(sets->keys, GPOINTER_TO_INT(g_hash_table_lookup(positions, written)));
        g_ptr_array_add(sets->ids, bits_literal(analyser->tree, left_out));
    }
    sets->id = column_new(analyser->tree, "grouping_id", type_simple(TYPE_BIGINT));
    return sets;
}

Expr *sets_grouping_call(Analyser *analyser, const GroupingSets *sets, const Expr *call)
{
    Tree *tree = analyser->tree;
    if (!sets)
        return refuse(analyser, call->position, "%s needs ROLLUP, CUBE or GROUPING SETS", call->text);
    Expr *id = expr_column(tree, sets->id);
    if (expr_calls(call, "grouping_id"))
        return !call->args->len || exprs_equal(call->args, sets->keys)
                   ? id
                   : refuse(analyser, call->position, "%s takes nothing, or all keys of GROUP BY in order",
                            call->text);
    int position = key_position(sets->keys, call->args->pdata[0]);
    if (position < 0)
        return refuse(analyser, call->position, "%s takes a key of GROUP BY", call->text);
    return expr_template(tree, "if(?1 & ?2 = 0, 0Y, 1Y)", id,
                         bits_literal(tree, key_bit(sets->keys, position)), NULL);
}

Rel *sets_aggregate(Analyser *analyser, const GroupingSets *sets, const Rel *plain)
{
    Tree *tree = analyser->tree;
    /* A set that is given twice makes its groups twice, so its number is a key too. */
    Column *number = column_new(tree, "set", type_simple(TYPE_INT));
    GPtrArray *added = arena_list_of(tree->arena, number, column_new(tree, "id", sets->id->type), NULL);
    Expr *ids = bind_call(analyser, plain->position, "array", sets->ids);
    Rel *rows = rel_generate(tree, plain->input, added, expr_template(tree, "posexplode(?1)", ids, NULL));
    GPtrArray *keys = expr_columns(tree, added);
    FOR_EACH (Expr, key, plain->keys)
        g_ptr_array_add(keys,
                        expr_template(tree, "CASE WHEN ?1 & ?2 = 0 THEN ?3 END", keys->pdata[1],
                                      bits_literal(tree, key_bit(sets->keys, (int)key_index)), key, NULL));
    GPtrArray *own = arena_list_of(tree->arena, column_new(tree, "set", number->type), sets->id, NULL);
    return rel_aggregate(tree, rows, arena_concat(tree->arena, own, plain->columns), keys, plain->exprs);
}
