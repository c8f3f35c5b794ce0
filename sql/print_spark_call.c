/* Most calls are name(arguments), as users write them. The others have a form here. */
#include "base/error.h"
#include "sql/build.h"
#include "sql/function.h"
#include "sql/print_spark.h"
#include "sql/printer.h"

/* In a form, $1 to $9 are the arguments, $* is all of them and $+ those after the first; $W and $U are the
 * first as a keyword and the second as a name; $N is the time now. */
typedef struct {
    const char *name, *form;
    const char *(*form_for)(Tree *tree, const Expr *call);
} SparkForm;

static const Expr *argument(const Expr *call, guint index)
{
    return call->args->pdata[index];
}

static const char *member_form(Tree *tree G_GNUC_UNUSED, const Expr *call)
{
    bool is_field = argument(call, 0)->type->kind != TYPE_MAP && argument(call, 1)->type->kind == TYPE_STRING;
    return is_field ? "($1).$U" : "($1)[$2]";
}

static const char *like_form(Tree *tree, const Expr *call)
{
    return arena_printf(tree->arena, "($1 %s $2%s)", call->function->name,
                        call->args->len > 2 ? " ESCAPE $3" : "");
}

/* Spark's own division keeps as few as six digits after the point. So the sum loses its point, and the whole
 * part and the rest of the quotient are worked out apart. */
static const char *mean_form(Tree *tree, const Expr *call)
{
#define DIGITS "CAST(replace(CAST($1 AS STRING), '.', '') AS DECIMAL(38,0))"
#define COUNT "nullif(CAST($2 AS DECIMAL(20,0)), 0)"
#define REST DIGITS " %% " COUNT
    return arena_printf(tree->arena,
                        "concat(CAST((" DIGITS " - " REST ") / " COUNT " AS DECIMAL(32,0)) + CAST(" REST
                        " / " COUNT " AS DECIMAL(5,4)), 'E-%d')",
                        argument(call, 0)->type->scale);
}

/* The last arguments are pairs of a sort key and its direction. */
static const char *within_form(Tree *tree, const Expr *call)
{
    const char *name = call->function->name;
    guint first = g_str_has_prefix(name, "percentile") ? 1 : 2;
    g_autoptr(GString) form = g_string_new_len(name, (gssize)strcspn(name, " "));
    g_string_append_printf(form, "(%s$1%s) WITHIN GROUP (ORDER BY", call->distinct ? "DISTINCT " : "",
                           first == 2 ? ", $2" : "");
    for (guint i = first; i < call->args->len; i += 2) {
        const char *direction = argument(call, i + 1)->text;
        g_string_append_printf(form, "%s $%u %s NULLS %s", i > first ? "," : "", i + 1,
                               g_str_has_prefix(direction, "DESC") ? "DESC" : "ASC",
                               g_str_has_suffix(direction, "FIRST") ? "FIRST" : "LAST");
    }
    return arena_printf(tree->arena, "%s)", form->str);
}

static const SparkForm forms[] = {
    {"not", "(NOT $1)"},
    {"~", "(~ $1)"},
    {"unary -", "(- $1)"},
    {"between", "($1 BETWEEN $2 AND $3)"},
    {"in", "($1 IN ($+))"},
    {"case", .form_for = case_form},
    {".", .form_for = member_form},
    {"[]", .form_for = member_form},
    {"like", .form_for = like_form},
    {"ilike", .form_for = like_form},
    {"listagg within", .form_for = within_form},
    {"string_agg within", .form_for = within_form},
    {"percentile_cont within", .form_for = within_form},
    {"percentile_disc within", .form_for = within_form},
    {"current_timestamp", "$N"},
    {"current_date", "CAST($N AS DATE)"},
    {"localtimestamp", "CAST($N AS TIMESTAMP_NTZ)"},
    {"timestampadd", "timestampadd($W, $+)"},
    {"timestampdiff", "timestampdiff($W, $+)"},
    {"weir_about_distinct", "approx_count_distinct($1)"},
    {"weir_base64", "replace(base64($1), '\\r\\n', '')"},
    {"weir_hash", "shiftrightunsigned(xxhash64($*), 33)"},
    {"weir_mean", .form_for = mean_form},
    {"weir_micros", "CAST(CAST(CAST($1 AS INTERVAL SECOND) AS DECIMAL(19,6)) * 1000000 AS BIGINT)"},
    {"weir_top", "try_element_at(sort_array(collect_list($1), false), CAST($2 AS INT))"},
};

static const char *const operators[] = {"and", "or", "=", "<=>", "<", "<=", ">", ">=", "+",
                                        "-",   "*",  "/", "div", "%", "&",  "|", "^",  NULL};

static const SparkForm *find_row(const Expr *call)
{
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
        if (expr_calls(call, forms[i].name))
            return &forms[i];
    return NULL;
}

static bool is_within_group(const Expr *call)
{
    return g_str_has_suffix(call->function->name, " within");
}

bool print_spark_knows(const Expr *call)
{
    const Function *function = call->function;
    return !(function->is_internal || function->is_syntax) || find_row(call) || is_within_group(call) ||
           g_strv_contains(operators, function->name);
}

/* NULL for name(arguments). */
static const char *find_form(Tree *tree, const Expr *call)
{
    const SparkForm *row = find_row(call);
    if (row)
        return row->form ?: row->form_for(tree, call);
    return call->function->is_syntax && !is_within_group(call)
               ? arena_printf(tree->arena, "($1 %s $2)", call->function->name)
               : NULL;
}

static void print_keyword(Printer *printer, const char *word)
{
    for (; *word; word++)
        g_string_append_c(printer->out, g_ascii_isalpha(*word) ? *word : '_');
}

/* Returns what follows the directive. */
static const char *print_directive(Printer *printer, const char *directive, const Expr *call)
{
    if (g_ascii_isdigit(*directive)) {
        char *end = NULL;
        print_expr(printer, argument(call, g_ascii_strtoull(directive, &end, 10) - 1));
        return end;
    }
    if (*directive == 'W') {
        print_keyword(printer, argument(call, 0)->text);
    } else if (*directive == 'U') {
        print_spark_name(argument(call, 1)->text, printer->out);
    } else if (*directive == 'N') {
        g_string_append_printf(printer->out, "timestamp_micros(%" G_GINT64_FORMAT "L)",
                               printer->tree->now_us);
    } else {
        guint first = *directive == '+';
        for (guint i = first; i < call->args->len; i++) {
            put(printer, i > first ? ", " : "");
            print_expr(printer, argument(call, i));
        }
    }
    return directive + 1;
}

/* Spark's window functions insist on an order, even where any will do. */
static void print_window(Printer *printer, const Expr *call)
{
    Expr ordered = *call;
    Window window = *call->window;
    SortKey any = {&(Expr){EXPR_LITERAL}};
    if (call->function->kind == FUNCTION_WINDOW && !list_length(window.order))
        window.order = arena_list_of(printer->tree->arena, &any, NULL);
    ordered.window = &window;
    print_over(printer, &ordered);
}

/* The call's own one or two arguments come before pairs of a sort key and its direction. */
static void print_within_group(Printer *printer, const Expr *call)
{
    guint own = 2 - call->args->len % 2;
    for (guint i = 0; i < own; i++) {
        put(printer, i ? ", " : "");
        print_expr(printer, argument(call, i));
    }
    for (guint i = own; i < call->args->len; i += 2) {
        put(printer, i > own ? ", " : ") WITHIN GROUP (ORDER BY ");
        print_expr(printer, argument(call, i));
        g_string_append_printf(printer->out, " %s", argument(call, i + 1)->text);
    }
}

static void print_plain_call(Printer *printer, const Expr *call)
{
    const char *name = call->function->name;
    g_string_append_printf(printer->out, "%.*s(%s", (int)strcspn(name, " "), name,
                           call->distinct ? "DISTINCT " : "");
    if (is_within_group(call))
        print_within_group(printer, call);
    else
        print_exprs(printer, call->args);
    put(printer, expr_calls(call, "count") && !list_length(call->args) ? "*)" : ")");
}

static void print_clauses(Printer *printer, const Expr *call)
{
    if (call->filter) {
        put(printer, " FILTER (WHERE ");
        print_expr(printer, call->filter);
        put(printer, ")");
    }
    put(printer, call->ignore_nulls ? " IGNORE NULLS" : "");
    if (call->window)
        print_window(printer, call);
}

void print_spark_call(Printer *printer, const Expr *call)
{
    if (!print_spark_knows(call)) {
        if (!printer->failed)
            fail(printer->error, WEIR_ERROR_INVALID, "%s has no form for Spark", call->function->name);
        printer->failed = true;
        return;
    }
    const char *form = find_form(printer->tree, call);
    if (!form)
        print_plain_call(printer, call);
    while (form && *form) {
        if (*form == '$')
            form = print_directive(printer, form + 1, call);
        else
            g_string_append_c(printer->out, *form++);
    }
    print_clauses(printer, call);
}
