#include "plan/slice.h"

#include "plan/cost.h"
#include "plan/narrow.h"
#include "plan/shape.h"
#include "sql/analyse.h"
#include "sql/function.h"

#define HOUR_US INT64_C(3600000000)

/* The current time is pinned for all slices. A random value is not, and could put a row into two slices or
 * none. */
static bool is_random(const Expr *expr, G_GNUC_UNUSED void *context)
{
    return expr->kind == EXPR_CALL && expr->function->is_volatile && !narrow_is_time(expr->type);
}

bool slice_is_possible(Tree *tree, const Stage *stage)
{
    if (stage->kind == STAGE_RECOMPUTE || (stage->kind != STAGE_ROWS && stage->keys->len == 0))
        return false;
    const GPtrArray *nodes = rel_nodes(tree, stage->query);
    FOR_EACH (Rel, node, nodes) {
        const GPtrArray *exprs = rel_expressions(tree, node);
        FOR_EACH (Expr, expr, exprs)
            if (expr_find(expr, is_random, NULL))
                return false;
    }
    return true;
}

static Column *time_key(const Stage *stage)
{
    FOR_EACH (Column, key, stage->keys)
        if (narrow_is_time(key->type))
            return key;
    return NULL;
}

Rel *slice_time_histogram(Tree *tree, const Stage *stage)
{
    Column *key = time_key(stage);
    if (!key)
        return NULL;
    Expr *ordinal = narrow_ordinal(tree, key);
    int64_t span = key->type->kind == TYPE_DATE ? 1 : HOUR_US;
    Expr *stretch =
        span == 1 ? ordinal : expr_template(tree, "?1 DIV ?2", ordinal, expr_bigint(tree, span), NULL);
    Rel *rows = rel_extend(tree, stage->input, "stretch", stretch);
    Rel *counts = rel_group(tree, rows, arena_list_of(tree->arena, rel_last_column(rows), NULL),
                            arena_list_of(tree->arena, expr_template(tree, "count(*)", NULL), NULL));
    GPtrArray *values = expr_columns(tree, counts->columns);
    values->pdata[0] =
        expr_template(tree, "(?1 + 1) * ?2 - 1", values->pdata[0], expr_bigint(tree, span), NULL);
    return rel_project(tree, counts, columns_like(tree, counts->columns), values);
}

static Rel *within_time(Tree *tree, Rel *rows, Column *key, Range time)
{
    Expr *inside = expr_template(
        tree, time.with_nulls ? "?1 IS NULL OR ?1 BETWEEN ?2 AND ?3" : "?1 BETWEEN ?2 AND ?3",
        narrow_ordinal(tree, key), expr_bigint(tree, time.low), expr_bigint(tree, time.high), NULL);
    return rel_filter(tree, narrow_to_range(tree, rows, key, time), inside);
}

static Expr *hash_of(Tree *tree, const GPtrArray *keys)
{
    Expr *hash = expr_copy(tree, expr_template(tree, "weir_hash(1)", NULL));
    hash->args = expr_columns(tree, keys);
    return hash;
}

Rel *slice_group_estimate(Tree *tree, const Stage *stage)
{
    Expr *count = expr_template(tree, "weir_about_distinct(?1)", hash_of(tree, stage->keys), NULL);
    return rel_group(tree, stage->input, NULL, arena_list_of(tree->arena, count, NULL));
}

static Rel *within_hashes(Tree *tree, Rel *rows, const GPtrArray *keys, Share share)
{
    const int64_t hashes = INT64_C(1) << 31;
    Rel *hashed = rel_extend(tree, rows, "hash", hash_of(tree, keys));
    Expr *inside = expr_template(tree, "?1 BETWEEN ?2 AND ?3", expr_column(tree, rel_last_column(hashed)),
                                 expr_bigint(tree, hashes * share.index / share.count),
                                 expr_bigint(tree, hashes * (share.index + 1) / share.count - 1), NULL);
    return rel_select(tree, rel_filter(tree, hashed, inside), rows->columns);
}

static Rel *share_of_files(Tree *tree, Rel *rel, Share share)
{
    if (rel->kind == REL_VALUES || (rel->kind == REL_JOIN && rel->join == JOIN_FULL))
        return share.index == 0 ? rel : rel_values(tree, rel->columns, arena_list(tree->arena));
    if (!rel->input) {
        Scan *scan;
        Rel *leaf = rel_rescan(tree, rel, &scan);
        scan->share = share;
        return leaf;
    }
    Rel *copy = rel_copy(tree, rel);
    bool by_right = rel->kind == REL_JOIN && rel->join == JOIN_INNER &&
                    cost_estimate(rel->right).rows > cost_estimate(rel->input).rows;
    if (!by_right)
        copy->input = share_of_files(tree, rel->input, share);
    if (by_right || rel->kind == REL_UNION_ALL)
        copy->right = share_of_files(tree, rel->right, share);
    return copy;
}

Rel *slice_query(Tree *tree, const Stage *stage, Slice slice)
{
    if (stage->kind == STAGE_RECOMPUTE)
        return stage->query;
    if (stage->kind == STAGE_ROWS)
        return slice.share.count > 1 ? share_of_files(tree, stage->query, slice.share) : stage->query;
    Rel *rows = stage->input;
    if (slice.time.low != INT64_MIN || slice.time.high != INT64_MAX)
        rows = within_time(tree, rows, time_key(stage), slice.time);
    if (slice.share.count > 1)
        rows = within_hashes(tree, rows, stage->keys, slice.share);
    return rel_replace_base(tree, stage->query, stage->input, rows);
}
