#include "sql/analyser.h"

Rel *rel_one_row(Tree *tree)
{
    const Type *type = type_simple(TYPE_BOOLEAN);
    GPtrArray *row = arena_list_of(tree->arena, expr_literal(tree, type, "true"), NULL);
    return rel_values(tree, arena_list_of(tree->arena, column_new(tree, "row", type), NULL),
                      arena_list_of(tree->arena, row, NULL));
}

Rel *rel_cast(Tree *tree, Rel *rel, const GPtrArray *types)
{
    GPtrArray *columns = arena_list(tree->arena), *exprs = arena_list(tree->arena);
    bool changed = false;
    FOR_EACH (Column, column, rel->columns) {
        const Type *type = types->pdata[column_index];
        bool same = type_equal(column->type, type);
        changed |= !same;
        g_ptr_array_add(columns, same ? column : column_new(tree, column->name, type));
        g_ptr_array_add(exprs, expr_cast(tree, expr_column(tree, column), type));
    }
    return changed ? rel_project(tree, rel, columns, exprs) : rel;
}

Rel *rel_distinct(Tree *tree, Rel *rel)
{
    GPtrArray *columns = columns_from_schema(tree, columns_to_schema(tree, rel->columns));
    return rel_aggregate(tree, rel, columns, expr_columns(tree, rel->columns), arena_list(tree->arena));
}

static bool analyse_constant(Analyser *analyser, Expr **expr, const char *clause)
{
    return !*expr || (*expr = analyse_expr(analyser, &(Place){&(Scope){0}, clause}, *expr));
}

static bool analyse_time_travel(Analyser *analyser, Expr **value, const char *clause)
{
    if (!analyse_constant(analyser, value, clause))
        return false;
    return !*value || ((*value)->kind == EXPR_LITERAL && (*value)->text) ||
           fail_at(analyser->error, (*value)->position, "%s takes a literal", clause);
}

static Rel *analyse_leaf(Analyser *analyser, const Rel *syntax, Scope *scope)
{
    Rel *leaf = rel_copy(analyser->tree, syntax);
    leaf->syntax = NULL;
    leaf->arguments = syntax->arguments ? arena_list(analyser->arena) : NULL;
    FOR_EACH (Argument, written, syntax->arguments) {
        Argument *argument = ARENA_NEW(analyser->arena, Argument);
        *argument = *written;
        if (!analyse_constant(analyser, &argument->value, "read_files"))
            return NULL;
        g_ptr_array_add(leaf->arguments, argument);
    }
    Resolution resolution = {0};
    if (!analyse_time_travel(analyser, &leaf->version_as_of, "VERSION AS OF") ||
        !analyse_time_travel(analyser, &leaf->timestamp_as_of, "TIMESTAMP AS OF") ||
        !analyser->resolver->resolve(analyser->resolver->context, leaf, &resolution, analyser->error))
        return NULL;
    if (resolution.view)
        return resolution.view;
    leaf->columns = columns_from_schema(analyser->tree, resolution.schema);
    leaf->binding = resolution.binding;
    if (resolution.hides_last) {
        scope->visible = make_visible(analyser, leaf->columns, NULL);
        ((Visible *)scope->visible->pdata[scope->visible->len - 1])->is_hidden = true;
    }
    return leaf;
}

static Rel *analyse_values(Analyser *analyser, const Rel *values)
{
    GPtrArray *rows = arena_list(analyser->arena), *columns = arena_list(analyser->arena);
    FOR_EACH (GPtrArray, written, values->rows) {
        GPtrArray *row = analyse_exprs(analyser, &(Place){&(Scope){0}, "VALUES"}, written);
        if (!row)
            return NULL;
        Position position = ((Expr *)written->pdata[0])->position;
        if (written_index && row->len != columns->len)
            return refuse(analyser, position, "this row has %u values, but the first has %u", row->len,
                          columns->len);
        FOR_EACH (Expr, value, row) {
            if (!written_index)
                g_ptr_array_add(columns, column_new(analyser->tree,
                                                    arena_printf(analyser->arena, "col%u", value_index + 1),
                                                    value->type));
            Column *column = columns->pdata[value_index];
            const Type *type = type_wider(analyser->arena, column->type, value->type);
            if (!type || (type->kind != TYPE_STRING &&
                          (column->type->kind == TYPE_STRING || value->type->kind == TYPE_STRING)))
                return refuse(analyser, value->position, "VALUES cannot mix %s and %s in a column",
                              type_name(analyser->arena, column->type),
                              type_name(analyser->arena, value->type));
            column->type = type;
        }
        g_ptr_array_add(rows, row);
    }
    FOR_EACH (GPtrArray, row, rows)
        FOR_EACH (Column, column, columns)
            row->pdata[column_index] = coerce(analyser->tree, row->pdata[column_index], column->type);
    Rel *rel = rel_values(analyser->tree, columns, rows);
    rel->position = values->position;
    return rel;
}

static GPtrArray *qualifier_of(Analyser *analyser, const Rel *rel)
{
    return rel->syntax->alias ? arena_list_of(analyser->arena, (char *)rel->syntax->alias, NULL) : NULL;
}

static Rel *analyse_alias(Analyser *analyser, const Rel *alias, Scope *scope)
{
    Rel *input = analyse_rel(analyser, alias->input, scope);
    if (!input)
        return NULL;
    GPtrArray *names = alias->syntax->column_aliases, *shown = arena_list(analyser->arena),
              *hidden = arena_list(analyser->arena);
    FOR_EACH (Visible, visible, scope->visible)
        if (!visible->only_qualified)
            g_ptr_array_add(visible->is_hidden ? hidden : shown, visible->column);
    if (names && names->len != shown->len)
        return refuse(analyser, alias->position, "%s has %u columns, but %u names are given",
                      alias->syntax->alias, shown->len, names->len);
    if (names) {
        GPtrArray *renamed = arena_list(analyser->arena);
        FOR_EACH (Column, column, shown)
            g_ptr_array_add(renamed, column_new(analyser->tree, names->pdata[column_index], column->type));
        input = rel_project(analyser->tree, input, arena_concat(analyser->arena, renamed, hidden),
                            expr_columns(analyser->tree, arena_concat(analyser->arena, shown, hidden)));
        shown = renamed;
    }
    scope->visible =
        make_visible(analyser, arena_concat(analyser->arena, shown, hidden), qualifier_of(analyser, alias));
    FOR_EACH (Visible, visible, scope->visible)
        visible->is_hidden = visible_index >= shown->len;
    return input;
}

/* Each use of a CTE is a copy of it, so copies of a random one would disagree. */
static Rel *analyse_cte(Analyser *analyser, const Rel *use, Scope *scope)
{
    if (g_ptr_array_find(analyser->random_ctes, use->input, NULL))
        return refuse(analyser, use->position, "a CTE that holds random values can be used only once");
    int random_before = analyser->random_calls;
    Scope own = {0};
    Rel *rel = analyse_rel(analyser, use->input, &own);
    if (analyser->random_calls > random_before)
        g_ptr_array_add(analyser->random_ctes, use->input);
    scope->visible = own.visible;
    return rel;
}

GPtrArray *generator_columns(Analyser *analyser, const Expr *generator, const GPtrArray *aliases)
{
    GPtrArray *columns =
        generator->function->has_columns
            ? columns_from_schema(analyser->tree, generator->type)
            : arena_list_of(analyser->arena, column_new(analyser->tree, "col", generator->type), NULL);
    if (list_length(aliases) && aliases->len != columns->len)
        return refuse(analyser, generator->position, "%s makes %u columns, but %u names are given",
                      generator->text, columns->len, aliases->len);
    FOR_EACH (const char, alias, aliases)
        ((Column *)columns->pdata[alias_index])->name = alias;
    return columns;
}

static Rel *analyse_generate(Analyser *analyser, const Rel *view, Scope *scope)
{
    Rel *input = view->input ? analyse_rel(analyser, view->input, scope) : rel_one_row(analyser->tree);
    Expr *call = input ? analyse_expr(analyser, &(Place){scope, "a generator", .generator = true},
                                      view->exprs->pdata[0])
                       : NULL;
    if (!call)
        return NULL;
    if (call->kind != EXPR_CALL || call->function->kind != FUNCTION_GENERATOR)
        return refuse(analyser, view->position, "LATERAL VIEW takes a generator, such as explode");
    GPtrArray *added = generator_columns(analyser, call, view->syntax->column_aliases);
    if (!added)
        return NULL;
    scope->visible = arena_concat(analyser->arena, scope->visible,
                                  make_visible(analyser, added, qualifier_of(analyser, view)));
    Rel *rel = rel_generate(analyser->tree, input, added, call);
    rel->outer = view->outer || call->function->is_outer;
    return rel;
}

/* Balanced, so that a long chain of UNION ALL is a shallow tree. */
static Rel *unite(Tree *tree, Rel **branches, guint count)
{
    guint half = (count + 1) / 2;
    return count == 1
               ? branches[0]
               : rel_union_all(tree, unite(tree, branches, half), unite(tree, branches + half, count - half));
}

static bool widen(Analyser *analyser, GPtrArray *types, const Rel *branch, Position position)
{
    if (types->len && types->len != branch->columns->len)
        return fail_at(analyser->error, position, "this query has %u columns, but the one before it has %u",
                       branch->columns->len, types->len);
    FOR_EACH (Column, column, branch->columns) {
        if (column_index == types->len)
            g_ptr_array_add(types, (Type *)column->type);
        const Type *before = types->pdata[column_index],
                   *type = type_wider(analyser->arena, before, column->type);
        if (!type)
            return fail_at(analyser->error, position, "column %u is %s in this query, but %s before it",
                           column_index + 1, type_name(analyser->arena, column->type),
                           type_name(analyser->arena, before));
        types->pdata[column_index] = (Type *)type;
    }
    return true;
}

static Rel *analyse_set_operation(Analyser *analyser, const Rel *syntax, const Scope *outer)
{
    GPtrArray *branches = arena_list(analyser->arena), *types = arena_list(analyser->arena);
    FOR_EACH (Rel, written, syntax->syntax->branches) {
        Rel *branch = analyse_rel(analyser, written, &(Scope){.outer = outer});
        if (!branch || !widen(analyser, types, branch, written->position))
            return NULL;
        g_ptr_array_add(branches, branch);
    }
    FOR_EACH (Type, type, types)
        if ((syntax->kind != REL_UNION_ALL || !syntax->all) &&
            !check_ordered(analyser, type, syntax->position, "this set operation"))
            return NULL;
    FOR_EACH (Rel, branch, branches)
        branches->pdata[branch_index] = rel_cast(analyser->tree, branch, types);
    Rel *rel = unite(analyser->tree, (Rel **)branches->pdata, branches->len);
    rel->position = syntax->position;
    if (syntax->kind == REL_UNION_ALL)
        return syntax->all ? rel : rel_distinct(analyser->tree, rel);
    rel->kind = syntax->kind;
    rel->all = syntax->all;
    return rel;
}

static Rel *analyse_kind(Analyser *analyser, const Rel *rel, Scope *scope)
{
    switch (rel->kind) {
    case REL_TABLE:
    case REL_FILES:
        return analyse_leaf(analyser, rel, scope);
    case REL_VALUES:
        return analyse_values(analyser, rel);
    case REL_ALIAS:
        return analyse_alias(analyser, rel, scope);
    case REL_WATERMARK:
        return analyse_watermark(analyser, rel, scope);
    case REL_CTE:
        return analyse_cte(analyser, rel, scope);
    case REL_JOIN:
        return analyse_join(analyser, rel, scope);
    case REL_GENERATE:
        return analyse_generate(analyser, rel, scope);
    case REL_PIVOT:
        return analyse_pivot(analyser, rel, scope->outer);
    case REL_UNPIVOT:
        return analyse_unpivot(analyser, rel, scope->outer);
    case REL_SELECT:
    case REL_SORT:
        return analyse_select(analyser, rel, scope->outer);
    default:
        return analyse_set_operation(analyser, rel, scope->outer);
    }
}

Rel *analyse_rel(Analyser *analyser, const Rel *rel, Scope *scope)
{
    if (!analyser_enter(analyser, rel->position))
        return NULL;
    if (++analyser->relations > MAX_RELATIONS)
        return refuse(analyser, rel->position,
                      "the query has more than %d tables and subqueries with its CTEs written out",
                      MAX_RELATIONS);
    Rel *result = analyse_kind(analyser, rel, scope);
    if (result && !scope->visible)
        scope->visible = make_visible(analyser, result->columns, rel->name);
    analyser->depth--;
    return result;
}
