#include "sql/analyser.h"

GPtrArray *make_visible(Analyser *analyser, const GPtrArray *columns, const GPtrArray *qualifier)
{
    GPtrArray *list = arena_list(analyser->arena);
    FOR_EACH (Column, column, columns) {
        Visible *visible = ARENA_NEW(analyser->arena, Visible);
        *visible = (Visible){column->name, qualifier, column};
        g_ptr_array_add(list, visible);
    }
    return list;
}

Output *output_new(Analyser *analyser, const char *name, Expr *expr)
{
    Output *output = ARENA_NEW(analyser->arena, Output);
    *output = (Output){name, expr};
    return output;
}

/* Whether the first `length` of `parts` end the column's qualifier. */
static bool qualifies(const Visible *visible, const GPtrArray *parts, guint length)
{
    if (length > list_length(visible->qualifier))
        return false;
    for (guint i = 0; i < length; i++)
        if (!name_equal(parts->pdata[i], visible->qualifier->pdata[visible->qualifier->len - length + i]))
            return false;
    return length || !visible->only_qualified;
}

static const char *dotted(Arena *arena, const GPtrArray *parts)
{
    GPtrArray *copy = arena_concat(arena, parts, NULL);
    g_ptr_array_add(copy, NULL);
    return arena_own(arena, g_strjoinv(".", (char **)copy->pdata), g_free);
}

typedef struct {
    Visible *visible;
    guint parts_used; /* the others name fields */
    bool ambiguous;
} Lookup;

static Lookup look_up(const GPtrArray *list, const GPtrArray *parts)
{
    Lookup found = {0};
    for (guint used = MIN(parts->len, 4); used > 0 && !found.visible; used--)
        FOR_EACH (Visible, visible, list)
            if (name_equal(visible->name, parts->pdata[used - 1]) && qualifies(visible, parts, used - 1))
                found =
                    (Lookup){visible, used,
                             found.ambiguous || (found.visible && found.visible->column != visible->column)};
    return found;
}

/* Fails if a name that was not found is of a column that Spark or Databricks adds to what files hold. */
static bool check_not_added_column(Analyser *analyser, const Expr *name)
{
    FOR_EACH (const char, part, name->syntax->name)
        if (name_equal(part, "_metadata") || name_equal(part, "_rescued_data"))
            return fail_at(analyser->error, name->position, "the column %s is not supported", part);
    return true;
}

static void *refuse_unknown(Analyser *analyser, const GPtrArray *list, const GPtrArray *outputs,
                            const Expr *name)
{
    if (!check_not_added_column(analyser, name))
        return NULL;
    Arena *arena = analyser->arena;
    const GPtrArray *parts = name->syntax->name;
    GPtrArray *known = arena_list(arena);
    FOR_EACH (Visible, visible, list) {
        const char *table = parts->len > 1 && visible->qualifier
                                ? visible->qualifier->pdata[visible->qualifier->len - 1]
                                : NULL;
        g_ptr_array_add(known,
                        table ? arena_printf(arena, "%s.%s", table, visible->name) : (char *)visible->name);
    }
    FOR_EACH (Output, output, outputs)
        g_ptr_array_add(known, (char *)output->name);
    return refuse(analyser, name->position, "there is no column %s%s", dotted(arena, parts),
                  spelling_hint(arena, dotted(arena, parts), known));
}

static void *refuse_ambiguous(Analyser *analyser, const Expr *name)
{
    return refuse(analyser, name->position, "%s is ambiguous: more than one column has that name",
                  dotted(analyser->arena, name->syntax->name));
}

Visible *find_visible(Analyser *analyser, const GPtrArray *visible, const Expr *name)
{
    Lookup found = look_up(visible, name->syntax->name);
    if (found.ambiguous)
        return refuse_ambiguous(analyser, name);
    return found.parts_used == name->syntax->name->len ? found.visible
                                                       : refuse_unknown(analyser, visible, NULL, name);
}

static Expr *pick_field(Analyser *analyser, Position position, Expr *value, const char *field)
{
    if (value->type->kind == TYPE_STRING) {
        fail_at(
            analyser->error, position,
            "a STRING has no field `%s`. Read JSON text with `:` in place of `.`. If the column was inferred "
            "from files where it is always null or of mixed kinds, give its fields in schemaHints",
            field);
        return NULL;
    }
    Expr *name = expr_literal(analyser->tree, type_simple(TYPE_STRING), field);
    return bind_call(analyser, position, ".", arena_list_of(analyser->arena, value, name, NULL));
}

static Expr *pick_fields(Analyser *analyser, const Expr *name, Expr *value, guint first)
{
    for (guint i = first; value && i < name->syntax->name->len; i++)
        value = pick_field(analyser, name->position, value, name->syntax->name->pdata[i]);
    return value;
}

/* A use of an alias stands for a copy of its expression, and counts as one. */
static bool charge_copy(Analyser *analyser, const Expr *expr, Position position)
{
    if (!analyser_enter(analyser, position))
        return false;
    if (expr->kind == EXPR_CALL && expr->function->is_random)
        return fail_at(analyser->error, position,
                       "this alias of a random value cannot be used here; use it from an outer query");
    FOR_EACH (Expr, arg, expr->args)
        if (!charge_copy(analyser, arg, position))
            return false;
    analyser->depth--;
    return true;
}

static Expr *use_output(Analyser *analyser, const Place *place, const Expr *name, const Output *chosen)
{
    FOR_EACH (Output, output, place->outputs)
        if (name_equal(output->name, chosen->name) && !expr_equal(output->expr, chosen->expr))
            return refuse_ambiguous(analyser, name);
    if ((!place->aggregates && has_aggregate(chosen->expr)) ||
        (!place->windows && !place->window_outputs && has_window(chosen->expr)))
        return refuse(analyser, name->position,
                      "%s is an aggregate or a window function, which is not allowed in %s", chosen->name,
                      place->clause);
    name->syntax->is_alias = true;
    return charge_copy(analyser, chosen->expr, name->position) ? pick_fields(analyser, name, chosen->expr, 1)
                                                               : NULL;
}

static const Output *find_output(const Place *place, const char *name)
{
    FOR_EACH (Output, output, place->outputs)
        if (name_equal(output->name, name))
            return output;
    return NULL;
}

static bool is_key(const Place *place, const Column *column)
{
    FOR_EACH (Expr, key, place->keys)
        if (key->kind == EXPR_COLUMN && key->column == column)
            return true;
    return false;
}

Expr *analyse_name(Analyser *analyser, const Place *place, const Expr *name)
{
    const GPtrArray *parts = name->syntax->name;
    FOR_EACH (Column, parameter, place->parameters)
        if (name_equal(parameter->name, parts->pdata[0])) {
            name->syntax->is_parameter = true;
            Expr *value = expr_new(
                analyser->tree, (Expr){EXPR_PARAMETER, name->position, parameter->type, .column = parameter});
            return pick_fields(analyser, name, value, 1);
        }
    const Output *output = find_output(place, parts->pdata[0]);
    for (const Scope *scope = place->scope; scope; scope = scope->outer) {
        Lookup found = look_up(scope->visible, parts);
        if (output && (!found.visible || (place->outputs_first && found.parts_used == 1 &&
                                          !is_key(place, found.visible->column))))
            return use_output(analyser, place, name, output);
        if (found.ambiguous)
            return refuse_ambiguous(analyser, name);
        if (!found.visible)
            continue;
        Expr *column = expr_column(analyser->tree, found.visible->column);
        column->position = name->position;
        name->syntax->qualifier_length = found.parts_used - 1;
        return pick_fields(analyser, name, column, found.parts_used);
    }
    if (parts->len == 1 &&
        (name_equal(parts->pdata[0], "current_date") || name_equal(parts->pdata[0], "current_timestamp"))) {
        name->syntax->row = function_find(parts->pdata[0]);
        return bind_call(analyser, name->position, parts->pdata[0], arena_list(analyser->arena));
    }
    return refuse_unknown(analyser, place->scope->visible, place->outputs, name);
}

static GPtrArray *fields_of(Analyser *analyser, Position position, Expr *value)
{
    GPtrArray *fields = arena_list(analyser->arena);
    FOR_EACH (Field, field, value->type->fields)
        g_ptr_array_add(
            fields, output_new(analyser, field->name, pick_field(analyser, position, value, field->name)));
    return fields;
}

static bool add_except(Analyser *analyser, const GPtrArray *candidates, const GPtrArray *names, guint part,
                       GPtrArray *outputs);

/* `value` without the fields that `names` give from `part` on. */
static Expr *without_fields(Analyser *analyser, Expr *value, const GPtrArray *names, guint part)
{
    const Expr *first = names->pdata[0];
    if (value->type->kind != TYPE_STRUCT)
        return refuse(analyser, first->position, "EXCEPT can leave fields out of structs only");
    GPtrArray *kept = arena_list(analyser->arena), *args = arena_list(analyser->arena);
    if (!add_except(analyser, fields_of(analyser, first->position, value), names, part, kept))
        return NULL;
    if (!kept->len)
        return refuse(analyser, first->position,
                      "a struct without fields is not supported; leave all of it out");
    FOR_EACH (Output, field, kept) {
        g_ptr_array_add(args, expr_literal(analyser->tree, type_simple(TYPE_STRING), field->name));
        g_ptr_array_add(args, field->expr);
    }
    return bind_call(analyser, first->position, "named_struct", args);
}

/* Appends the `candidates` (Output) but for what `names` give from `part` on. */
static bool add_except(Analyser *analyser, const GPtrArray *candidates, const GPtrArray *names, guint part,
                       GPtrArray *outputs)
{
    FOR_EACH (Expr, name, names)
        if (!find_output(&(Place){.outputs = candidates}, name->syntax->name->pdata[part]))
            return refuse_unknown(analyser, NULL, candidates, name) != NULL;
    FOR_EACH (Output, candidate, candidates) {
        g_autoptr(GPtrArray) within = g_ptr_array_new();
        bool whole = false;
        FOR_EACH (Expr, name, names)
            if (name_equal(name->syntax->name->pdata[part], candidate->name)) {
                g_ptr_array_add(within, name);
                whole |= name->syntax->name->len == part + 1;
            }
        if (whole && within->len > 1)
            return fail_at(analyser->error, ((Expr *)within->pdata[1])->position, "EXCEPT names %s twice",
                           candidate->name);
        if (whole)
            continue;
        Expr *value =
            within->len ? without_fields(analyser, candidate->expr, within, part + 1) : candidate->expr;
        if (!value)
            return false;
        g_ptr_array_add(outputs, output_new(analyser, candidate->name, value));
    }
    return true;
}

static bool expand_struct(Analyser *analyser, const Place *place, const Expr *star, GPtrArray *outputs)
{
    if (!star->syntax->name)
        return fail_at(analyser->error, star->position, "* needs a FROM clause");
    const char *name = dotted(analyser->arena, star->syntax->name);
    if (!look_up(place->scope->visible, star->syntax->name).visible)
        return check_not_added_column(analyser, star) &&
               fail_at(analyser->error, star->position, "there is no table or struct %s in this query", name);
    Expr *value = analyse_name(analyser, &(Place){place->scope}, star);
    if (!value)
        return false;
    if (value->type->kind != TYPE_STRUCT)
        return fail_at(analyser->error, star->position, "%s is not a struct", name);
    GPtrArray *fields = fields_of(analyser, star->position, value);
    return add_except(analyser, fields, star->syntax->except, 0, outputs);
}

bool expand_star(Analyser *analyser, const Place *place, const Expr *star, GPtrArray *outputs)
{
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    FOR_EACH (Visible, visible, place->scope->visible)
        if (!visible->is_hidden && qualifies(visible, star->syntax->name, list_length(star->syntax->name)))
            g_ptr_array_add(chosen, visible);
    if (!chosen->len)
        return expand_struct(analyser, place, star, outputs);
    GPtrArray *of_fields = arena_list(analyser->arena), *columns = arena_list(analyser->arena);
    FOR_EACH (Expr, name, star->syntax->except) {
        Lookup found = look_up(chosen, name->syntax->name);
        if (found.parts_used == 1 && name->syntax->name->len > 1 && !found.ambiguous) {
            g_ptr_array_add(of_fields, name);
            continue;
        }
        Visible *left_out = find_visible(analyser, chosen, name);
        if (!left_out)
            return false;
        g_ptr_array_remove(chosen, left_out);
    }
    FOR_EACH (Visible, visible, chosen) {
        if (!analyser_enter(analyser, star->position))
            return false;
        analyser->depth--;
        Expr *column = expr_column(analyser->tree, visible->column);
        column->position = star->position;
        g_ptr_array_add(columns, output_new(analyser, visible->name, column));
    }
    return add_except(analyser, columns, of_fields, 0, outputs);
}
