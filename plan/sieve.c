#include "plan/sieve.h"

#include "plan/narrow.h"
#include "plan/shape.h"
#include "sql/analyse.h"

enum { ENOUGH_VALUES = 2, MOST_VALUES = 4 };

/* Numbers cost next to nothing, so texts are hashed only where those are too few. */
static GPtrArray *values_of(Tree *tree, const GPtrArray *keys)
{
    GPtrArray *values = arena_list(tree->arena);
    FOR_EACH (Column, key, keys) {
        Expr *ordinal = values->len < MOST_VALUES ? narrow_ordinal(tree, key) : NULL;
        if (ordinal)
            g_ptr_array_add(values, ordinal);
    }
    FOR_EACH (Column, key, keys)
        if (key->type->kind == TYPE_STRING && values->len < ENOUGH_VALUES)
            g_ptr_array_add(values, expr_template(tree, "weir_hash(?1)", expr_column(tree, key), NULL));
    return values;
}

Rel *sieve_values(Tree *tree, Rel *rows, const GPtrArray *keys)
{
    GPtrArray *values = values_of(tree, keys), *columns = arena_list(tree->arena);
    FOR_EACH (Expr, value, values)
        g_ptr_array_add(columns, column_new(tree, "value", value->type));
    /* For one key the engine has a filter of its own. */
    return keys->len > 1 && values->len ? rel_project(tree, rows, columns, values) : NULL;
}

Rel *sieve_apply(Tree *tree, int number, Rel *rows, const GPtrArray *keys)
{
    if (!number)
        return rows;
    Expr *passes =
        expr_copy(tree, expr_template(tree, "weir_sieve(?1, ?1)", expr_bigint(tree, number), NULL));
    passes->args = arena_concat(tree->arena, list_slice(tree, passes->args, 0, 1), values_of(tree, keys));
    return rel_filter(tree, rows, passes);
}
