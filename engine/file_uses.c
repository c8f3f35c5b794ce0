#include "engine/file_uses.h"

#include "pipeline/file_source.h"
#include "sql/build.h"

typedef struct {
    Tree *tree;
    GHashTable *needed; /* Column */
} Uses;

static void visit(Uses *uses, const Rel *rel);

static void visit_whole(Uses *uses, const Rel *rel)
{
    FOR_EACH (Column, column, rel->columns)
        g_hash_table_add(uses->needed, column);
    visit(uses, rel);
}

static bool note_expr(const Expr *expr, void *context)
{
    Uses *uses = context;
    if (expr->kind == EXPR_COLUMN)
        g_hash_table_add(uses->needed, expr->column);
    if (expr->query)
        visit_whole(uses, expr->query);
    return false;
}

static void note_column(Uses *uses, const Rel *rel, guint position, bool is_needed)
{
    if (rel->kind == REL_PROJECT && is_needed)
        expr_find(rel->exprs->pdata[position], note_expr, uses);
    if ((rel->kind == REL_UNION_ALL && is_needed) || rel->kind == REL_INTERSECT || rel->kind == REL_EXCEPT) {
        g_hash_table_add(uses->needed, rel->input->columns->pdata[position]);
        g_hash_table_add(uses->needed, rel->right->columns->pdata[position]);
    }
    FileSource *source = rel->kind == REL_FILES ? rel->binding : NULL;
    if (source && source->rescued_column && position == source->schema->fields->len)
        source->uses_rescued = is_needed;
}

static void visit(Uses *uses, const Rel *rel)
{
    FOR_EACH (Column, column, rel->columns)
        note_column(uses, rel, column_index, g_hash_table_contains(uses->needed, column));
    const GPtrArray *exprs = rel->kind == REL_PROJECT ? NULL : rel_expressions(uses->tree, rel);
    FOR_EACH (Expr, expr, exprs)
        expr_find(expr, note_expr, uses);
    if (rel->input)
        visit(uses, rel->input);
    if (rel->right)
        visit(uses, rel->right);
}

void file_uses_note(Tree *tree, const Rel *query)
{
    g_autoptr(GHashTable) needed = g_hash_table_new(NULL, NULL);
    visit_whole(&(Uses){tree, needed}, query);
}
