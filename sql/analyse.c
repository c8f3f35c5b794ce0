#include "sql/analyser.h"
#include "sql/cast_duckdb.h"
#include "sql/session.h"
#include "sql/values/calendar.h"

void *refuse(Analyser *analyser, Position position, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *what = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fail_at(analyser->error, position, "%s", what);
    return NULL;
}

bool analyser_enter(Analyser *analyser, Position position)
{
    if (++analyser->depth > MAX_DEPTH)
        return fail_at(analyser->error, position, "the query is more than %d operators, joins or CTEs deep",
                       MAX_DEPTH);
    if (++analyser->nodes > MAX_NODES)
        return fail_at(analyser->error, position,
                       "the query has more than %d parts with its CTEs and aliases written out", MAX_NODES);
    return true;
}

bool check_ordered(Analyser *analyser, const Type *type, Position position, const char *clause)
{
    return type_is_ordered(type) || fail_at(analyser->error, position, "%s cannot compare values of type %s",
                                            clause, type_name(analyser->arena, type));
}

Expr *analyse_literal(Tree *tree, const Expr *literal)
{
    Expr *result = expr_new(tree, *literal);
    if (literal->type->kind != TYPE_TIMESTAMP)
        return result;
    g_autoptr(GString) text = g_string_new(NULL);
    datetime_normalise(session_zone(tree), literal->text, TYPE_TIMESTAMP, text);
    result->text = arena_strdup(tree->arena, text->str);
    return result;
}

static Expr *analyse_cast(Analyser *analyser, const Place *place, const Expr *cast)
{
    Expr *value = analyse_expr(analyser, place, cast->args->pdata[0]);
    if (!value)
        return NULL;
    if (!cast_duckdb(analyser->arena, value->type, cast->type, cast->is_try))
        return refuse(analyser, cast->position, "cannot cast %s to %s",
                      type_name(analyser->arena, value->type), type_name(analyser->arena, cast->type));
    Expr *result = coerce(analyser->tree, value, cast->type);
    if (result != value) {
        result->position = cast->position;
        result->is_try = cast->is_try && result->kind == EXPR_CAST;
    }
    return result;
}

static Expr *match_in_query(Analyser *analyser, Expr *in)
{
    GPtrArray *types = arena_list(analyser->arena);
    FOR_EACH (Column, column, in->query->columns) {
        Expr *value = in->args->pdata[column_index];
        const Type *type = type_wider(analyser->arena, value->type, column->type);
        if (!type || !type_is_ordered(type))
            return refuse(analyser, in->position, "IN cannot compare %s with %s",
                          type_name(analyser->arena, value->type), type_name(analyser->arena, column->type));
        in->args->pdata[column_index] = coerce(analyser->tree, value, type);
        g_ptr_array_add(types, (Type *)type);
    }
    in->query = rel_cast(analyser->tree, in->query, types);
    return in;
}

static Expr *analyse_subquery(Analyser *analyser, const Place *place, const Expr *syntax)
{
    if (!place->subqueries)
        return refuse(analyser, syntax->position, "a subquery is not allowed in %s", place->clause);
    Expr *expr = expr_new(analyser->tree, (Expr){syntax->kind, syntax->position, type_simple(TYPE_BOOLEAN)});
    if (syntax->args && !(expr->args = analyse_exprs(analyser, place, syntax->args)))
        return NULL;
    if (!(expr->query = analyse_rel(analyser, syntax->query, &(Scope){.outer = place->scope})))
        return NULL;
    guint wanted = expr->args ? expr->args->len : 1;
    if (expr->kind != EXPR_EXISTS && expr->query->columns->len != wanted)
        return refuse(analyser, syntax->position, "the subquery gives %u columns where it must give %u",
                      expr->query->columns->len, wanted);
    if (expr->kind == EXPR_SUBQUERY)
        expr->type = ((Column *)expr->query->columns->pdata[0])->type;
    return expr->kind == EXPR_IN_QUERY ? match_in_query(analyser, expr) : expr;
}

static Expr *analyse_node(Analyser *analyser, const Place *place, const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_LITERAL:
        return analyse_literal(analyser->tree, expr);
    case EXPR_COLUMN:
        return expr_new(analyser->tree, *expr);
    case EXPR_NAME:
        return expr->syntax->bound ? expr->syntax->bound : analyse_name(analyser, place, expr);
    case EXPR_CALL:
        return analyse_call(analyser, place, expr);
    case EXPR_CAST:
        return analyse_cast(analyser, place, expr);
    case EXPR_STAR:
        return refuse(analyser, expr->position, "* is not allowed here");
    case EXPR_LAMBDA:
        return refuse(analyser, expr->position,
                      "a lambda can only be an argument of a function such as transform");
    default:
        return analyse_subquery(analyser, place, expr);
    }
}

Expr *analyse_expr(Analyser *analyser, const Place *place, const Expr *expr)
{
    if (!analyser_enter(analyser, expr->position))
        return NULL;
    Place inner = *place;
    inner.generator = place->generator && expr->kind == EXPR_CALL;
    Expr *result = analyse_node(analyser, &inner, expr);
    analyser->depth--;
    return result;
}

GPtrArray *analyse_exprs(Analyser *analyser, const Place *place, const GPtrArray *exprs)
{
    GPtrArray *results = arena_list(analyser->arena);
    FOR_EACH (Expr, expr, exprs) {
        Expr *result = analyse_expr(analyser, place, expr);
        if (!result)
            return NULL;
        g_ptr_array_add(results, result);
    }
    return results;
}

Expr *analyse_condition(Analyser *analyser, const Place *place, const Expr *condition)
{
    Expr *result = analyse_expr(analyser, place, condition);
    if (result && result->type->kind != TYPE_BOOLEAN)
        return refuse(analyser, condition->position, "%s needs a BOOLEAN, not %s", place->clause,
                      type_name(analyser->arena, result->type));
    return result;
}

Rel *analyse_query(Tree *tree, const Rel *query, const Resolver *resolver, GError **error)
{
    Analyser analyser = {tree, tree->arena, resolver, error, .random_ctes = arena_list(tree->arena)};
    return analyse_rel(&analyser, query, &(Scope){0});
}

Expr *analyse_row_condition(Tree *tree, const Expr *condition, const GPtrArray *columns, GError **error)
{
    Analyser analyser = {tree, tree->arena, .error = error};
    Scope scope = {make_visible(&analyser, columns, NULL)};
    return analyse_condition(&analyser, &(Place){&scope, "a row's condition"}, condition);
}

Expr *analyse_row_value(Tree *tree, const Expr *value, const GPtrArray *columns, const char *clause,
                        GError **error)
{
    Analyser analyser = {tree, tree->arena, .error = error};
    Scope scope = {make_visible(&analyser, columns, NULL)};
    return analyse_expr(&analyser, &(Place){&scope, clause}, value);
}

Expr *analyse_assignment(Tree *tree, Expr *value, const Type *type, Position position, GError **error)
{
    if (type_assignable(value->type, type))
        return coerce(tree, value, type);
    fail_at(error, position, "a value of type %s cannot be stored as %s without a CAST",
            type_name(tree->arena, value->type), type_name(tree->arena, type));
    return NULL;
}

Expr *analyse_template(Tree *tree, const char *text, const GPtrArray *arguments)
{
    GError *error = NULL;
    Analyser analyser = {tree, tree->arena, .error = &error, .in_template = true};
    Place place = {&(Scope){0}, "a template", .aggregates = true, .windows = true, .generator = true};
    Expr *syntax = parse_template(tree, text, arguments, &error);
    Expr *result = syntax ? analyse_expr(&analyser, &place, syntax) : NULL;
    if (!result)
        g_error("%s", error->message);
    return result;
}

Expr *expr_template(Tree *tree, const char *text, ...)
{
    g_autoptr(GPtrArray) arguments = g_ptr_array_new();
    va_list list;
    va_start(list, text);
    for (Expr *argument; (argument = va_arg(list, Expr *));)
        g_ptr_array_add(arguments, argument);
    va_end(list);
    return analyse_template(tree, text, arguments);
}
