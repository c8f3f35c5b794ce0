#include "sql/analyser.h"

typedef struct {
    Analyser *analyser;
    const Rel *syntax;
    Scope scope;
    GPtrArray *outputs; /* Output */
    GPtrArray *keys;    /* NULL without GROUP BY */
    GPtrArray *order;   /* SortKey */
    Expr *having, *qualify, *generator;
    GPtrArray *generated; /* Column */
    GroupingSets *sets;   /* or NULL */
} Select;

static Place place_in(const Select *select, const char *clause)
{
    return (Place){&select->scope,     clause,
                   .aggregates = true, .windows = true,
                   .subqueries = true, .outputs = select->outputs};
}

static bool add_generator(Select *select, Expr *generator, const GPtrArray *aliases)
{
    Analyser *analyser = select->analyser;
    if (select->generator)
        return fail_at(analyser->error, generator->position,
                       "a SELECT list may hold one generator; use LATERAL VIEW for more");
    select->generator = generator;
    select->generated = generator_columns(analyser, generator, aliases);
    FOR_EACH (Column, column, select->generated)
        g_ptr_array_add(select->outputs,
                        output_new(analyser, column->name, expr_column(analyser->tree, column)));
    return select->generated != NULL;
}

/* `aliased` has the outputs so far that later items may name. */
static bool add_item(Select *select, const SelectItem *item, GPtrArray *aliased)
{
    Analyser *analyser = select->analyser;
    Place place = place_in(select, "a SELECT list");
    place.outputs = aliased;
    place.generator = true;
    if (item->expr->kind == EXPR_STAR && !item->aliases->len)
        return expand_star(analyser, &place, item->expr, select->outputs);
    Expr *expr = analyse_expr(analyser, &place, item->expr);
    if (!expr)
        return false;
    if (expr->kind == EXPR_CALL && expr->function->kind == FUNCTION_GENERATOR)
        return add_generator(select, expr, item->aliases);
    if (item->aliases->len > 1)
        return fail_at(analyser->error, item->expr->position, "only a generator can have several aliases");
    Output *output = output_new(
        analyser, item->aliases->len ? item->aliases->pdata[0] : column_name(analyser->tree, item->expr),
        expr);
    g_ptr_array_add(select->outputs, output);
    if (item->aliases->len)
        g_ptr_array_add(aliased, output);
    return true;
}

static bool analyse_items(Select *select)
{
    Analyser *analyser = select->analyser;
    Position position = select->syntax->position;
    if (select->syntax->kind == REL_SORT)
        return expand_star(analyser, &(Place){&select->scope},
                           &(Expr){EXPR_STAR, position, .syntax = &(ExprSyntax){0}}, select->outputs);
    GPtrArray *aliased = arena_list(analyser->arena);
    FOR_EACH (SelectItem, item, select->syntax->syntax->items) {
        if (!add_item(select, item, aliased))
            return false;
        if (select->outputs->len > MAX_COLUMNS)
            return fail_at(analyser->error, item->expr->position, "a SELECT may have at most %d columns",
                           MAX_COLUMNS);
    }
    return select->outputs->len || fail_at(analyser->error, position, "this SELECT has no columns");
}

/* A key of GROUP BY or ORDER BY, which may be a column's number. */
static Expr *analyse_key(Select *select, const Place *place, const Expr *written)
{
    Analyser *analyser = select->analyser;
    Expr *key = NULL;
    if (written->kind == EXPR_LITERAL && written->type->kind == TYPE_INT) {
        gint64 number = g_ascii_strtoll(written->text, NULL, 10);
        if (number < 1 || number > select->outputs->len)
            return refuse(analyser, written->position, "%s %s is not among the %u columns of the SELECT list",
                          place->clause, written->text, select->outputs->len);
        key = ((Output *)select->outputs->pdata[number - 1])->expr;
    } else {
        key = analyse_expr(analyser, place, written);
    }
    return key && check_ordered(analyser, key->type, written->position, place->clause) ? key : NULL;
}

static bool is_generated(const Expr *expr, void *select)
{
    GPtrArray *generated = ((Select *)select)->generated;
    return generated && expr->kind == EXPR_COLUMN && g_ptr_array_find(generated, expr->column, NULL);
}

static bool add_group_key(Select *select, Expr *key, Position position)
{
    if (has_aggregate(key) || has_window(key) || expr_find(key, is_generated, select))
        return fail_at(select->analyser->error, position,
                       "GROUP BY cannot hold an aggregate, a window function or a generator");
    g_ptr_array_add(select->keys, key);
    return true;
}

static bool analyse_group_by(Select *select)
{
    const Rel *syntax = select->syntax;
    if (!syntax->keys && !syntax->syntax->group_by_all)
        return true;
    select->keys = arena_list(select->analyser->arena);
    Place place = place_in(select, "GROUP BY");
    FOR_EACH (Expr, written, syntax->keys) {
        Expr *key = analyse_key(select, &place, written);
        if (!key || !add_group_key(select, key, written->position))
            return false;
    }
    if (syntax->syntax->sets)
        return (select->sets = analyse_sets(select->analyser, syntax, select->keys)) != NULL;
    FOR_EACH (Output, output, select->outputs)
        if (syntax->syntax->group_by_all && !has_aggregate(output->expr) &&
            !(check_ordered(select->analyser, output->expr->type, syntax->position, "GROUP BY") &&
              add_group_key(select, output->expr, output->expr->position)))
            return false;
    return true;
}

static bool analyse_filters(Select *select)
{
    const RelSyntax *syntax = select->syntax->syntax;
    Place place = place_in(select, "HAVING");
    place.outputs_first = true;
    place.keys = select->keys;
    place.windows = false;
    if (syntax->having && !(select->having = analyse_condition(select->analyser, &place, syntax->having)))
        return false;
    if (expr_find(select->having, is_generated, select))
        return fail_at(select->analyser->error, syntax->having->position,
                       "HAVING cannot use a generator's columns");
    place.clause = "QUALIFY";
    place.windows = true;
    place.outputs_first = select->keys != NULL;
    return !syntax->qualify ||
           (select->qualify = analyse_condition(select->analyser, &place, syntax->qualify));
}

static void add_sort_key(Select *select, Expr *expr, const SortKey *written)
{
    SortKey *key = ARENA_NEW(select->analyser->arena, SortKey);
    *key = (SortKey){expr, written->descending, written->nulls_first};
    g_ptr_array_add(select->order, key);
}

static bool is_bare_name(const Expr *expr, const char *name)
{
    return expr->kind == EXPR_NAME && expr->syntax->name->len == 1 &&
           name_equal(expr->syntax->name->pdata[0], name);
}

/* The one output that `written` names. Its value is then sorted on, not computed again. */
static Expr *named_output(const Select *select, const Expr *written)
{
    Expr *found = NULL;
    FOR_EACH (Output, output, select->outputs)
        if (is_bare_name(written, output->name)) {
            if (found || !type_is_ordered(output->expr->type))
                return NULL;
            found = output->expr;
        }
    return found;
}

static bool analyse_order_by(Select *select)
{
    Place place = place_in(select, "ORDER BY");
    place.outputs_first = place.window_outputs = true;
    place.windows = false;
    FOR_EACH (SortKey, written, select->syntax->order) {
        Expr *key = named_output(select, written->expr);
        if (!key && select->syntax->order->len == 1 && is_bare_name(written->expr, "all")) {
            FOR_EACH (Output, output, select->outputs) {
                if (!check_ordered(select->analyser, output->expr->type, written->expr->position, "ORDER BY"))
                    return false;
                add_sort_key(select, output->expr, written);
            }
            return true;
        }
        if (!key && !(key = analyse_key(select, &place, written->expr)))
            return false;
        add_sort_key(select, key, written);
    }
    return true;
}

/* The places of the expressions that are computed after any grouping. */
static GPtrArray *late_slots(Select *select)
{
    GPtrArray *slots =
        arena_list_of(select->analyser->arena, &select->having, &select->qualify, &select->generator, NULL);
    FOR_EACH (Output, output, select->outputs)
        g_ptr_array_add(slots, &output->expr);
    FOR_EACH (SortKey, key, select->order)
        g_ptr_array_add(slots, &key->expr);
    return slots;
}

static Rel *add_grouping_and_windows(Select *select, Rel *rel)
{
    Analyser *analyser = select->analyser;
    GPtrArray *slots = late_slots(select);
    bool grouped = select->keys || select->having, windowed = false;
    FOR_EACH (Expr *, slot, slots) {
        grouped |= has_aggregate(*slot);
        windowed |= has_window(*slot);
    }
    if (select->qualify && !windowed)
        return refuse(analyser, select->syntax->syntax->qualify->position,
                      "QUALIFY needs a window function; use WHERE");
    if (grouped && !(rel = extract_aggregates(analyser, rel, select->keys, select->sets, slots)))
        return NULL;
    if (select->having)
        rel = rel_filter(analyser->tree, rel, select->having);
    if (select->generator) {
        rel = rel_generate(analyser->tree, rel, select->generated, select->generator);
        rel->outer = select->generator->function->is_outer;
    }
    rel = extract_windows(analyser, rel, slots);
    return rel && select->qualify ? rel_filter(analyser->tree, rel, select->qualify) : rel;
}

static Rel *project(Tree *tree, Rel *input, const GPtrArray *outputs)
{
    GPtrArray *columns = arena_list(tree->arena), *exprs = arena_list(tree->arena);
    bool unchanged = outputs->len == input->columns->len;
    FOR_EACH (Output, output, outputs) {
        Column *same = output->expr->kind == EXPR_COLUMN ? output->expr->column : NULL;
        bool keeps = same && g_str_equal(same->name, output->name) &&
                     g_ptr_array_find(input->columns, same, NULL) && !g_ptr_array_find(columns, same, NULL);
        unchanged = unchanged && keeps && same == input->columns->pdata[output_index];
        g_ptr_array_add(columns, keeps ? same : column_new(tree, output->name, output->expr->type));
        g_ptr_array_add(exprs, output->expr);
    }
    return unchanged ? input : rel_project(tree, input, columns, exprs);
}

typedef struct {
    const Select *select;
    const Rel *projected;
    const Expr *stray;
} Reading;

static Expr *read_output(Expr *expr, void *context)
{
    Reading *reading = context;
    FOR_EACH (Output, output, reading->select->outputs)
        if (expr_equal(output->expr, expr))
            return expr_column(reading->select->analyser->tree,
                               reading->projected->columns->pdata[output_index]);
    if (expr->kind == EXPR_COLUMN)
        reading->stray = expr;
    return NULL;
}

static Rel *add_distinct(Select *select, Rel *rel)
{
    Analyser *analyser = select->analyser;
    FOR_EACH (Column, column, rel->columns)
        if (!check_ordered(analyser, column->type, select->syntax->position, "DISTINCT"))
            return NULL;
    return rel_distinct(analyser->tree, rel);
}

static bool analyse_count(Analyser *analyser, Expr **count, const char *clause)
{
    if (!*count)
        return true;
    Position position = (*count)->position;
    if (!(*count = analyse_expr(analyser, &(Place){&(Scope){0}, clause}, *count)))
        return false;
    bool valid = (*count)->kind == EXPR_LITERAL && (*count)->type->kind == TYPE_INT && (*count)->text &&
                 *(*count)->text != '-';
    return valid || fail_at(analyser->error, position, "%s takes a literal INT that is not negative", clause);
}

static Rel *add_sort(Select *select, Rel *rel)
{
    Analyser *analyser = select->analyser;
    const Rel *syntax = select->syntax;
    if (!select->order->len && !syntax->limit && !syntax->offset)
        return rel;
    Reading reading = {select, rel};
    FOR_EACH (SortKey, key, select->order)
        key->expr = expr_rewrite(analyser->tree, key->expr, read_output, &reading);
    if (reading.stray)
        return refuse(analyser, reading.stray->position,
                      "with DISTINCT, ORDER BY can use only the SELECT list's columns");
    Rel *sort =
        rel_copy(analyser->tree, &(Rel){REL_SORT, syntax->position, rel->columns, rel, .order = select->order,
                                        .limit = syntax->limit, .offset = syntax->offset});
    return analyse_count(analyser, &sort->limit, "LIMIT") && analyse_count(analyser, &sort->offset, "OFFSET")
               ? sort
               : NULL;
}

/* Sort keys that are not selected ride along until the sort is done. */
static void add_hidden_outputs(Select *select)
{
    FOR_EACH (SortKey, key, select->order) {
        bool selected = false;
        FOR_EACH (Output, output, select->outputs)
            selected = selected || expr_equal(output->expr, key->expr);
        if (!selected)
            g_ptr_array_add(select->outputs, output_new(select->analyser, "order", key->expr));
    }
}

static Rel *add_projection_and_sort(Select *select, Rel *rel)
{
    Tree *tree = select->analyser->tree;
    guint selected = select->outputs->len;
    bool distinct = select->syntax->syntax->distinct;
    if (!distinct)
        add_hidden_outputs(select);
    rel = project(tree, rel, select->outputs);
    rel = distinct ? add_distinct(select, rel) : rel;
    rel = rel ? add_sort(select, rel) : NULL;
    if (!rel || rel->columns->len == selected)
        return rel;
    GPtrArray *columns = arena_concat(tree->arena, rel->columns, NULL);
    g_ptr_array_set_size(columns, (int)selected);
    return rel_project(tree, rel, columns, expr_columns(tree, columns));
}

Rel *analyse_select(Analyser *analyser, const Rel *syntax, const Scope *outer)
{
    Select select = {analyser,
                     syntax,
                     {.outer = outer},
                     arena_list(analyser->arena),
                     .order = arena_list(analyser->arena)};
    Rel *rel =
        syntax->input ? analyse_rel(analyser, syntax->input, &select.scope) : rel_one_row(analyser->tree);
    rel = analyse_time_windows(analyser, syntax, &select.scope, rel);
    if (rel && syntax->condition) {
        Expr *condition = analyse_condition(analyser, &(Place){&select.scope, "WHERE", .subqueries = true},
                                            syntax->condition);
        rel = condition ? rel_filter(analyser->tree, rel, condition) : NULL;
    }
    if (!rel || !analyse_items(&select) || !analyse_group_by(&select) || !analyse_filters(&select) ||
        !analyse_order_by(&select))
        return NULL;
    rel = add_grouping_and_windows(&select, rel);
    return rel ? add_projection_and_sort(&select, rel) : NULL;
}
