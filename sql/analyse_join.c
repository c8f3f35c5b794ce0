#include "sql/analyser.h"

typedef struct {
    const Rel *syntax;
    Scope left, right;
    Expr *condition;
    GPtrArray *shared;         /* Column: what each USING name means after the join */
    GPtrArray *added, *merged; /* a FULL join's new columns among them, and their expressions */
} Join;

static GPtrArray *common_names(Analyser *analyser, const Join *join)
{
    GPtrArray *names = arena_list(analyser->arena);
    FOR_EACH (Visible, left, join->left.visible)
        FOR_EACH (Visible, right, join->right.visible) {
            if (left->only_qualified || right->only_qualified || left->is_hidden || right->is_hidden ||
                !name_equal(left->name, right->name))
                continue;
            ExprSyntax *syntax = ARENA_NEW(analyser->arena, ExprSyntax);
            syntax->name = arena_list_of(analyser->arena, (char *)left->name, NULL);
            g_ptr_array_add(
                names, expr_new(analyser->tree, (Expr){EXPR_NAME, join->syntax->position, .syntax = syntax}));
            break;
        }
    return names;
}

static bool join_on_name(Analyser *analyser, Join *join, const Expr *name)
{
    Tree *tree = analyser->tree;
    if (join->shared->len == MAX_DEPTH)
        return fail_at(analyser->error, name->position, "a join may share at most %d columns", MAX_DEPTH);
    Visible *left = find_visible(analyser, join->left.visible, name);
    Visible *right = left ? find_visible(analyser, join->right.visible, name) : NULL;
    if (!right)
        return false;
    GPtrArray *pair =
        arena_list_of(tree->arena, expr_column(tree, left->column), expr_column(tree, right->column), NULL);
    Expr *equal = bind_call(analyser, name->position, "=", pair);
    if (!equal)
        return false;
    join->condition =
        join->condition ? expr_template(tree, "?1 AND ?2", join->condition, equal, NULL) : equal;
    left->only_qualified = right->only_qualified = true;
    Column *shared = join->syntax->join == JOIN_RIGHT ? right->column : left->column;
    if (join->syntax->join == JOIN_FULL) {
        Expr *either = analyse_template(tree, "coalesce(?1, ?2)", pair);
        shared = column_new(tree, left->name, either->type);
        g_ptr_array_add(join->added, shared);
        g_ptr_array_add(join->merged, either);
    }
    g_ptr_array_add(join->shared, shared);
    return true;
}

/* The rows that `right` gives for a row of `left` are gathered into an array, which is then exploded. */
static Rel *join_laterally(Analyser *analyser, const Rel *syntax, Rel *left, Rel *right, Expr *condition)
{
    Tree *tree = analyser->tree;
    GPtrArray *fields = arena_list(tree->arena);
    FOR_EACH (Column, column, right->columns) {
        g_ptr_array_add(fields, expr_literal(tree, type_simple(TYPE_STRING),
                                             arena_printf(tree->arena, "f%u", column_index)));
        g_ptr_array_add(fields, expr_column(tree, column));
    }
    Expr *row = bind_call(analyser, syntax->position, "named_struct", fields);
    if (!row)
        return NULL;
    Expr *rows = expr_template(tree, "collect_list(?1)", row, NULL);
    Rel *gathered = rel_aggregate(tree, condition ? rel_filter(tree, right, condition) : right,
                                  arena_list_of(tree->arena, column_new(tree, "rows", rows->type), NULL),
                                  arena_list(tree->arena), arena_list_of(tree->arena, rows, NULL));
    Column *array = column_new(tree, "rows", rows->type);
    GPtrArray *values = expr_columns(tree, left->columns);
    g_ptr_array_add(values,
                    expr_new(tree, (Expr){EXPR_SUBQUERY, syntax->position, rows->type, .query = gathered}));
    left = rel_project(tree, left,
                       arena_concat(tree->arena, left->columns, arena_list_of(tree->arena, array, NULL)),
                       values);
    Rel *rel = rel_generate(tree, left, right->columns,
                            expr_template(tree, "inline(?1)", expr_column(tree, array), NULL));
    rel->outer = syntax->join == JOIN_LEFT;
    return rel;
}

static bool is_lone_generator(const Rel *syntax)
{
    return syntax->kind == REL_ALIAS ? is_lone_generator(syntax->input)
                                     : syntax->kind == REL_GENERATE && !syntax->input;
}

static bool is_true(const Expr *condition)
{
    return !condition || (condition->kind == EXPR_LITERAL && g_strcmp0(condition->text, "true") == 0);
}

/* As LATERAL VIEW does, which needs no subquery and so suits streams too. */
static Rel *generate_laterally(Tree *tree, const Rel *syntax, Rel *left, const Rel *right, Expr *condition)
{
    const Rel *generate = right;
    while (generate->kind != REL_GENERATE)
        generate = generate->input;
    GPtrArray *added = arena_concat(tree->arena, right->columns, NULL);
    if (generate == right)
        g_ptr_array_remove_range(added, 0, generate->input->columns->len);
    Rel *rel = rel_generate(tree, left, added, generate->exprs->pdata[0]);
    rel->outer = generate->outer || syntax->join == JOIN_LEFT;
    return is_true(condition) ? rel : rel_filter(tree, rel, condition);
}

static Rel *analyse_right(Analyser *analyser, Join *join)
{
    const Rel *syntax = join->syntax;
    if (!syntax->syntax->lateral)
        return analyse_rel(analyser, syntax->right, &join->right);
    if (syntax->syntax->natural || syntax->syntax->using ||
        (syntax->join != JOIN_INNER && syntax->join != JOIN_LEFT))
        return refuse(analyser, syntax->position,
                      "a LATERAL join must be INNER, CROSS or LEFT, without USING or NATURAL");
    /* Spark drops the rows that such a join should keep. */
    if (syntax->join == JOIN_LEFT && !syntax->condition && is_lone_generator(syntax->right))
        return refuse(analyser, syntax->position,
                      "LEFT JOIN LATERAL of a generator needs ON; or use LATERAL VIEW OUTER");
    join->right.outer = &join->left;
    return analyse_rel(analyser, syntax->right, &join->right);
}

Rel *analyse_join(Analyser *analyser, const Rel *syntax, Scope *scope)
{
    Arena *arena = analyser->arena;
    Join join = {syntax, *scope, *scope, NULL, arena_list(arena), arena_list(arena), arena_list(arena)};
    Rel *left = analyse_rel(analyser, syntax->input, &join.left);
    Rel *right = left ? analyse_right(analyser, &join) : NULL;
    if (!right)
        return NULL;
    scope->visible = arena_concat(arena, join.left.visible, join.right.visible);
    if (syntax->condition && !(join.condition = analyse_condition(
                                   analyser, &(Place){scope, "ON", .subqueries = true}, syntax->condition)))
        return NULL;
    if (syntax->syntax->lateral && is_lone_generator(syntax->right) &&
        (syntax->join == JOIN_INNER || is_true(join.condition)))
        return generate_laterally(analyser->tree, syntax, left, right, join.condition);
    if (syntax->syntax->lateral)
        return join_laterally(analyser, syntax, left, right, join.condition);
    const GPtrArray *names = syntax->syntax->natural ? common_names(analyser, &join) : syntax->syntax->using;
    FOR_EACH (Expr, name, names)
        if (!join_on_name(analyser, &join, name))
            return NULL;

    bool left_only = syntax->join == JOIN_SEMI || syntax->join == JOIN_ANTI;
    scope->visible = arena_concat(arena, make_visible(analyser, join.shared, NULL),
                                  left_only ? join.left.visible : scope->visible);
    Rel *rel = rel_join(analyser->tree, syntax->join, left, right, join.condition);
    rel->position = syntax->position;
    if (!join.added->len)
        return rel;
    return rel_project(analyser->tree, rel, arena_concat(arena, join.added, rel->columns),
                       arena_concat(arena, join.merged, expr_columns(analyser->tree, rel->columns)));
}
