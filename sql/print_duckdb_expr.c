#include "sql/build.h"
#include "sql/cast_duckdb.h"
#include "sql/failure.h"
#include "sql/function.h"
#include "sql/printer.h"
#include "sql/values/calendar.h"

void print_duckdb_type(const Type *type, GString *out)
{
    static const char *const names[] = {
        [TYPE_NULL] = "INTEGER",
        [TYPE_BOOLEAN] = "BOOLEAN",
        [TYPE_TINYINT] = "TINYINT",
        [TYPE_SMALLINT] = "SMALLINT",
        [TYPE_INT] = "INTEGER",
        [TYPE_BIGINT] = "BIGINT",
        [TYPE_FLOAT] = "FLOAT",
        [TYPE_DOUBLE] = "DOUBLE",
        [TYPE_STRING] = "VARCHAR",
        [TYPE_BINARY] = "BLOB",
        [TYPE_DATE] = "DATE",
        [TYPE_TIMESTAMP] = "TIMESTAMP",
        [TYPE_TIMESTAMP_NTZ] = "TIMESTAMP",
        [TYPE_YEAR_MONTH_INTERVAL] = "INTEGER",
        [TYPE_DAY_TIME_INTERVAL] = "BIGINT",
    };
    if (type->kind == TYPE_DECIMAL) {
        g_string_append_printf(out, "DECIMAL(%d,%d)", type->precision, type->scale);
    } else if (type->kind == TYPE_ARRAY) {
        print_duckdb_type(type->element, out);
        g_string_append(out, "[]");
    } else if (type->kind == TYPE_MAP) {
        print_duckdb_type(type->key, g_string_append(out, "MAP("));
        print_duckdb_type(type->element, g_string_append(out, ", "));
        g_string_append_c(out, ')');
    } else if (type->kind == TYPE_STRUCT) {
        FOR_EACH (Field, field, type->fields) {
            print_duckdb_name(field->name, g_string_append(out, field_index ? ", " : "STRUCT("));
            print_duckdb_type(field->type, g_string_append_c(out, ' '));
        }
        g_string_append_c(out, ')');
    } else {
        g_string_append(out, names[type->kind]);
    }
}

static void print_literal(const Expr *literal, GString *out)
{
    TypeKind kind = literal->type->kind;
    const char *text = literal->text;
    if (text && (kind == TYPE_BOOLEAN || (kind == TYPE_INT && *text != '-'))) {
        g_string_append(out, text);
        return;
    }
    /* DuckDB spells the years before 1 and after 9999 in another way. */
    bool odd_year = text && type_is_datetime(literal->type) &&
                    (!g_ascii_isdigit(*text) || g_str_has_prefix(text, "0000"));
    bool is_call = odd_year || (text && kind == TYPE_BINARY);
    if (is_call)
        g_string_append(out, kind == TYPE_BINARY ? "unhex("
                             : kind == TYPE_DATE ? "weir_to_date("
                                                 : "weir_to_timestamp(");
    if (text)
        print_duckdb_string(text, out);
    else
        g_string_append(out, "NULL");
    if (is_call)
        g_string_append(out, odd_year ? ", false)" : ")");
    else if (!text || kind != TYPE_STRING)
        print_duckdb_type(literal->type, g_string_append(out, "::"));
}

void print_duckdb_sort_key(Printer *printer, Expr *key)
{
    print_form(printer, sort_key_duckdb(printer->tree->arena, key->type),
               &(Expr){.args = arena_list_of(printer->tree->arena, key, NULL)});
}

void print_duckdb_frame_offset(Printer *printer, const Expr *offset)
{
    TypeKind kind = offset->type->kind;
    put(printer, kind == TYPE_DAY_TIME_INTERVAL     ? "to_microseconds("
                 : kind == TYPE_YEAR_MONTH_INTERVAL ? "to_months("
                                                    : "(");
    print_expr(printer, offset);
    put(printer, ")");
}

static void print_call_end(Printer *printer, const Expr *call)
{
    put(printer, call->ignore_nulls && call->window ? " IGNORE NULLS)" : ")");
    if (call->filter) {
        put(printer, " FILTER (WHERE ");
        print_expr(printer, call->filter);
        put(printer, ")");
    }
    if (call->window)
        print_over(printer, call);
}

/* `bound` has, for each argument, whether a lambda's parameter holds it. Returns what follows the directive.
 */
static const char *print_directive(Printer *printer, const char *directive, const Expr *call,
                                   const bool *bound)
{
    char *end = NULL;
    guint64 number = g_ascii_isdigit(*directive) ? g_ascii_strtoull(directive, &end, 10) : 0;
    if (number && bound && bound[number - 1])
        g_string_append_printf(printer->out, "a%u", (guint)number);
    else if (number)
        print_expr(printer, call->args->pdata[number - 1]);
    else if (*directive == '*')
        print_exprs(printer, call->args);
    else if (*directive == 'T')
        print_duckdb_type(call->type, printer->out);
    else if (*directive == 'N')
        g_string_append_printf(printer->out, "make_timestamp(%" G_GINT64_FORMAT ")", printer->tree->now_us);
    else if (printer->tree->time_zone && *directive == 'Z')
        print_duckdb_string(printer->tree->time_zone, g_string_append(printer->out, ", "));
    else if (printer->tree->time_zone)
        put(printer, *directive == 'L' ? "weir_from_utc" : "weir_to_utc");
    return number ? end : directive + 1;
}

static void fill_form(Printer *printer, const char *form, const Expr *call, const bool *bound)
{
    int depth = 0, marked_depth = -1;
    while (*form) {
        if (*form == '$') {
            form = print_directive(printer, form + 1, call, bound);
            continue;
        }
        depth += (*form == '(') - (*form == ')');
        size_t length = form_piece_length(form);
        if (*form == '@') {
            marked_depth = depth;
        } else if (*form == ')' && depth == marked_depth) {
            print_call_end(printer, call);
            marked_depth = -1;
        } else {
            g_string_append_len(printer->out, form, (gssize)length);
            put(printer, *form == '(' && depth == marked_depth + 1 && marked_depth >= 0 && call->distinct
                             ? "DISTINCT "
                             : "");
        }
        form += length;
    }
}

static bool is_subquery(const Expr *expr, void *context G_GNUC_UNUSED)
{
    return expr->query != NULL;
}

static bool stays_in_form(const Expr *expr)
{
    return expr->kind == EXPR_COLUMN || expr->kind == EXPR_LITERAL || expr->kind == EXPR_PARAMETER ||
           expr->kind == EXPR_LAMBDA;
}

/* Which arguments must be computed outside the form, or NULL if none: those it names twice, those whose
 * errors its TRY would swallow, and subqueries, which cannot stand in a lambda. For g_free.
 * DuckDB takes twice as long to bind each lambda in a lambda, so if `is_deep` none is left to nest. */
static bool *arguments_to_bind(const char *form, const Expr *call, bool is_deep)
{
    g_autofree guint *uses = g_new0(guint, list_length(call->args) + 1);
    bool tries = false, has_lambda = false;
    for (const char *c = form; *c; c += form_piece_length(c)) {
        if (*c == '@')
            return NULL;
        tries |= strncmp(c, "TRY(", 4) == 0;
        has_lambda |= strncmp(c, "lambda ", 7) == 0;
        if (*c == '$' && g_ascii_isdigit(c[1]))
            uses[g_ascii_strtoull(c + 1, NULL, 10) - 1]++;
    }
    g_autofree bool *bound = g_new0(bool, list_length(call->args) + 1);
    bool any = false;
    FOR_EACH (Expr, arg, call->args)
        any |= bound[arg_index] = !stays_in_form(arg) && uses[arg_index] > !tries;
    FOR_EACH (Expr, arg, call->args)
        if ((any || has_lambda) && uses[arg_index] && expr_find(arg, is_subquery, NULL))
            any = bound[arg_index] = true;
    FOR_EACH (Expr, arg, call->args)
        bound[arg_index] |= any && is_deep && uses[arg_index] && !stays_in_form(arg);
    return any ? g_steal_pointer(&bound) : NULL;
}

void print_form(Printer *printer, const char *form, const Expr *call)
{
    enum { MOST_OPEN_BINDINGS = 4 };
    g_autofree bool *bound = arguments_to_bind(form, call, printer->open_bindings >= MOST_OPEN_BINDINGS);
    if (!bound) {
        fill_form(printer, form, call, NULL);
        return;
    }
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    FOR_EACH (Expr, arg, call->args)
        if (bound[arg_index]) {
            g_string_append_printf(printer->out, "%sa%u", values->len ? ", " : "invoke(lambda ",
                                   arg_index + 1);
            g_ptr_array_add(values, arg);
        }
    put(printer, ": ");
    printer->open_bindings++;
    fill_form(printer, form, call, bound);
    printer->open_bindings--;
    put(printer, ", ");
    print_exprs(printer, values);
    put(printer, ")");
}

const char *call_form(Tree *tree, const Expr *call)
{
    return call->function->duckdb_for ? call->function->duckdb_for(tree, call) : call->function->duckdb;
}

static bool is_in_query(const Expr *expr)
{
    return expr->kind == EXPR_IN_QUERY ||
           (expr_calls(expr, "not") && ((Expr *)expr->args->pdata[0])->kind == EXPR_IN_QUERY);
}

/* Spark's IN and NOT IN of a subquery are false where the standard's are NULL. */
static void print_in_query(Printer *printer, const Expr *expr)
{
    put(printer, "coalesce(");
    print_condition(printer, expr);
    put(printer, ", false)");
}

static void print_lambda(Printer *printer, const Expr *lambda)
{
    put(printer, "lambda ");
    print_columns(printer, lambda->parameters);
    put(printer, ": ");
    print_expr(printer, lambda->args->pdata[0]);
}

void print_duckdb_expr(Printer *printer, const Expr *expr)
{
    if (expr->kind == EXPR_LITERAL)
        print_literal(expr, printer->out);
    else if (expr->kind == EXPR_COLUMN || expr->kind == EXPR_PARAMETER)
        g_string_append_printf(printer->out, "c%d", expr->column->id);
    else if (expr->kind == EXPR_LAMBDA)
        print_lambda(printer, expr);
    else if (is_in_query(expr))
        print_in_query(printer, expr);
    else if (expr->kind == EXPR_CALL)
        print_form(printer, form_skipping_after_null(printer->tree, expr, call_form(printer->tree, expr)),
                   expr);
    else if (expr->kind == EXPR_CAST)
        print_form(
            printer,
            cast_duckdb(printer->tree->arena, ((Expr *)expr->args->pdata[0])->type, expr->type, expr->is_try),
            expr);
    else
        print_subquery(printer, expr);
}

void print_duckdb_condition(Printer *printer, const Expr *condition)
{
    if (is_in_query(condition)) {
        put(printer, condition->query ? "" : "NOT ");
        print_subquery(printer, condition->query ? condition : condition->args->pdata[0]);
        return;
    }
    bool is_or = expr_calls(condition, "or");
    if (!is_or && !expr_calls(condition, "and")) {
        /* Joins and scans must see a bare comparison. */
        if (condition->kind == EXPR_CALL)
            print_form(printer, call_form(printer->tree, condition), condition);
        else
            print_expr(printer, condition);
        return;
    }
    FOR_EACH (Expr, operand, condition->args) {
        put(printer, !operand_index ? "(" : is_or ? " OR " : " AND ");
        print_condition(printer, operand);
    }
    put(printer, ")");
}
