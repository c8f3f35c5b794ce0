#include "sql/cast_duckdb.h"
#include "sql/functions/families.h"
#include "sql/values/number.h"

const char *decimal_from_unscaled(Arena *arena, const char *unscaled, const Type *type)
{
    return arena_printf(arena, "CAST(weir_%s_%d(%s) AS %s)",
                        type->precision > MAX_NARROW_PRECISION ? "wide" : "narrow", type->scale, unscaled,
                        form_type(arena, type));
}

const char *decimal_operation(Arena *arena, const char *operation, const char *left, const char *right,
                              const Type *type)
{
    return decimal_from_unscaled(arena,
                                 arena_printf(arena, "weir_decimal_%s(%s, %s, %d, %d)", operation, left,
                                              right, type->precision, type->scale),
                                 type);
}

/* The digits that the exact result needs. They may be more than a DECIMAL has. */
static Type exact_result(const Expr *call)
{
    const Type *a = argument(call, 0)->type, *b = argument(call, 1)->type;
    int a_whole = a->precision - a->scale, b_whole = b->precision - b->scale, scale = MAX(a->scale, b->scale);
    switch (*call->function->name) {
    case '+':
    case '-':
        return (Type){TYPE_DECIMAL, MAX(a_whole, b_whole) + scale + 1, scale};
    case '*':
        return (Type){TYPE_DECIMAL, a->precision + b->precision + 1, a->scale + b->scale};
    case '%':
    case 'p':
        return (Type){TYPE_DECIMAL, MIN(a_whole, b_whole) + scale, scale};
    default:
        scale = MAX(6, a->scale + b->precision + 1);
        return (Type){TYPE_DECIMAL, a_whole + b->scale + scale, scale};
    }
}

/* Where digits must go, those after the point go first, down to six. */
static bool decimal_rule(Tree *tree, Expr *call, GError **error G_GNUC_UNUSED)
{
    Type exact = exact_result(call);
    int excess = MAX(exact.precision - MAX_DECIMAL_PRECISION, 0);
    call->type =
        type_decimal(tree->arena, exact.precision - excess, MAX(exact.scale - excess, MIN(exact.scale, 6)));
    return true;
}

static const char *decimal_form(Tree *tree, const Expr *call)
{
    static const char *const operations[] = {
        ['+'] = "add",       ['-'] = "subtract", ['*'] = "multiply",  ['/'] = "divide",
        ['%'] = "remainder", ['p'] = "pmod",     ['t'] = "try_divide"};
    char sign = *call->function->name;
    if (!strchr("+-*", sign) || exact_result(call).precision > MAX_DECIMAL_PRECISION)
        return decimal_operation(tree->arena, operations[(int)sign], "$1", "$2", call->type);
    /* DuckDB stays within 18 digits unless an operand has more. */
    return arena_printf(tree->arena, "CAST(CAST($1 AS DECIMAL(%d,%d)) %c $2 AS $T)", call->type->precision,
                        sign == '*' ? argument(call, 0)->type->scale : call->type->scale, sign);
}

const char *negation_form(Tree *tree, const Expr *call)
{
    bool is_abs = expr_calls(call, "abs");
    if (call->type->kind != TYPE_DECIMAL || call->type->precision <= NEGATED_DIGITS)
        return is_abs ? "abs($1)" : "(- $1)";
    const char *negated = decimal_from_unscaled(
        tree->arena, arena_printf(tree->arena, "weir_decimal_negate($1, %d)", call->type->precision),
        call->type);
    return is_abs ? arena_printf(tree->arena, "CASE WHEN $1 < 0 THEN %s ELSE $1 END", negated) : negated;
}

static bool is_literal_divisor(const Expr *call)
{
    const char *divisor = literal_argument(call, 1);
    return divisor && g_ascii_strtod(divisor, NULL) > 0;
}

static bool quotient_rule(Tree *tree, Expr *call, GError **error G_GNUC_UNUSED)
{
    call->type = type_simple(TYPE_DOUBLE);
    FOR_EACH (Expr, operand, call->args) {
        /* One cast of an integer gives what two would. */
        bool widened = operand->kind == EXPR_CAST && !operand->is_try && type_is_integer(operand->type) &&
                       type_is_integer(argument(operand, 0)->type) &&
                       argument(operand, 0)->type->kind < operand->type->kind;
        call->args->pdata[operand_index] = coerce(tree, widened ? argument(operand, 0) : operand, call->type);
    }
    return true;
}

static const char *divide_form(Tree *tree G_GNUC_UNUSED, const Expr *call)
{
    return is_literal_divisor(call) ? "($1 / $2)" : "weir_divide($1, $2)";
}

static const char *remainder_form(Tree *tree, const Expr *call)
{
    bool positive = expr_calls(call, "pmod");
    if (!positive && is_literal_divisor(call))
        return "($1 % $2)";
    return arena_printf(tree->arena, "CAST(weir_%s_remainder($1, $2, %s) AS $T)",
                        type_is_integer(call->type) ? "integer" : "double", positive ? "true" : "false");
}

static bool is_whole_days(const Type *interval)
{
    return interval_last_unit(interval) == UNIT_DAY;
}

/* Puts the interval or the number last. A DATE stays one only if it moves by whole days. */
static bool shift_rule(Tree *tree, Expr *call, GError **error)
{
    if (!type_is_datetime(argument(call, 0)->type))
        call->args = arena_list_of(tree->arena, argument(call, 1), argument(call, 0), NULL);
    const Type *start = argument(call, 0)->type, *distance = argument(call, 1)->type;
    if (distance->kind == TYPE_BIGINT || (type_is_integer(distance) && start->kind != TYPE_DATE))
        return fail_at(error, call->position, "%s cannot take (%s, %s); use an INTERVAL", call->text,
                       type_name(tree->arena, start), type_name(tree->arena, distance));
    if (type_is_interval(distance) && argument(call, 1)->kind == EXPR_LITERAL && !argument(call, 1)->text)
        return fail_at(error, call->position, "%s cannot take (%s, NULL)", call->text,
                       type_name(tree->arena, start));
    bool gains_time =
        start->kind == TYPE_DATE && distance->kind == TYPE_DAY_TIME_INTERVAL && !is_whole_days(distance);
    call->type = gains_time ? type_simple(TYPE_TIMESTAMP) : start;
    return true;
}

static const char *shift_form(Tree *tree, const Expr *call)
{
    TypeKind kind = argument(call, 1)->type->kind;
    const char *amount = arena_printf(tree->arena, "%s $2", call->function->name);
    const char *zoned = zoned_shift_form(
        tree, call, cast_duckdb(tree->arena, argument(call, 0)->type, call->type, false),
        kind == TYPE_YEAR_MONTH_INTERVAL ? amount : "0", kind == TYPE_DAY_TIME_INTERVAL ? amount : "0");
    if (zoned)
        return zoned;
    const char *distance = kind == TYPE_DAY_TIME_INTERVAL     ? "to_microseconds($2)"
                           : kind == TYPE_YEAR_MONTH_INTERVAL ? "to_months($2)"
                                                              : "$2";
    return arena_printf(tree->arena, "CAST($1 %s %s AS $T)", call->function->name, distance);
}

static bool difference_rule(Tree *tree, Expr *call, GError **error)
{
    if (argument(call, 0)->type->kind == TYPE_DATE && argument(call, 1)->type->kind == TYPE_STRING)
        return fail_at(error, call->position, "- cannot take (DATE, STRING); cast the STRING");
    bool has_local = argument(call, 0)->type->kind == TYPE_TIMESTAMP_NTZ ||
                     argument(call, 1)->type->kind == TYPE_TIMESTAMP_NTZ;
    FOR_EACH (Expr, operand, call->args)
        if (has_local)
            call->args->pdata[operand_index] = coerce(tree, operand, type_simple(TYPE_TIMESTAMP_NTZ));
    const Type *common = unify_arguments(tree, call, 0, 1, error);
    call->type = type_interval(tree->arena, UNIT_DAY, common->kind == TYPE_DATE ? UNIT_DAY : UNIT_SECOND);
    return true;
}

/* Spark subtracts what the clocks show, not the instants. */
static const char *difference_form(Tree *tree G_GNUC_UNUSED, const Expr *call)
{
    return argument(call, 0)->type->kind == TYPE_TIMESTAMP
               ? "(epoch_us(" LOCAL_TIME("$1") ") - epoch_us(" LOCAL_TIME("$2") "))"
               : "(epoch_us($1) - epoch_us($2))";
}

static bool intervals_rule(Tree *tree, Expr *call, GError **error)
{
    return (call->type = unify_arguments(tree, call, 0, 1, error)) != NULL;
}

/* The operation that try_add and its kin stand for. */
static Expr *tried_operation(Tree *tree, const Expr *call, GError **error)
{
    const char *sign = expr_calls(call, "try_add")        ? "+"
                       : expr_calls(call, "try_subtract") ? "-"
                       : expr_calls(call, "try_mod")      ? "%"
                                                          : "*";
    return call_instead(tree, call, sign, call->args, error);
}

static bool try_rule(Tree *tree, Expr *call, GError **error)
{
    const Expr *operation = tried_operation(tree, call, error);
    if (operation) {
        call->args = operation->args;
        call->type = operation->type;
    }
    return operation != NULL;
}

static const char *try_form(Tree *tree, const Expr *call)
{
    const Expr *operation = tried_operation(tree, call, NULL);
    const Function *row = operation->function;
    return arena_printf(tree->arena, "TRY(%s)",
                        row->duckdb_for ? row->duckdb_for(tree, operation) : row->duckdb);
}

#define OPERATOR(sign) .shown = "($1 " sign " $2)", .is_syntax = true, .may_fail = true
#define DIFFERENCE .rule = difference_rule, .duckdb_for = difference_form, OPERATOR("-")
#define SHIFT(name) .rule = shift_rule, .duckdb_for = shift_form, .shown = (name), .is_syntax = true

const Function arithmetic_functions[] = {
    {"+", "decimal decimal", .rule = decimal_rule, .duckdb_for = decimal_form, OPERATOR("+")},
    {"+", "N N", "T", "($1 + $2)", OPERATOR("+")},
    {"+", "day days", SHIFT("date_add($1, extractansiintervaldays($2))")},
    {"+", "days day", SHIFT("date_add($2, extractansiintervaldays($1))")},
    {"+", "moment micros", SHIFT("$1 + $2")},
    {"+", "moment months", SHIFT("$1 + $2")},
    {"+", "moment integer", SHIFT("date_add($1, $2)")},
    {"+", "micros moment", SHIFT("$2 + $1")},
    {"+", "months moment", SHIFT("$2 + $1")},
    {"+", "integer moment", SHIFT("date_add($2, $1)")},
    {"+", "micros micros", NULL, "($1 + $2)", .rule = intervals_rule, OPERATOR("+")},
    {"+", "months months", NULL, "($1 + $2)", .rule = intervals_rule, OPERATOR("+")},
    {"-", "decimal decimal", .rule = decimal_rule, .duckdb_for = decimal_form, OPERATOR("-")},
    {"-", "N N", "T", "($1 - $2)", OPERATOR("-")},
    {"-", "moment moment", DIFFERENCE},
    {"-", "moment text", DIFFERENCE},
    {"-", "text moment", DIFFERENCE},
    {"-", "day days", SHIFT("date_add($1, (- extractansiintervaldays($2)))")},
    {"-", "moment micros", SHIFT("$1 - $2")},
    {"-", "moment months", SHIFT("$1 - $2")},
    {"-", "moment integer", SHIFT("date_sub($1, $2)")},
    {"-", "micros micros", NULL, "($1 - $2)", .rule = intervals_rule, OPERATOR("-")},
    {"-", "months months", NULL, "($1 - $2)", .rule = intervals_rule, OPERATOR("-")},
    {"*", "decimal decimal", .rule = decimal_rule, .duckdb_for = decimal_form, OPERATOR("*")},
    {"*", "N N", "T", "($1 * $2)", OPERATOR("*")},
    {"*", "micros integer", "micros", "($1 * $2)", OPERATOR("*")},
    {"*", "integer micros", "micros", "($1 * $2)", .shown = "($2 * $1)", .is_syntax = true, .may_fail = true},
    {"*", "months integer", "months", "CAST($1 * $2 AS $T)", OPERATOR("*")},
    {"*", "integer months", "months", "CAST($1 * $2 AS $T)", .shown = "($2 * $1)", .is_syntax = true,
     .may_fail = true},
    {"/", "decimal decimal", .rule = decimal_rule, .duckdb_for = decimal_form, OPERATOR("/")},
    {"/", "N N", .rule = quotient_rule, .duckdb_for = divide_form, OPERATOR("/")},
    {"div", "decimal decimal", "bigint", "CAST(weir_decimal_quotient($1, $2, 38, 0) AS BIGINT)",
     OPERATOR("div")},
    {"div", "I I", "bigint", "(CAST($1 AS BIGINT) // $2)", OPERATOR("div")},
    {"%", "decimal decimal", .rule = decimal_rule, .duckdb_for = decimal_form, OPERATOR("%")},
    {"%", "N N", "T", .duckdb_for = remainder_form, OPERATOR("%")},
    {"&", "I I", "T", "($1 & $2)", .shown = "($1 & $2)", .is_syntax = true},
    {"|", "I I", "T", "($1 | $2)", .shown = "($1 | $2)", .is_syntax = true},
    {"^", "I I", "T", "xor($1, $2)", .shown = "($1 ^ $2)", .is_syntax = true},
    {"~", "integer", "same", "(~$1)", .shown = "~$1", .is_syntax = true},
    {"<<", "integer int", .means = "shiftleft(?1, ?2)", OPERATOR("<<")},
    {">>", "integer int", .means = "shiftright(?1, ?2)", OPERATOR(">>")},
    {">>>", "integer int", .means = "shiftrightunsigned(?1, ?2)", OPERATOR(">>>")},
    {"unary -", "numeric", "same", .duckdb_for = negation_form, .shown = "(- $1)", .is_syntax = true,
     .may_fail = true},
    {"unary -", "micros", "same", "(- $1)", .shown = "(- $1)", .is_syntax = true},
    {"unary -", "months", "same", "(- $1)", .shown = "(- $1)", .is_syntax = true},
    {"negative", "numeric", .means = "-?1"},
    {"positive", "numeric", "same", "$1", .shown = "(+ $1)"},
    {"mod", "decimal decimal", .means = "?1 % ?2"},
    {"mod", "N N", .means = "?1 % ?2"},
    {"pmod", "decimal decimal", .rule = decimal_rule, .duckdb_for = decimal_form, .may_fail = true},
    {"pmod", "N N", "T", .duckdb_for = remainder_form, .may_fail = true},
    {"try_divide", "decimal decimal", .rule = decimal_rule, .duckdb_for = decimal_form},
    {"try_divide", "N N", NULL, "($1 / CASE WHEN $2 <> 0 THEN $2 END)", .rule = quotient_rule},
    {"try_add", "any any", .rule = try_rule, .duckdb_for = try_form},
    {"try_subtract", "any any", .rule = try_rule, .duckdb_for = try_form},
    {"try_multiply", "any any", .rule = try_rule, .duckdb_for = try_form},
    {"try_mod", "any any", .rule = try_rule, .duckdb_for = try_form},
    {NULL},
};
