#include "sql/slim.h"

#include "sql/build.h"
#include "sql/function.h"

/* Sets of columns hold their ids. */
static GHashTable *set_of(const GPtrArray *columns)
{
    GHashTable *set = g_hash_table_new(NULL, NULL);
    FOR_EACH (Column, column, columns)
        g_hash_table_add(set, GINT_TO_POINTER(column->id));
    return set;
}

static bool has(GHashTable *set, const Column *column)
{
    return g_hash_table_contains(set, GINT_TO_POINTER(column->id));
}

static GPtrArray *those_in(Tree *tree, const GPtrArray *columns, GHashTable *set)
{
    GPtrArray *found = arena_list(tree->arena);
    FOR_EACH (Column, column, columns)
        if (has(set, column))
            g_ptr_array_add(found, column);
    return found;
}

static bool is_leaf(const Rel *rel)
{
    return rel->kind == REL_TABLE || rel->kind == REL_FILES;
}

bool rel_only_picks(const Rel *rel)
{
    if (rel->kind != REL_PROJECT || !list_length(rel->exprs))
        return false;
    FOR_EACH (Expr, expr, rel->exprs)
        if (expr->kind != EXPR_COLUMN)
            return false;
    return true;
}

/* Whether the projection picks its input's columns, each in its place. */
static bool only_renames(const Rel *project)
{
    if (!rel_only_picks(project) || project->exprs->len != list_length(project->input->columns))
        return false;
    FOR_EACH (Column, column, project->input->columns)
        if (((Expr *)project->exprs->pdata[column_index])->column->id != column->id)
            return false;
    return true;
}

static bool are_same(const GPtrArray *columns, const GPtrArray *others)
{
    bool same = list_length(columns) == list_length(others);
    FOR_EACH (Column, column, columns)
        same = same && column->id == ((Column *)others->pdata[column_index])->id;
    return same;
}

/* Stops at a subquery, which may read any column. */
static bool note_column(const Expr *expr, void *set)
{
    if (expr->kind == EXPR_COLUMN)
        g_hash_table_add(set, GINT_TO_POINTER(expr->column->id));
    return expr->query != NULL;
}

static bool is_volatile_call(const Expr *expr, G_GNUC_UNUSED void *context)
{
    return expr->kind == EXPR_CALL && expr->function->is_volatile;
}

typedef struct {
    Tree *tree;
    GHashTable *values; /* a column's id to its Expr */
} Inlining;

static Expr *inline_column(Expr *expr, void *context)
{
    const Inlining *inlining = context;
    Expr *value = expr->kind == EXPR_COLUMN
                      ? g_hash_table_lookup(inlining->values, GINT_TO_POINTER(expr->column->id))
                      : NULL;
    if (!value || value->kind != EXPR_COLUMN)
        return value;
    /* The same value may go by another type here. */
    Expr *renamed = expr_new(inlining->tree, *expr);
    renamed->column = value->column;
    return renamed;
}

static GPtrArray *inline_all(Inlining *inlining, const GPtrArray *exprs)
{
    GPtrArray *copies = exprs ? arena_list(inlining->tree->arena) : NULL;
    FOR_EACH (Expr, expr, exprs)
        g_ptr_array_add(copies, expr_rewrite(inlining->tree, expr, inline_column, inlining));
    return copies;
}

/* Makes a projection or an aggregate compute for itself what the projection under it did. */
static void absorb_input(Tree *tree, Rel *node)
{
    g_autoptr(GHashTable) values = g_hash_table_new(NULL, NULL);
    FOR_EACH (Column, column, node->input->columns)
        g_hash_table_insert(values, GINT_TO_POINTER(column->id), node->input->exprs->pdata[column_index]);
    node->exprs = inline_all(&(Inlining){tree, values}, node->exprs);
    node->keys = inline_all(&(Inlining){tree, values}, node->keys);
    node->input = node->input->input;
}

static bool picks_each_once(const Rel *project)
{
    g_autoptr(GHashTable) picked = set_of(NULL);
    FOR_EACH (Expr, expr, project->exprs)
        expr_find(expr, note_column, picked);
    return rel_only_picks(project) && g_hash_table_size(picked) == project->exprs->len;
}

/* `node` is a projection or an aggregate without subqueries, and is changed. No expression moves past
 * another, or is repeated. A leaf keeps the projection that says which of its columns are read. */
static Rel *merged(Tree *tree, Rel *node)
{
    Rel *input = node->input;
    if (only_renames(node) && are_same(node->columns, input->columns))
        return input;
    if (only_renames(node) && input->kind == REL_AGGREGATE) {
        Rel *renamed = rel_copy(tree, input);
        renamed->columns = node->columns;
        return renamed;
    }
    if (input->kind == REL_PROJECT &&
        (rel_only_picks(input) ? rel_only_picks(node) || !is_leaf(input->input) : picks_each_once(node)))
        absorb_input(tree, node);
    return node;
}

static Rel *picked(Tree *tree, Rel *rel, GPtrArray *columns)
{
    return are_same(columns, rel->columns)
               ? rel
               : merged(tree, rel_project(tree, rel, columns, expr_columns(tree, columns)));
}

/* Has at least those of `rel`'s columns that are `needed`, and no column that `rel` lacks. */
static Rel *slim(Tree *tree, const Rel *rel, GHashTable *needed);

static Rel *slim_to(Tree *tree, const Rel *rel, GPtrArray *columns)
{
    g_autoptr(GHashTable) needed = set_of(columns);
    return picked(tree, slim(tree, rel, needed), columns);
}

/* SQL has no rows without columns, so the first stays if no other does. */
static bool stays(const Rel *rel, guint position, GHashTable *needed, const GPtrArray *all_needed)
{
    return has(needed, rel->columns->pdata[position]) || (position == 0 && all_needed->len == 0);
}

static GPtrArray *at_needed_places(Tree *tree, const Rel *rel, GHashTable *needed, const GPtrArray *list)
{
    const GPtrArray *all_needed = those_in(tree, rel->columns, needed);
    GPtrArray *kept = arena_list(tree->arena);
    FOR_EACH (void, item, list)
        if (stays(rel, item_index, needed, all_needed))
            g_ptr_array_add(kept, item);
    return kept;
}

static void slim_sides(Tree *tree, Rel *set, GHashTable *needed)
{
    g_autoptr(GHashTable) all = set_of(set->columns);
    needed = set->kind == REL_UNION_ALL ? needed : all;
    set->input = slim_to(tree, set->input, at_needed_places(tree, set, needed, set->input->columns));
    set->right = slim_to(tree, set->right, at_needed_places(tree, set, needed, set->right->columns));
    set->columns = at_needed_places(tree, set, needed, set->columns);
}

static void drop_unread(Tree *tree, Rel *project, GHashTable *needed)
{
    g_autoptr(GHashTable) kept = set_of(those_in(tree, project->columns, needed));
    FOR_EACH (Expr, expr, project->exprs)
        if (expr_find(expr, is_volatile_call, NULL))
            g_hash_table_add(kept, GINT_TO_POINTER(((Column *)project->columns->pdata[expr_index])->id));
    project->exprs = at_needed_places(tree, project, kept, project->exprs);
    project->columns = at_needed_places(tree, project, kept, project->columns);
}

/* The columns of a node that passes those of its inputs on, where `before` had the inputs' former ones. */
static GPtrArray *passed_on(Tree *tree, const Rel *node, const Rel *before)
{
    bool has_right = node->right && node->join != JOIN_SEMI && node->join != JOIN_ANTI;
    GPtrArray *columns =
        arena_concat(tree->arena, node->input->columns, has_right ? node->right->columns : NULL);
    for (guint i = list_length(before->input->columns); !node->right && i < list_length(before->columns); i++)
        g_ptr_array_add(columns, before->columns->pdata[i]);
    return columns;
}

static Rel *slim(Tree *tree, const Rel *rel, GHashTable *needed)
{
    Rel *node = rel_copy(tree, rel);
    if (!rel->input)
        return is_leaf(rel) ? picked(tree, node, at_needed_places(tree, rel, needed, rel->columns)) : node;
    if (rel->right && rel->kind != REL_JOIN) {
        slim_sides(tree, node, needed);
        return node;
    }
    if (rel->kind == REL_PROJECT)
        drop_unread(tree, node, needed);
    bool computes_all = rel->kind == REL_PROJECT || rel->kind == REL_AGGREGATE, has_subquery = false;
    g_autoptr(GHashTable) read = set_of(computes_all ? NULL : those_in(tree, rel->columns, needed));
    const GPtrArray *exprs = rel_expressions(tree, node);
    FOR_EACH (Expr, expr, exprs)
        has_subquery = has_subquery || expr_find(expr, note_column, read);
    node->input = has_subquery ? rel_slim(tree, rel->input) : slim(tree, rel->input, read);
    if (rel->right)
        node->right = has_subquery ? rel_slim(tree, rel->right) : slim(tree, rel->right, read);
    if (computes_all)
        return has_subquery ? node : merged(tree, node);
    node->columns = passed_on(tree, node, rel);
    return node;
}

Rel *rel_slim(Tree *tree, const Rel *rel)
{
    return slim_to(tree, rel, rel->columns);
}
