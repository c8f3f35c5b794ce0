#include "plan/rejected.h"

#include "pipeline/quarantine_table.h"
#include "plan/shape.h"
#include "sql/analyse.h"

Expr *rejected_record(Tree *tree, const GPtrArray *columns)
{
    Expr *row = expr_struct(tree, columns_to_schema(tree, columns), expr_columns(tree, columns));
    return expr_template(tree, "to_json(?1)", row, NULL);
}

static Rel *trace(Tree *tree, Rel *rel, Column **file);

static Rel *with_file(Tree *tree, Rel *rel, Expr *path, Column **file)
{
    Rel *extended = rel_extend(tree, rel, "source_file", path);
    *file = rel_last_column(extended);
    return extended;
}

static Rel *trace_leaf(Tree *tree, Rel *leaf, Column **file)
{
    Column *last = rel_last_column(leaf);
    if (!g_str_equal(last->name, "_metadata"))
        return leaf;
    return with_file(tree, leaf, expr_template(tree, "?1.file_path", expr_column(tree, last), NULL), file);
}

/* The node's own columns and then the file's, which is NULL if it was not traced. */
static Rel *arrange(Tree *tree, const Rel *rel, Rel *traced, Column *file)
{
    if (!file)
        return with_file(tree, traced, expr_string(tree, NULL), &file);
    return rel_select(tree, traced,
                      arena_concat(tree->arena, rel->columns, arena_list_of(tree->arena, file, NULL)));
}

static Rel *trace_union(Tree *tree, Rel *rel, Column **file)
{
    Column *left_file = NULL, *right_file = NULL;
    Rel *left = trace(tree, rel->input, &left_file), *right = trace(tree, rel->right, &right_file);
    if (!left_file && !right_file)
        return rel;
    Rel *both = rel_union_all(tree, arrange(tree, rel->input, left, left_file),
                              arrange(tree, rel->right, right, right_file));
    *file = rel_last_column(both);
    return rel_relabel(tree, both,
                       arena_concat(tree->arena, rel->columns, arena_list_of(tree->arena, *file, NULL)));
}

/* A joined row is put down to the stream's file, or else to the left side's. */
static Rel *trace_join(Tree *tree, Rel *rel, Column **file)
{
    bool shows_right = rel->join != JOIN_SEMI && rel->join != JOIN_ANTI;
    bool streams_right = shows_right && rel_reads_stream(tree, rel->right);
    Rel *left = streams_right ? rel->input : trace(tree, rel->input, file);
    Rel *right =
        shows_right && !*file && !rel_reads_stream(tree, left) ? trace(tree, rel->right, file) : rel->right;
    return *file ? rel_join(tree, rel->join, left, right, rel->condition) : rel;
}

/* Returns `rel` itself, or sets `file` and returns its rows with that among their columns. */
static Rel *trace(Tree *tree, Rel *rel, Column **file)
{
    switch (rel->kind) {
    case REL_FILES:
        return trace_leaf(tree, rel, file);
    case REL_UNION_ALL:
        return trace_union(tree, rel, file);
    case REL_JOIN:
        return trace_join(tree, rel, file);
    case REL_PROJECT:
    case REL_FILTER:
    case REL_GENERATE:
    case REL_WINDOW:
    case REL_SORT:
        break;
    default:
        return rel;
    }
    Rel *input = trace(tree, rel->input, file);
    if (!*file)
        return rel;
    if (rel->kind != REL_PROJECT)
        return rel_with_input(tree, rel, input);
    return rel_project(
        tree, input, arena_concat(tree->arena, rel->columns, arena_list_of(tree->arena, *file, NULL)),
        arena_concat(tree->arena, rel->exprs, arena_list_of(tree->arena, expr_column(tree, *file), NULL)));
}

Rel *rejected_trace_files(Tree *tree, Rel *rows)
{
    Column *file = NULL;
    Rel *traced = trace(tree, rows, &file);
    return arrange(tree, rows, traced, file);
}

Rel *rejected_describe(Tree *tree, Rel *rows, Expr *file, const char *kind, Expr *reason, Expr *record)
{
    GPtrArray *values = arena_list_of(tree->arena, file, expr_literal(tree, type_simple(TYPE_BIGINT), NULL),
                                      expr_string(tree, kind), reason, record, NULL);
    const GPtrArray *all = columns_from_schema(tree, quarantine_schema(tree->arena));
    return rel_project(tree, rows, list_slice(tree, all, 0, QUARANTINE_FLOW), values);
}

Rel *rejected_rows(Tree *tree, Rel *rows, const GPtrArray *columns, const char *kind, Expr *reason)
{
    Rel *traced = rejected_trace_files(tree, rows);
    Rel *judged = rel_extend(tree, traced, "reason", reason);
    reason = expr_column(tree, rel_last_column(judged));
    return rejected_describe(
        tree, rel_filter(tree, judged, expr_template(tree, "?1 IS NOT NULL", reason, NULL)),
        expr_column(tree, rel_last_column(traced)), kind, reason, rejected_record(tree, columns));
}
