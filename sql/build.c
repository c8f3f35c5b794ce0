#include "sql/build.h"

#include "sql/function.h"

Tree *tree_new(Arena *arena)
{
    Tree *tree = ARENA_NEW(arena, Tree);
    *tree = (Tree){.arena = arena, .now_us = g_get_real_time()};
    return tree;
}

Column *column_new(Tree *tree, const char *name, const Type *type)
{
    Column *column = ARENA_NEW(tree->arena, Column);
    *column = (Column){++tree->last_column_id, arena_strdup(tree->arena, name), type};
    return column;
}

GPtrArray *columns_from_schema(Tree *tree, const Type *schema)
{
    GPtrArray *columns = arena_list(tree->arena);
    FOR_EACH (Field, field, schema->fields)
        g_ptr_array_add(columns, column_new(tree, field->name, field->type));
    return columns;
}

const Type *columns_to_schema(Tree *tree, const GPtrArray *columns)
{
    GPtrArray *fields = arena_list(tree->arena);
    FOR_EACH (Column, column, columns)
        g_ptr_array_add(fields, field_new(tree->arena, column->name, column->type));
    return type_struct(tree->arena, fields);
}

Expr *expr_new(Tree *tree, Expr value)
{
    Expr *expr = ARENA_NEW(tree->arena, Expr);
    *expr = value;
    return expr;
}

Expr *expr_column(Tree *tree, Column *column)
{
    return expr_new(tree, (Expr){EXPR_COLUMN, .type = column->type, .column = column});
}

GPtrArray *expr_columns(Tree *tree, const GPtrArray *columns)
{
    GPtrArray *exprs = arena_list(tree->arena);
    FOR_EACH (Column, column, columns)
        g_ptr_array_add(exprs, expr_column(tree, column));
    return exprs;
}

Expr *expr_literal(Tree *tree, const Type *type, const char *text)
{
    return expr_new(tree, (Expr){EXPR_LITERAL, .type = type, .text = arena_strdup(tree->arena, text)});
}

Expr *expr_cast(Tree *tree, Expr *value, const Type *type)
{
    if (type_equal(value->type, type))
        return value;
    if (value->kind == EXPR_LITERAL && !value->text)
        return expr_new(tree, (Expr){EXPR_LITERAL, value->position, type});
    return expr_new(
        tree, (Expr){EXPR_CAST, value->position, type, .args = arena_list_of(tree->arena, value, NULL)});
}

Expr *expr_string(Tree *tree, const char *value)
{
    return expr_literal(tree, type_simple(TYPE_STRING), value);
}

Expr *expr_struct(Tree *tree, const Type *type, const GPtrArray *values)
{
    GPtrArray *args = arena_list(tree->arena);
    FOR_EACH (Field, field, type->fields) {
        g_ptr_array_add(args, expr_string(tree, field->name));
        g_ptr_array_add(args, values->pdata[field_index]);
    }
    const Function *function = function_find("named_struct");
    return expr_new(
        tree, (Expr){EXPR_CALL, .type = type, .text = function->name, .function = function, .args = args});
}

bool expr_calls(const Expr *expr, const char *name)
{
    return expr->kind == EXPR_CALL && expr->function && g_str_equal(expr->function->name, name);
}

bool exprs_equal(const GPtrArray *a, const GPtrArray *b)
{
    if (list_length(a) != list_length(b))
        return false;
    FOR_EACH (Expr, expr, a)
        if (!expr_equal(expr, b->pdata[expr_index]))
            return false;
    return true;
}

static bool window_equal(const Window *a, const Window *b)
{
    if (!a || !b)
        return a == b;
    if (list_length(a->order) != list_length(b->order))
        return false;
    FOR_EACH (SortKey, key, a->order) {
        const SortKey *other = b->order->pdata[key_index];
        if (key->descending != other->descending || key->nulls_first != other->nulls_first ||
            !expr_equal(key->expr, other->expr))
            return false;
    }
    return exprs_equal(a->partition, b->partition) && a->by_rows == b->by_rows &&
           a->start.kind == b->start.kind && expr_equal(a->start.offset, b->start.offset) &&
           a->end.kind == b->end.kind && expr_equal(a->end.offset, b->end.offset);
}

/* The parameters of the lambdas that two expressions stand in. */
typedef struct Pairing {
    const GPtrArray *first, *second;
    const struct Pairing *outer;
} Pairing;

static bool same_parameter(const Pairing *pairing, const Column *a, const Column *b)
{
    for (; pairing; pairing = pairing->outer)
        FOR_EACH (Column, parameter, pairing->first)
            if (parameter == a)
                return pairing->second->pdata[parameter_index] == b;
    return a == b;
}

static bool equal_within(const Pairing *outer, const Expr *a, const Expr *b)
{
    if (a == b || !a || !b)
        return a == b;
    if (a->kind != b->kind || !type_equal(a->type, b->type))
        return false;
    if (a->kind == EXPR_LITERAL)
        return g_strcmp0(a->text, b->text) == 0;
    if (a->kind == EXPR_COLUMN)
        return a->column->id == b->column->id;
    if (a->kind == EXPR_PARAMETER)
        return same_parameter(outer, a->column, b->column);
    if (a->function != b->function || a->query != b->query || a->distinct != b->distinct ||
        a->ignore_nulls != b->ignore_nulls || a->is_try != b->is_try ||
        list_length(a->args) != list_length(b->args) ||
        list_length(a->parameters) != list_length(b->parameters))
        return false;
    Pairing pairing = {a->parameters, b->parameters, outer};
    FOR_EACH (Expr, arg, a->args)
        if (!equal_within(a->parameters ? &pairing : outer, arg, b->args->pdata[arg_index]))
            return false;
    return expr_equal(a->filter, b->filter) && window_equal(a->window, b->window);
}

bool expr_equal(const Expr *a, const Expr *b)
{
    return equal_within(NULL, a, b);
}

typedef bool Matcher(const Expr *expr, void *context);

static void push_reversed(GPtrArray *stack, const GPtrArray *exprs)
{
    for (guint i = list_length(exprs); i > 0; i--)
        g_ptr_array_add(stack, exprs->pdata[i - 1]);
}

/* Without recursion: before analysis nothing has bounded the depth of a chain of operators. */
Expr *expr_find(Expr *expr, Matcher *matches, void *context)
{
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    while (expr && !matches(expr, context)) {
        if (expr->window) {
            for (guint i = list_length(expr->window->order); i > 0; i--)
                g_ptr_array_add(pending, ((SortKey *)expr->window->order->pdata[i - 1])->expr);
            push_reversed(pending, expr->window->partition);
        }
        if (expr->filter)
            g_ptr_array_add(pending, expr->filter);
        push_reversed(pending, expr->args);
        for (expr = NULL; !expr && pending->len;)
            expr = g_ptr_array_steal_index(pending, pending->len - 1);
    }
    return expr;
}

typedef struct {
    Tree *tree;
    Expr *(*replace)(Expr *expr, void *context);
    void *context;
} Rewriter;

static Expr *rewrite(const Rewriter *rewriter, Expr *expr);

static GPtrArray *rewrite_list(const Rewriter *rewriter, const GPtrArray *exprs)
{
    GPtrArray *copies = exprs ? arena_list(rewriter->tree->arena) : NULL;
    FOR_EACH (Expr, expr, exprs)
        g_ptr_array_add(copies, rewrite(rewriter, expr));
    return copies;
}

static GPtrArray *rewrite_order(const Rewriter *rewriter, const GPtrArray *order)
{
    GPtrArray *copies = order ? arena_list(rewriter->tree->arena) : NULL;
    FOR_EACH (SortKey, key, order) {
        SortKey *copy = ARENA_NEW(rewriter->tree->arena, SortKey);
        *copy = (SortKey){rewrite(rewriter, key->expr), key->descending, key->nulls_first};
        g_ptr_array_add(copies, copy);
    }
    return copies;
}

static Rel *rewrite_rel(const Rewriter *rewriter, const Rel *rel)
{
    if (!rel)
        return NULL;
    Rel *copy = rel_copy(rewriter->tree, rel);
    copy->input = rewrite_rel(rewriter, rel->input);
    copy->right = rewrite_rel(rewriter, rel->right);
    copy->exprs = rewrite_list(rewriter, rel->exprs);
    copy->keys = rewrite_list(rewriter, rel->keys);
    copy->condition = rewrite(rewriter, rel->condition);
    copy->order = rewrite_order(rewriter, rel->order);
    copy->rows = rel->rows ? arena_list(rewriter->tree->arena) : NULL;
    FOR_EACH (GPtrArray, row, rel->rows)
        g_ptr_array_add(copy->rows, rewrite_list(rewriter, row));
    return copy;
}

static Expr *rewrite(const Rewriter *rewriter, Expr *expr)
{
    Expr *replacement = expr ? rewriter->replace(expr, rewriter->context) : NULL;
    if (replacement || !expr)
        return replacement;
    Expr *copy = expr_new(rewriter->tree, *expr);
    copy->args = rewrite_list(rewriter, expr->args);
    copy->filter = rewrite(rewriter, expr->filter);
    copy->query = rewrite_rel(rewriter, expr->query);
    if (expr->window) {
        copy->window = ARENA_NEW(rewriter->tree->arena, Window);
        *copy->window = *expr->window;
        copy->window->partition = rewrite_list(rewriter, expr->window->partition);
        copy->window->order = rewrite_order(rewriter, expr->window->order);
    }
    return copy;
}

Expr *expr_rewrite(Tree *tree, Expr *expr, Expr *(*replace)(Expr *expr, void *context), void *context)
{
    return rewrite(&(Rewriter){tree, replace, context}, expr);
}

GPtrArray *rel_expressions(Tree *tree, const Rel *rel)
{
    GPtrArray *exprs = arena_concat(tree->arena, rel->keys, rel->exprs);
    FOR_EACH (GPtrArray, row, rel->rows)
        g_ptr_array_extend(exprs, row, NULL, NULL);
    FOR_EACH (SortKey, key, rel->order)
        g_ptr_array_add(exprs, key->expr);
    Expr *singles[] = {rel->condition, rel->limit, rel->offset};
    for (size_t i = 0; i < G_N_ELEMENTS(singles); i++)
        if (singles[i])
            g_ptr_array_add(exprs, singles[i]);
    return exprs;
}

Rel *rel_copy(Tree *tree, const Rel *rel)
{
    Rel *copy = ARENA_NEW(tree->arena, Rel);
    *copy = *rel;
    return copy;
}

Rel *rel_table(Tree *tree, GPtrArray *columns, void *binding)
{
    return rel_copy(tree, &(Rel){REL_TABLE, .columns = columns, .binding = binding});
}

Rel *rel_values(Tree *tree, GPtrArray *columns, GPtrArray *rows)
{
    return rel_copy(tree, &(Rel){REL_VALUES, .columns = columns, .rows = rows});
}

Rel *rel_project(Tree *tree, Rel *input, GPtrArray *columns, GPtrArray *exprs)
{
    return rel_copy(tree, &(Rel){REL_PROJECT, input->position, columns, input, .exprs = exprs});
}

Rel *rel_filter(Tree *tree, Rel *input, Expr *condition)
{
    return rel_copy(tree, &(Rel){REL_FILTER, input->position, input->columns, input, .condition = condition});
}

Rel *rel_join(Tree *tree, JoinKind join, Rel *left, Rel *right, Expr *condition)
{
    bool left_only = join == JOIN_SEMI || join == JOIN_ANTI;
    GPtrArray *columns = arena_concat(tree->arena, left->columns, left_only ? NULL : right->columns);
    return rel_copy(
        tree, &(Rel){REL_JOIN, left->position, columns, left, right, .condition = condition, .join = join});
}

Rel *rel_aggregate(Tree *tree, Rel *input, GPtrArray *columns, GPtrArray *keys, GPtrArray *calls)
{
    return rel_copy(tree,
                    &(Rel){REL_AGGREGATE, input->position, columns, input, .exprs = calls, .keys = keys});
}

Rel *rel_window(Tree *tree, Rel *input, GPtrArray *added, GPtrArray *calls)
{
    GPtrArray *columns = arena_concat(tree->arena, input->columns, added);
    return rel_copy(tree, &(Rel){REL_WINDOW, input->position, columns, input, .exprs = calls});
}

Rel *rel_generate(Tree *tree, Rel *input, GPtrArray *added, Expr *generator)
{
    GPtrArray *columns = arena_concat(tree->arena, input->columns, added);
    GPtrArray *exprs = arena_list_of(tree->arena, generator, NULL);
    return rel_copy(tree, &(Rel){REL_GENERATE, input->position, columns, input, .exprs = exprs});
}

Rel *rel_union_all(Tree *tree, Rel *left, Rel *right)
{
    return rel_copy(tree, &(Rel){REL_UNION_ALL, left->position, left->columns, left, right});
}
