#include "plan/shape.h"

#include "sql/analyse.h"
#include "sql/function.h"

static bool collect_subquery(const Expr *expr, void *pending)
{
    if (expr->query)
        g_ptr_array_add(pending, expr->query);
    return false;
}

GPtrArray *rel_nodes(Tree *tree, Rel *rel)
{
    GPtrArray *nodes = arena_list_of(tree->arena, rel, NULL);
    FOR_EACH (Rel, node, nodes) {
        if (node->input)
            g_ptr_array_add(nodes, node->input);
        if (node->right)
            g_ptr_array_add(nodes, node->right);
        const GPtrArray *exprs = rel_expressions(tree, node);
        FOR_EACH (Expr, expr, exprs)
            expr_find(expr, collect_subquery, nodes);
    }
    return nodes;
}

GPtrArray *rel_leaves(Tree *tree, Rel *rel)
{
    GPtrArray *leaves = arena_list(tree->arena);
    const GPtrArray *nodes = rel_nodes(tree, rel);
    FOR_EACH (Rel, node, nodes)
        if (node->kind == REL_TABLE || node->kind == REL_FILES)
            g_ptr_array_add(leaves, node);
    return leaves;
}

bool rel_reads_stream(Tree *tree, Rel *rel)
{
    return rel && (rel->stream || rel_reads_stream(tree, rel->input) || rel_reads_stream(tree, rel->right));
}

static Expr *find_in_node(Tree *tree, const Rel *rel, bool (*matches)(const Expr *, void *))
{
    const GPtrArray *exprs = rel_expressions(tree, rel);
    FOR_EACH (Expr, expr, exprs) {
        Expr *found = expr_find(expr, matches, NULL);
        if (found)
            return found;
    }
    return NULL;
}

static bool is_subquery(const Expr *expr, G_GNUC_UNUSED void *context)
{
    return expr->query != NULL;
}

static bool is_volatile(const Expr *expr, G_GNUC_UNUSED void *context)
{
    return expr->kind == EXPR_CALL && expr->function->is_volatile;
}

Expr *node_subquery(Tree *tree, const Rel *rel)
{
    return find_in_node(tree, rel, is_subquery);
}

Expr *node_volatile_call(Tree *tree, const Rel *rel)
{
    return find_in_node(tree, rel, is_volatile);
}

static bool is_column(const Expr *expr, void *column)
{
    return expr->kind == EXPR_COLUMN && expr->column == column;
}

GPtrArray *node_columns_used(Tree *tree, const Rel *rel, const GPtrArray *columns)
{
    const GPtrArray *exprs = rel_expressions(tree, rel);
    GPtrArray *used = arena_list(tree->arena);
    FOR_EACH (Column, column, columns) {
        bool is_used = false;
        FOR_EACH (Expr, expr, exprs)
            is_used = is_used || expr_find(expr, is_column, column);
        if (is_used)
            g_ptr_array_add(used, column);
    }
    return used;
}

int column_position(const GPtrArray *columns, const Column *column)
{
    FOR_EACH (Column, candidate, columns)
        if (candidate == column)
            return (int)candidate_index;
    return -1;
}

GPtrArray *list_slice(Tree *tree, const GPtrArray *list, guint first, guint end)
{
    GPtrArray *slice = arena_list(tree->arena);
    for (guint i = first; i < end; i++)
        g_ptr_array_add(slice, list->pdata[i]);
    return slice;
}

GPtrArray *columns_like(Tree *tree, const GPtrArray *columns)
{
    return columns_from_schema(tree, columns_to_schema(tree, columns));
}

Rel *rel_select(Tree *tree, Rel *input, GPtrArray *columns)
{
    bool same = columns->len == input->columns->len;
    FOR_EACH (Column, column, columns)
        same = same && column == input->columns->pdata[column_index];
    return same ? input : rel_project(tree, input, columns, expr_columns(tree, columns));
}

Rel *rel_relabel(Tree *tree, Rel *input, GPtrArray *columns)
{
    return rel_project(tree, input, columns, expr_columns(tree, input->columns));
}

Rel *rel_as_text(Tree *tree, Rel *input)
{
    GPtrArray *columns = arena_list(tree->arena);
    GPtrArray *values = arena_list(tree->arena);
    FOR_EACH (Column, column, input->columns) {
        const char *form = column->type->kind >= TYPE_ARRAY    ? "to_json(?1)"
                           : column->type->kind == TYPE_BINARY ? "weir_base64(?1)"
                                                               : "CAST(?1 AS STRING)";
        g_ptr_array_add(columns, column_new(tree, column->name, type_simple(TYPE_STRING)));
        g_ptr_array_add(values, expr_template(tree, form, expr_column(tree, column), NULL));
    }
    return rel_project(tree, input, columns, values);
}

Rel *rel_group(Tree *tree, Rel *input, const GPtrArray *keys, GPtrArray *calls)
{
    GPtrArray *columns = arena_list(tree->arena);
    FOR_EACH (Column, key, keys)
        g_ptr_array_add(columns, column_new(tree, key->name, key->type));
    FOR_EACH (Expr, call, calls)
        g_ptr_array_add(columns, column_new(tree, "value", call->type));
    return rel_aggregate(tree, input, columns, expr_columns(tree, keys ? keys : arena_list(tree->arena)),
                         calls ? calls : arena_list(tree->arena));
}

Rel *rel_extend(Tree *tree, Rel *input, const char *name, Expr *value)
{
    GPtrArray *columns = arena_concat(tree->arena, input->columns, NULL);
    GPtrArray *exprs = expr_columns(tree, columns);
    g_ptr_array_add(columns, column_new(tree, name, value->type));
    g_ptr_array_add(exprs, value);
    return rel_project(tree, input, columns, exprs);
}

Column *rel_last_column(const Rel *rel)
{
    return rel->columns->pdata[rel->columns->len - 1];
}

Rel *rel_with_input(Tree *tree, const Rel *rel, Rel *input)
{
    Rel *copy = rel_copy(tree, rel);
    copy->input = input;
    if (rel->kind == REL_FILTER || rel->kind == REL_SORT || rel->kind == REL_WINDOW ||
        rel->kind == REL_GENERATE)
        copy->columns =
            arena_concat(tree->arena, input->columns,
                         list_slice(tree, rel->columns, rel->input->columns->len, rel->columns->len));
    return copy;
}

Rel *rel_replace_base(Tree *tree, Rel *top, const Rel *base, Rel *replacement)
{
    return top == base ? replacement
                       : rel_with_input(tree, top, rel_replace_base(tree, top->input, base, replacement));
}

Rel *rel_repeat(Tree *tree, Rel *input, Expr *count)
{
    return rel_generate(tree, input, arena_list_of(tree->arena, column_new(tree, "copy", count->type), NULL),
                        expr_template(tree, "explode(sequence(1, ?1))", count, NULL));
}

Rel *rel_append(Tree *tree, Rel *first, Rel *second)
{
    return first && second ? rel_union_all(tree, first, second) : first ? first : second;
}

Input *input_of(const Rel *leaf)
{
    return ((const Scan *)leaf->binding)->input;
}

Rel *rel_scan(Tree *tree, GPtrArray *columns, Input *input, ScanMode mode)
{
    Scan *scan = ARENA_NEW(tree->arena, Scan);
    *scan = (Scan){.input = input, .mode = mode};
    return rel_table(tree, columns, scan);
}

Rel *rel_scan_placed(Tree *tree, const GPtrArray *columns, Input *input)
{
    GPtrArray *place = arena_list_of(tree->arena, column_new(tree, "file", type_simple(TYPE_BIGINT)),
                                     column_new(tree, "row", type_simple(TYPE_BIGINT)), NULL);
    return rel_scan(tree, arena_concat(tree->arena, columns, place), input, SCAN_PLACED);
}

Rel *rel_rescan(Tree *tree, const Rel *leaf, Scan **scan)
{
    Rel *copy = rel_copy(tree, leaf);
    *scan = copy->binding = ARENA_NEW(tree->arena, Scan);
    **scan = *(Scan *)leaf->binding;
    return copy;
}

Expr *expr_bigint(Tree *tree, int64_t value)
{
    return expr_literal(tree, type_simple(TYPE_BIGINT),
                        arena_printf(tree->arena, "%" G_GINT64_FORMAT, value));
}

/* Balanced, since a wide table has as many conditions as columns. */
static Expr *all_between(Tree *tree, const GPtrArray *conditions, guint first, guint end)
{
    guint middle = (first + end) / 2;
    return end - first == 1 ? conditions->pdata[first]
                            : expr_template(tree, "?1 AND ?2", all_between(tree, conditions, first, middle),
                                            all_between(tree, conditions, middle, end), NULL);
}

Expr *expr_all(Tree *tree, const GPtrArray *conditions)
{
    return conditions->len ? all_between(tree, conditions, 0, conditions->len) : NULL;
}

/* Built by hand, because Spark's comparison would refuse maps. */
Expr *expr_same(Tree *tree, Column *a, Column *b, bool nulls_match)
{
    Expr *same = expr_copy(
        tree, expr_template(tree, nulls_match ? "?1 <=> ?1" : "?1 = ?1", expr_bigint(tree, 0), NULL));
    same->args = arena_list_of(tree->arena, expr_column(tree, a), expr_column(tree, b), NULL);
    return same;
}

Expr *expr_copy(Tree *tree, const Expr *expr)
{
    Expr *copy = ARENA_NEW(tree->arena, Expr);
    *copy = *expr;
    return copy;
}
