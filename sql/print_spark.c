#include "sql/print_spark.h"
#include "sql/build.h"
#include "sql/function.h"
#include "sql/printer.h"

/* Spark would replace ${...} before it parses, even within quotes. */
void print_spark_string(const char *text, GString *out)
{
    g_string_append_c(out, '\'');
    for (const guchar *c = (const guchar *)text; *c; c++)
        if (*c < ' ' || strchr("'\\$", *c))
            g_string_append_printf(out, "\\u%04x", *c);
        else
            g_string_append_c(out, (char)*c);
    g_string_append_c(out, '\'');
}

void print_spark_name(const char *name, GString *out)
{
    g_string_append_c(out, '`');
    for (const char *c = name; *c; c++)
        g_string_append_len(out, *c == '`' ? "``" : c, *c == '`' ? 2 : 1);
    g_string_append_c(out, '`');
}

void print_spark_type(const Type *type, bool for_files, GString *out)
{
    if (type->kind == TYPE_NULL) {
        g_string_append(out, for_files ? "INT" : "VOID");
    } else if (type->kind == TYPE_STRUCT) {
        g_string_append(out, "STRUCT<");
        FOR_EACH (Field, field, type->fields) {
            print_spark_name(field->name, g_string_append(out, field_index ? ", " : ""));
            print_spark_type(field->type, for_files, g_string_append(out, ": "));
        }
        g_string_append(out, " >");
    } else if (type->element) {
        if (type->key)
            print_spark_type(type->key, for_files, g_string_append(out, "MAP<"));
        print_spark_type(type->element, for_files, g_string_append(out, type->key ? ", " : "ARRAY<"));
        g_string_append(out, " >");
    } else {
        g_autoptr(Arena) arena = arena_new();
        g_string_append(out, type_name(arena, type));
    }
}

static void end_cast(Printer *printer, const Type *type)
{
    print_spark_type(type, false, g_string_append(printer->out, " AS "));
    put(printer, ")");
}

/* In its smallest unit. */
static void print_interval(Printer *printer, const Expr *literal)
{
    int64_t value = g_ascii_strtoll(literal->text, NULL, 10);
    if (literal->type->kind == TYPE_YEAR_MONTH_INTERVAL)
        g_string_append_printf(printer->out, "INTERVAL '%" G_GINT64_FORMAT "' MONTH", value);
    else if (interval_last_unit(literal->type) == UNIT_DAY)
        g_string_append_printf(printer->out, "INTERVAL '%" G_GINT64_FORMAT "' DAY", value / G_TIME_SPAN_DAY);
    else
        g_string_append_printf(printer->out, "INTERVAL '%s%" G_GINT64_FORMAT ".%06d' SECOND",
                               value < 0 ? "-" : "", ABS(value / G_TIME_SPAN_SECOND),
                               (int)ABS(value % G_TIME_SPAN_SECOND));
}

static void print_literal(Printer *printer, const Expr *literal)
{
    static const char *const plain[] = {
        [TYPE_BOOLEAN] = "%s", [TYPE_TINYINT] = "(%sY)", [TYPE_SMALLINT] = "(%sS)",
        [TYPE_INT] = "(%s)",   [TYPE_BIGINT] = "(%sL)",  [TYPE_BINARY] = "X'%s'"};
    TypeKind kind = literal->type->kind;
    const char *text = literal->text;
    if (text && kind == TYPE_STRING) {
        print_spark_string(text, printer->out);
        return;
    }
    if (text && kind < G_N_ELEMENTS(plain) && plain[kind]) {
        g_string_append_printf(printer->out, plain[kind], text);
        return;
    }
    /* Some arguments must be literals, or never NULL, which a cast of a string is not. */
    if (text && kind == TYPE_DOUBLE && g_ascii_isdigit(text[strlen(text) - 1])) {
        g_string_append_printf(printer->out, "(%sD)", text);
        return;
    }
    put(printer, "CAST(");
    if (!text)
        put(printer, "NULL");
    else if (kind == TYPE_DECIMAL)
        g_string_append_printf(printer->out, "%sBD", text);
    else if (type_is_interval(literal->type))
        print_interval(printer, literal);
    else
        print_spark_string(kind == TYPE_TIMESTAMP ? arena_printf(printer->tree->arena, "%sZ", text) : text,
                           printer->out);
    end_cast(printer, literal->type);
}

static void print_lambda(Printer *printer, const Expr *lambda)
{
    bool has_several = lambda->parameters->len > 1;
    put(printer, has_several ? "(" : "");
    print_columns(printer, lambda->parameters);
    put(printer, has_several ? ") -> " : " -> ");
    print_expr(printer, lambda->args->pdata[0]);
}

static void print_spark_expr(Printer *printer, const Expr *expr)
{
    if (expr->kind == EXPR_LITERAL) {
        print_literal(printer, expr);
    } else if (expr->kind == EXPR_COLUMN || expr->kind == EXPR_PARAMETER) {
        g_string_append_printf(printer->out, "c%d", expr->column->id);
    } else if (expr->kind == EXPR_CAST) {
        put(printer, expr->is_try ? "TRY_CAST(" : "CAST(");
        print_expr(printer, expr->args->pdata[0]);
        end_cast(printer, expr->type);
    } else if (expr->kind == EXPR_CALL) {
        /* Spark sizes a DECIMAL and names zipped fields by how the operands are written, which has changed.
         */
        bool needs_cast = expr->type->kind == TYPE_DECIMAL || expr_calls(expr, "arrays_zip");
        put(printer, needs_cast ? "CAST(" : "");
        print_spark_call(printer, expr);
        if (needs_cast)
            end_cast(printer, expr->type);
    } else if (expr->kind == EXPR_LAMBDA) {
        print_lambda(printer, expr);
    } else {
        print_subquery(printer, expr);
    }
}

static void print_sort_key(Printer *printer, Expr *key)
{
    print_expr(printer, key);
}

/* Spark takes no cast of an interval here. */
static void print_frame_offset(Printer *printer, const Expr *offset)
{
    if (offset->kind == EXPR_LITERAL && type_is_interval(offset->type))
        print_interval(printer, offset);
    else
        print_expr(printer, offset);
}

static bool is_not_constant(const Expr *expr, void *context G_GNUC_UNUSED)
{
    return expr->kind == EXPR_COLUMN || expr->query || (expr->kind == EXPR_CALL && expr->function->is_random);
}

static bool are_constant(const GPtrArray *rows)
{
    FOR_EACH (GPtrArray, row, rows)
        FOR_EACH (Expr, value, row)
            if (expr_find(value, is_not_constant, NULL))
                return false;
    return true;
}

static void print_no_rows(Printer *printer, const GPtrArray *columns)
{
    put(printer, list_length(columns) ? "SELECT " : "SELECT NULL");
    FOR_EACH (Column, column, columns) {
        put(printer, column_index ? ", " : "");
        print_literal(printer, &(Expr){EXPR_LITERAL, .type = column->type});
    }
    put(printer, " WHERE false");
}

/* Spark's VALUES takes only constants, and would spread a lone struct over several columns. */
static void print_values(Printer *printer, const Rel *values)
{
    if (!list_length(values->rows)) {
        print_no_rows(printer, values->columns);
        return;
    }
    bool is_list = values->rows->len > 1 && list_length(values->columns) && are_constant(values->rows);
    for (guint i = 0; is_list && i < values->columns->len; i++)
        g_string_append_printf(printer->out, "%scol%u", i ? ", " : "SELECT ", i + 1);
    FOR_EACH (GPtrArray, row, values->rows) {
        if (is_list)
            put(printer, row_index ? ", (" : " FROM VALUES (");
        else
            put(printer, row_index ? " UNION ALL SELECT " : "SELECT ");
        print_exprs(printer, row);
        put(printer, is_list ? ", 0)" : row->len ? "" : "NULL");
    }
}

static void print_generated(Printer *printer, const Rel *rel)
{
    const Expr *generator = rel->exprs->pdata[0];
    guint passing = list_length(rel->input->columns);
    print_columns(printer, rel->input->columns);
    g_string_append_printf(printer->out, ", %s%s(", generator->function->name,
                           rel->outer && !generator->function->is_outer ? "_outer" : "");
    print_exprs(printer, generator->args);
    for (guint i = passing; i < rel->columns->len; i++)
        g_string_append_printf(printer->out, "%sc%d", i > passing ? ", " : ") AS (",
                               ((Column *)rel->columns->pdata[i])->id);
    put(printer, ")");
    print_from_where(printer, rel->input);
}

bool print_spark_query(Tree *tree, const Rel *rel, const LeafPrinter *leaves, GString *out, GError **error)
{
    static const Dialect spark = {.expr = print_spark_expr,
                                  .condition = print_spark_expr,
                                  .sort_key = print_sort_key,
                                  .frame_offset = print_frame_offset,
                                  .values = print_values,
                                  .generate = print_generated};
    return print_query(&(Printer){&spark, tree, leaves, out, error}, rel);
}
