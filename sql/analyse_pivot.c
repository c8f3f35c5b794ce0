/* PIVOT as an aggregate with FILTER, and UNPIVOT as a generator. */
#include "sql/analyser.h"

static bool note_column(const Expr *expr, void *used)
{
    if (expr->kind == EXPR_COLUMN)
        g_hash_table_add(used, expr->column);
    return false;
}

/* The columns that `*` would give and that none of `exprs` reads. */
static GPtrArray *unused_columns(Arena *arena, const Scope *scope, const GPtrArray *exprs)
{
    GPtrArray *columns = arena_list(arena);
    g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
    FOR_EACH (Expr, expr, exprs)
        expr_find(expr, note_column, used);
    FOR_EACH (Visible, visible, scope->visible)
        if (!visible->only_qualified && !g_hash_table_contains(used, visible->column))
            g_ptr_array_add(columns, visible->column);
    return columns;
}

static const char *alias_of(const SelectItem *item)
{
    return item->aliases->len ? item->aliases->pdata[0] : NULL;
}

typedef struct {
    Analyser *analyser;
    const Rel *syntax;
    GPtrArray *subjects, *aggregates; /* Expr: what follows FOR, and what stands before it */
    GPtrArray *columns, *values;      /* of the result */
    Expr *condition;                  /* of the choice at hand */
} Pivot;

/* Whether a row belongs to `choice`, whose name is appended to `name`. */
static Expr *choice_condition(const Pivot *pivot, const SelectItem *choice, GString *name)
{
    Analyser *analyser = pivot->analyser;
    bool is_row = choice->expr->syntax && choice->expr->syntax->is_row;
    GPtrArray *values =
        analyse_exprs(analyser, &(Place){&(Scope){0}, "PIVOT's values"},
                      is_row ? choice->expr->args : arena_list_of(analyser->arena, choice->expr, NULL));
    if (values && values->len != pivot->subjects->len)
        return refuse(analyser, choice->expr->position, "PIVOT needs %u values here, not %u",
                      pivot->subjects->len, values->len);
    Expr *condition = NULL;
    FOR_EACH (Expr, value, values) {
        Expr *subject = pivot->subjects->pdata[value_index];
        if (value->kind != EXPR_LITERAL || value->type->kind == TYPE_BINARY ||
            type_is_interval(value->type) || type_is_nested(subject->type) ||
            !type_coercible(value->type, subject->type))
            return refuse(analyser, choice->expr->position,
                          "PIVOT needs a literal here that can be cast to %s",
                          type_name(analyser->arena, subject->type));
        g_string_append_printf(name, "%s%s",
                               value_index ? ", "
                               : is_row    ? "{"
                                           : "",
                               value->text ? literal_local_text(analyser->tree, value) : "null");
        Expr *same = expr_template(analyser->tree, "?1 <=> ?2", subject,
                                   coerce(analyser->tree, value, subject->type), NULL);
        condition = condition ? expr_template(analyser->tree, "?1 AND ?2", condition, same, NULL) : same;
    }
    g_string_append(name, is_row ? "}" : "");
    return condition;
}

/* Spark takes one of two ways, and they differ on groups that have no row for a choice. */
static bool gives_null_without_rows(const Pivot *pivot)
{
    FOR_EACH (Expr, aggregate, pivot->aggregates)
        if (!type_is_numeric(aggregate->type) && aggregate->type->kind != TYPE_BOOLEAN)
            return false;
    return true;
}

static Expr *restrict_to_choice(Expr *expr, void *context)
{
    const Pivot *pivot = context;
    Tree *tree = pivot->analyser->tree;
    if (expr->kind != EXPR_CALL || expr->function->kind != FUNCTION_AGGREGATE)
        return NULL;
    Expr *copy = expr_new(tree, *expr);
    copy->filter = expr->filter ? expr_template(tree, "?1 AND ?2", pivot->condition, expr->filter, NULL)
                                : pivot->condition;
    copy->ignore_nulls |= expr->function->skips_nulls && !gives_null_without_rows(pivot);
    return copy;
}

static bool add_choice(Pivot *pivot, const SelectItem *choice)
{
    Tree *tree = pivot->analyser->tree;
    g_autoptr(GString) text = g_string_new(NULL);
    if (!(pivot->condition = choice_condition(pivot, choice, text)))
        return false;
    FOR_EACH (SelectItem, item, pivot->syntax->syntax->items) {
        Expr *value = expr_rewrite(tree, pivot->aggregates->pdata[item_index], restrict_to_choice, pivot);
        if (gives_null_without_rows(pivot))
            value = expr_template(tree, "CASE WHEN count(*) FILTER (WHERE ?1) > 0 THEN ?2 END",
                                  pivot->condition, value, NULL);
        const char *name = alias_of(choice) ? alias_of(choice) : text->str;
        if (pivot->aggregates->len > 1)
            name = arena_printf(tree->arena, "%s_%s", name,
                                alias_of(item) ? alias_of(item) : column_name(tree, item->expr));
        g_ptr_array_add(pivot->columns, column_new(tree, name, value->type));
        g_ptr_array_add(pivot->values, value);
    }
    return pivot->columns->len <= MAX_COLUMNS || fail_at(pivot->analyser->error, choice->expr->position,
                                                         "PIVOT may make at most %d columns", MAX_COLUMNS);
}

Rel *analyse_pivot(Analyser *analyser, const Rel *syntax, const Scope *outer)
{
    Tree *tree = analyser->tree;
    Scope scope = {.outer = outer};
    Place place = {&scope, "PIVOT", .aggregates = true};
    Pivot pivot = {analyser, syntax, .aggregates = arena_list(tree->arena)};
    Rel *input = analyse_rel(analyser, syntax->input, &scope);
    if (!input || !(pivot.subjects = analyse_exprs(analyser, &place, syntax->keys)))
        return NULL;
    if (pivot.subjects->len > MAX_GROUPING_KEYS)
        return refuse(analyser, syntax->position, "PIVOT may be FOR at most %d columns", MAX_GROUPING_KEYS);
    int nodes_before = analyser->nodes;
    FOR_EACH (SelectItem, item, syntax->syntax->items) {
        Expr *aggregate = analyse_expr(analyser, &place, item->expr);
        if (!aggregate || !has_aggregate(aggregate))
            return aggregate ? refuse(analyser, item->expr->position, "PIVOT needs an aggregate here") : NULL;
        g_ptr_array_add(pivot.aggregates, aggregate);
    }
    if ((int64_t)(analyser->nodes - nodes_before) * syntax->syntax->choices->len >
        MAX_NODES - analyser->nodes)
        return refuse(analyser, syntax->position, "the query has more than %d parts with PIVOT written out",
                      MAX_NODES);
    analyser->nodes += (analyser->nodes - nodes_before) * (int)syntax->syntax->choices->len;
    GPtrArray *kept =
        unused_columns(tree->arena, &scope, arena_concat(tree->arena, pivot.subjects, pivot.aggregates));
    FOR_EACH (Column, column, kept)
        if (!check_ordered(analyser, column->type, syntax->position, "PIVOT"))
            return NULL;
    pivot.columns = columns_from_schema(tree, columns_to_schema(tree, kept));
    pivot.values = expr_columns(tree, kept);
    FOR_EACH (SelectItem, choice, syntax->syntax->choices)
        if (!add_choice(&pivot, choice))
            return NULL;
    GPtrArray *slots = arena_list(tree->arena);
    for (guint i = 0; i < pivot.values->len; i++)
        g_ptr_array_add(slots, &pivot.values->pdata[i]);
    Rel *groups = extract_aggregates(analyser, input, expr_columns(tree, kept), NULL, slots);
    return groups ? rel_project(tree, groups, pivot.columns, pivot.values) : NULL;
}

/* A struct of the choice's name and its values, which are added to `used`. */
static Expr *unpivoted_row(Analyser *analyser, const Scope *scope, const Rel *syntax,
                           const SelectItem *choice, GPtrArray *used)
{
    Tree *tree = analyser->tree;
    GPtrArray *values = analyse_exprs(analyser, &(Place){scope, "UNPIVOT"}, choice->expr->args);
    if (!values)
        return NULL;
    g_ptr_array_extend(used, values, NULL, NULL);
    g_autoptr(GString) label = g_string_new(NULL);
    FOR_EACH (Expr, name, choice->expr->args)
        g_string_append_printf(label, "%s%s", name_index ? "_" : "", column_name(tree, name));
    g_ptr_array_insert(
        values, 0,
        expr_literal(tree, type_simple(TYPE_STRING), alias_of(choice) ? alias_of(choice) : label->str));
    GPtrArray *args = arena_list(tree->arena);
    FOR_EACH (const char, name, syntax->syntax->column_aliases) {
        g_ptr_array_add(args, expr_literal(tree, type_simple(TYPE_STRING), name));
        g_ptr_array_add(args, values->pdata[name_index]);
    }
    return bind_call(analyser, choice->expr->position, "named_struct", args);
}

/* Unlike an array's elements, the columns of UNPIVOT may not be strings in one row and numbers in another. */
static bool check_row_types(Analyser *analyser, const Expr *first, const Expr *row)
{
    FOR_EACH (Field, field, row->type->fields) {
        const Type *before = ((Field *)first->type->fields->pdata[field_index])->type;
        if (!type_wider(analyser->arena, before, field->type) ||
            (before->kind == TYPE_STRING) != (field->type->kind == TYPE_STRING))
            return fail_at(analyser->error, row->position, "UNPIVOT cannot mix %s and %s in %s",
                           type_name(analyser->arena, before), type_name(analyser->arena, field->type),
                           field->name);
    }
    return true;
}

Rel *analyse_unpivot(Analyser *analyser, const Rel *syntax, const Scope *outer)
{
    Tree *tree = analyser->tree;
    Scope scope = {.outer = outer};
    Rel *input = analyse_rel(analyser, syntax->input, &scope);
    if (!input)
        return NULL;
    GPtrArray *rows = arena_list(tree->arena), *used = arena_list(tree->arena);
    FOR_EACH (SelectItem, choice, syntax->syntax->choices) {
        Expr *row = unpivoted_row(analyser, &scope, syntax, choice, used);
        if (!row || (rows->len && !check_row_types(analyser, rows->pdata[0], row)))
            return NULL;
        g_ptr_array_add(rows, row);
    }
    Expr *array = bind_call(analyser, syntax->position, "array", rows);
    if (!array)
        return NULL;
    GPtrArray *added = columns_from_schema(tree, array->type->element), *present = arena_list(tree->arena);
    Rel *rel = rel_generate(tree, input, added, expr_template(tree, "inline(?1)", array, NULL));
    FOR_EACH (Column, column, added)
        if (column_index)
            g_ptr_array_add(present,
                            expr_template(tree, "nvl2(?1, true, NULL)", expr_column(tree, column), NULL));
    if (!syntax->all)
        rel = rel_filter(tree, rel, bind_call(analyser, syntax->position, "coalesce", present));
    GPtrArray *columns = arena_concat(tree->arena, unused_columns(tree->arena, &scope, used), added);
    return rel_project(tree, rel, columns, expr_columns(tree, columns));
}
