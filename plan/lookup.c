#include "plan/lookup.h"

#include "plan/narrow.h"
#include "plan/shape.h"
#include "sql/analyse.h"

/* A few keys tell rows apart about as well as hundreds. */
enum { MOST_KEYS = 8 };

static bool is_exact_scalar(const Type *type)
{
    return type->kind != TYPE_NULL && type->kind <= TYPE_TIMESTAMP_NTZ && !type_is_floating(type);
}

/* The column of a key that can be computed for every stored row, whatever filters it had been behind. */
static Column *plain_source(Tree *tree, const Expr *key)
{
    while (key && key->kind != EXPR_COLUMN) {
        const Expr *operand = key->kind == EXPR_CAST ? key->args->pdata[0] : NULL;
        bool widens = operand && type_is_integer(operand->type) && type_is_integer(key->type) &&
                      operand->type->kind <= key->type->kind;
        key = widens ? operand : narrow_truncated_time(tree, key);
    }
    return key ? key->column : NULL;
}

static KeyLookup *lookup_of(Tree *tree, Rel *wanted)
{
    KeyLookup *lookup = ARENA_NEW(tree->arena, KeyLookup);
    *lookup = (KeyLookup){arena_list(tree->arena), wanted, arena_list(tree->arena)};
    return lookup;
}

/* With just the keys that are plainly made of `rel`'s columns. */
static KeyLookup *keys_within(Tree *tree, const KeyLookup *lookup, const Rel *rel)
{
    KeyLookup *within = lookup_of(tree, lookup->wanted);
    FOR_EACH (Expr, key, lookup->keys) {
        if (within->keys->len == MOST_KEYS || !is_exact_scalar(key->type) ||
            column_position(rel->columns, plain_source(tree, key)) < 0)
            continue;
        g_ptr_array_add(within->keys, key);
        g_ptr_array_add(within->wanted_keys, lookup->wanted_keys->pdata[key_index]);
    }
    return within;
}

typedef struct {
    const GPtrArray *columns, *values;
} Substitution;

static Expr *substitute(Expr *expr, void *context)
{
    const Substitution *substitution = context;
    int position = expr->kind == EXPR_COLUMN ? column_position(substitution->columns, expr->column) : -1;
    return position < 0 ? NULL : substitution->values->pdata[position];
}

/* The same keys, where `rel`'s columns are `values`. */
static KeyLookup *keys_below(Tree *tree, const KeyLookup *lookup, const Rel *rel, const GPtrArray *values)
{
    KeyLookup *below = lookup_of(tree, lookup->wanted);
    below->wanted_keys = lookup->wanted_keys;
    FOR_EACH (Expr, key, lookup->keys)
        g_ptr_array_add(below->keys,
                        expr_rewrite(tree, key, substitute, &(Substitution){rel->columns, values}));
    return below;
}

static Rel *narrow(Tree *tree, Rel *rel, const KeyLookup *above, bool nulls_match)
{
    KeyLookup *lookup = keys_within(tree, above, rel);
    if (lookup->keys->len == 0)
        return rel;
    Rel *copy = rel_copy(tree, rel);
    Scan *scan;
    switch (rel->kind) {
    case REL_TABLE:
        copy = rel_rescan(tree, rel, &scan);
        scan->lookup = lookup;
        return copy;
    case REL_PROJECT:
        lookup = keys_below(tree, lookup, rel, rel->exprs);
        G_GNUC_FALLTHROUGH;
    case REL_FILTER:
    case REL_GENERATE:
        copy->input = narrow(tree, rel->input, lookup, nulls_match);
        return copy;
    case REL_JOIN:
        if (narrow_suits_side(rel, true, nulls_match))
            copy->input = narrow(tree, rel->input, lookup, nulls_match);
        if (narrow_suits_side(rel, false, nulls_match) && rel->join != JOIN_SEMI && rel->join != JOIN_ANTI)
            copy->right = narrow(tree, rel->right, lookup, nulls_match);
        return copy;
    case REL_UNION_ALL:
        for (Rel **side = &copy->input; side; side = side == &copy->input ? &copy->right : NULL)
            *side = narrow(tree, *side, keys_below(tree, lookup, rel, expr_columns(tree, (*side)->columns)),
                           nulls_match);
        return copy;
    default:
        return rel;
    }
}

Rel *lookup_narrow(Tree *tree, Rel *rows, const GPtrArray *keys, Rel *wanted, const GPtrArray *wanted_keys,
                   bool nulls_match)
{
    return narrow(tree, rows, &(KeyLookup){(GPtrArray *)keys, wanted, (GPtrArray *)wanted_keys}, nulls_match);
}

static bool gives_same_rows_again(Tree *tree, Rel *rel)
{
    const GPtrArray *nodes = rel_nodes(tree, rel);
    FOR_EACH (Rel, node, nodes)
        if (node->kind == REL_FILES || node_volatile_call(tree, node))
            return false;
    return true;
}

Rel *lookup_partners(Tree *tree, Rel *rows, Rel *partner, Expr *condition)
{
    KeyLookup *lookup = lookup_of(tree, partner);
    GPtrArray *conditions = arena_list_of(tree->arena, condition, NULL);
    bool nulls_match = false;
    FOR_EACH (Expr, part, conditions) {
        if (expr_calls(part, "and"))
            g_ptr_array_extend(conditions, part->args, NULL, NULL);
        for (guint side = 0; side < 2 && (expr_calls(part, "=") || expr_calls(part, "<=>")); side++) {
            Expr *key = part->args->pdata[side], *wanted = part->args->pdata[!side];
            if (column_position(partner->columns, plain_source(tree, wanted)) < 0 ||
                !type_equal(key->type, wanted->type))
                continue;
            nulls_match = nulls_match || expr_calls(part, "<=>");
            g_ptr_array_add(lookup->keys, key);
            g_ptr_array_add(lookup->wanted_keys, wanted);
        }
    }
    return lookup->keys->len && gives_same_rows_again(tree, partner) ? narrow(tree, rows, lookup, nulls_match)
                                                                     : rows;
}

GPtrArray *lookup_values(Tree *tree, const GPtrArray *keys)
{
    GPtrArray *values = arena_list(tree->arena);
    FOR_EACH (Expr, key, keys)
        g_ptr_array_add(values,
                        narrow_ordinal_of(tree, key) ?: expr_template(tree, "weir_hash(?1)", key, NULL));
    return values;
}

static bool note_column(const Expr *expr, void *used)
{
    if (expr->kind == EXPR_COLUMN)
        g_hash_table_add(used, expr->column);
    return false;
}

/* Adds the columns below `node` that it needs, given those that are needed of it. */
static void note_needs(Tree *tree, const Rel *node, GHashTable *used)
{
    const GPtrArray *exprs = node->kind == REL_PROJECT ? node->exprs : rel_expressions(tree, node);
    FOR_EACH (Expr, expr, exprs)
        if (node->kind != REL_PROJECT || expr->kind != EXPR_COLUMN ||
            g_hash_table_contains(used, node->columns->pdata[expr_index]))
            expr_find(expr, note_column, used);
    if (!node->right || node->kind == REL_JOIN)
        return;
    FOR_EACH (Column, column, node->columns)
        if (node->kind != REL_UNION_ALL || g_hash_table_contains(used, column)) {
            g_hash_table_add(used, node->input->columns->pdata[column_index]);
            g_hash_table_add(used, node->right->columns->pdata[column_index]);
        }
}

void lookup_mark_unused(const Plan *plan)
{
    Tree *tree = plan->tree;
    g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
    GPtrArray *nodes = arena_list(tree->arena);
    FOR_EACH (Stage, stage, plan->stages) {
        FOR_EACH (Column, column, stage->query->columns)
            g_hash_table_add(used, column);
        FOR_EACH (Column, key, stage->keys)
            g_hash_table_add(used, key);
        g_ptr_array_extend(nodes, rel_nodes(tree, stage->query), NULL, NULL);
    }
    FOR_EACH (Rel, node, nodes) {
        if (node_subquery(tree, node))
            return;
        note_needs(tree, node, used);
    }
    FOR_EACH (Rel, node, nodes) {
        Scan *scan = node->kind == REL_TABLE ? node->binding : NULL;
        if (!scan)
            continue;
        scan->unused = arena_list(tree->arena);
        FOR_EACH (Column, column, node->columns)
            if (!g_hash_table_contains(used, column))
                g_ptr_array_add(scan->unused, column);
    }
}
