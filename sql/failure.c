#include "sql/failure.h"

#include "sql/functions/families.h"

static bool calls_one_of(const Expr *call, const char *const *names)
{
    return g_strv_contains(names, call->function->name);
}

static bool cast_may_fail(const Type *from, const Type *to)
{
    bool widens = (type_is_integer(from) && type_is_integer(to) && to->kind > from->kind) ||
                  (type_is_numeric(from) && type_is_floating(to)) ||
                  (type_is_datetime(from) && type_is_datetime(to));
    if (to->kind == TYPE_DECIMAL && (type_is_integer(from) || from->kind == TYPE_DECIMAL)) {
        static const int digits[] = {
            [TYPE_TINYINT] = 3, [TYPE_SMALLINT] = 5, [TYPE_INT] = 10, [TYPE_BIGINT] = 19};
        int whole = from->kind == TYPE_DECIMAL ? from->precision - from->scale : digits[from->kind];
        widens = to->precision - to->scale >= whole + (to->scale < from->scale);
    }
    return to->kind != TYPE_STRING && !widens;
}

static bool node_may_fail(const Expr *expr, void *context G_GNUC_UNUSED)
{
    if (expr->kind == EXPR_CAST)
        return !expr->is_try && cast_may_fail(argument(expr, 0)->type, expr->type);
    if (expr->kind != EXPR_CALL || !expr->function->may_fail)
        return false;
    /* A DECIMAL of fewer than the most digits has been given all that it can need. */
    bool has_room = type_is_floating(expr->type) ||
                    (expr->type->kind == TYPE_DECIMAL && expr->type->precision < MAX_DECIMAL_PRECISION);
    return !has_room || !calls_one_of(expr, (const char *const[]){"+", "-", "*", "unary -", "abs", NULL});
}

bool expr_may_fail(Expr *expr)
{
    return expr_find(expr, node_may_fail, NULL);
}

static bool is_variable(const Expr *expr, void *context G_GNUC_UNUSED)
{
    return expr->column || expr->query;
}

const char *form_skipping_after_null(Tree *tree, const Expr *call, const char *form)
{
    static const char *const left_first[] = {"+", "-", "*", "&", "|", "^", "=", "<", "<=", ">", ">=", NULL};
    static const char *const right_first[] = {"/", "div", "%", "pmod", NULL};
    guint first = calls_one_of(call, right_first);
    if (!first && !calls_one_of(call, left_first))
        return form;
    Expr *decides = argument(call, first), *skipped = argument(call, !first);
    if ((decides->kind == EXPR_LITERAL && decides->text) || !expr_may_fail(skipped) ||
        !expr_find(skipped, is_variable, NULL))
        return form;
    return arena_printf(tree->arena, "CASE WHEN $%u IS NOT NULL THEN %s END", first + 1, form);
}
