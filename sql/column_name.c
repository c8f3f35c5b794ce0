/* The names that Spark makes up for columns without an alias. */
#include "sql/analyser.h"
#include "sql/values/calendar.h"

static void show(Tree *tree, const Expr *expr, GString *out);

static bool is_call_of(const Expr *expr, const char *name)
{
    return expr->kind == EXPR_CALL && g_str_equal(expr->syntax->row->name, name);
}

/* The name of the column or field that `expr` only picks out, or NULL. */
static const char *picked_name(const Expr *expr)
{
    if (expr->kind == EXPR_NAME && expr->syntax->name && !expr->syntax->row)
        return expr->syntax->name->pdata[expr->syntax->name->len - 1];
    return expr->kind == EXPR_CALL ? expr->syntax->picked : NULL;
}

const char *written_name(const Expr *value)
{
    bool extracts =
        value->kind == EXPR_CALL && (g_str_equal(value->text, ".") || g_str_equal(value->text, "[]"));
    const Expr *key = extracts ? value->args->pdata[1] : NULL;
    return key && key->kind == EXPR_LITERAL && key->type->kind == TYPE_STRING ? key->text
                                                                              : picked_name(value);
}

const char *field_name(Tree *tree, const Expr *value, guint index)
{
    if (value->syntax && value->syntax->field_name)
        return value->syntax->field_name;
    return written_name(value) ?: arena_printf(tree->arena, "col%u", index + 1);
}

static void show_list(Tree *tree, const GPtrArray *exprs, guint first, GString *out)
{
    for (guint i = first; i < exprs->len; i++) {
        g_string_append(out, i > first ? ", " : "");
        const Expr *expr = exprs->pdata[i];
        show(tree, expr, out);
        if (expr->syntax && expr->syntax->field_name)
            g_string_append_printf(out, " AS %s", expr->syntax->field_name);
    }
}

static void show_literal(Tree *tree, const Expr *literal, GString *out)
{
    const Type *type = literal->type;
    if (!literal->text)
        g_string_append(out, "NULL");
    else if (type_is_interval(type))
        interval_print(g_ascii_strtoll(literal->text, NULL, 10), interval_first_unit(type),
                       interval_last_unit(type), out);
    else if (type_is_datetime(type))
        g_string_append_printf(out, "%s '%s'", type_name(NULL, type),
                               literal_local_text(tree, analyse_literal(tree, literal)));
    else
        g_string_append_printf(out, type->kind == TYPE_BINARY ? "X'%s'" : "%s", literal->text);
}

static void show_bound(Tree *tree, FrameBound bound, GString *out)
{
    static const char *const words[] = {"UNBOUNDED PRECEDING", " PRECEDING", "CURRENT ROW", " FOLLOWING",
                                        "UNBOUNDED FOLLOWING"};
    if (bound.offset)
        show(tree, bound.offset, out);
    g_string_append(out, words[bound.kind]);
}

static void show_frame(Tree *tree, const Expr *call, GString *out)
{
    const Window *window = call->window;
    if (is_call_of(call, "lag") || is_call_of(call, "lead")) {
        const char *distance = call->args->len > 1 ? ((Expr *)call->args->pdata[1])->text : "1";
        gint64 rows =
            g_ascii_strtoll(distance ? distance : "1", NULL, 10) * (is_call_of(call, "lag") ? -1 : 1);
        g_string_append_printf(
            out, "ROWS BETWEEN %" G_GINT64_FORMAT " FOLLOWING AND %" G_GINT64_FORMAT " FOLLOWING", rows,
            rows);
        return;
    }
    bool ranks = call->syntax->row->kind == FUNCTION_WINDOW && !is_call_of(call, "nth_value") &&
                 !is_call_of(call, "cume_dist");
    bool by_rows = call->syntax->has_frame ? window->by_rows : ranks || !window->order;
    g_string_append(out, by_rows ? "ROWS BETWEEN " : "RANGE BETWEEN ");
    show_bound(tree, window->start, out);
    g_string_append(out, " AND ");
    show_bound(tree,
               call->syntax->has_frame
                   ? window->end
                   : (FrameBound){window->order ? BOUND_CURRENT_ROW : BOUND_UNBOUNDED_FOLLOWING},
               out);
}

static void show_window(Tree *tree, const Expr *call, GString *out)
{
    g_string_append(out, " OVER (");
    if (call->window->partition) {
        g_string_append(out, "PARTITION BY ");
        show_list(tree, call->window->partition, 0, out);
        g_string_append_c(out, ' ');
    }
    FOR_EACH (SortKey, key, call->window->order) {
        g_string_append(out, key_index ? ", " : "ORDER BY ");
        show(tree, key->expr, out);
        g_string_append_printf(out, " %s NULLS %s%s", key->descending ? "DESC" : "ASC",
                               key->nulls_first ? "FIRST" : "LAST",
                               key_index + 1 == call->window->order->len ? " " : "");
    }
    show_frame(tree, call, out);
    g_string_append_c(out, ')');
}

static void show_case(Tree *tree, const Expr *call, GString *out)
{
    g_string_append(out, "CASE");
    FOR_EACH (Expr, arg, call->args) {
        g_string_append(out, arg_index % 2                      ? " THEN "
                             : arg_index + 1 == call->args->len ? " ELSE "
                                                                : " WHEN ");
        show(tree, arg, out);
    }
    g_string_append(out, " END");
}

/* The arguments from `first` on, with those that were left to their defaults. */
static void show_arguments(Tree *tree, const Expr *call, guint first, GString *out)
{
    g_string_append(out, call->distinct ? "DISTINCT " : "");
    show_list(tree, call->args, first, out);
    const char *fallback = NULL;
    for (guint i = call->args->len; (fallback = function_default(tree->arena, call->syntax->row, i)); i++) {
        int quotes = *fallback == '\'';
        g_string_append_printf(out, "%s%.*s", i ? ", " : "", (int)strlen(fallback) - 2 * quotes,
                               fallback + quotes);
    }
}

static void show_within_group(Tree *tree, const Expr *call, char part, GString *out)
{
    Expr **args = (Expr **)call->args->pdata;
    if (part != 'O') {
        bool descending = *args[call->args->len - 1]->text == 'D';
        g_string_append(out, part == 'S' ? (call->distinct ? "DISTINCT " : "") : descending ? " DESC" : "");
        return;
    }
    for (guint i = 2; i < call->args->len; i += 2) {
        show(tree, args[i], g_string_append(out, i > 2 ? ", " : ""));
        g_string_append_printf(out, " %s", args[i + 1]->text);
    }
}

static void show_call(Tree *tree, const Expr *call, GString *out)
{
    const Function *row = call->syntax->row;
    for (const char *c = row->shown ? row->shown : "$0($*)"; *c; c++) {
        if (*c != '$') {
            g_string_append_c(out, *c);
        } else if (*++c == '0') {
            g_autofree char *name = g_ascii_strdown(call->ignore_nulls ? row->name : call->text, -1);
            g_string_append(out, name);
        } else if (*c == '*' || *c == '+') {
            show_arguments(tree, call, *c == '+', out);
        } else if (*c == 'S' || *c == 'D' || *c == 'O') {
            show_within_group(tree, call, *c, out);
        } else if (*c == 'C') {
            show_case(tree, call, out);
        } else if ((guint)(*c - '1') < call->args->len) {
            show(tree, call->args->pdata[*c - '1'], out);
        }
    }
    if (call->filter) {
        g_string_append(out, " FILTER (WHERE ");
        show(tree, call->filter, out);
        g_string_append_c(out, ')');
    }
    if (call->window)
        show_window(tree, call, out);
}

static void show_row(Tree *tree, const Expr *row, GString *out)
{
    FOR_EACH (Expr, value, row->args) {
        g_string_append_printf(out, "%s%s, ", value_index ? ", " : "named_struct(",
                               field_name(tree, value, value_index));
        show(tree, value, out);
    }
    g_string_append_c(out, ')');
}

static void show_name(const Expr *name, GString *out)
{
    if (name->syntax->row) {
        g_string_append_printf(out, "%s()", name->syntax->row->name);
        return;
    }
    if (name->syntax->is_alias) {
        g_string_append_printf(out, "lateralAliasReference(%s)", picked_name(name));
        return;
    }
    FOR_EACH (const char, part, name->syntax->name)
        if (part_index >= name->syntax->qualifier_length)
            g_string_append_printf(out, "%s%s", part_index > name->syntax->qualifier_length ? "." : "",
                                   name->syntax->is_parameter && !part_index ? "namedlambdavariable()"
                                                                             : part);
}

static void show(Tree *tree, const Expr *expr, GString *out)
{
    switch (expr->kind) {
    case EXPR_LITERAL:
        show_literal(tree, expr, out);
        break;
    case EXPR_NAME:
        show_name(expr, out);
        break;
    case EXPR_CALL:
        (expr->syntax->is_row ? show_row : show_call)(tree, expr, out);
        break;
    case EXPR_CAST:
        if (type_is_nested(expr->type)) {
            show(tree, expr->args->pdata[0], out);
            break;
        }
        g_string_append(out, expr->is_try ? "TRY_CAST(" : "CAST(");
        show(tree, expr->args->pdata[0], out);
        g_string_append_printf(out, " AS %s)", type_name(tree->arena, expr->type));
        break;
    case EXPR_LAMBDA:
        show(tree, expr->args->pdata[0], g_string_append(out, "lambdafunction("));
        for (guint i = 0; i < expr->syntax->name->len; i++)
            g_string_append(out, ", namedlambdavariable()");
        g_string_append_c(out, ')');
        break;
    case EXPR_IN_QUERY:
        g_string_append_c(out, '(');
        show_list(tree, expr->args, 0, out);
        g_string_append(out, " IN (listquery()))");
        break;
    case EXPR_STAR:
        g_string_append(out, expr->syntax->expansion ?: "1");
        break;
    default:
        g_string_append(out, expr->kind == EXPR_EXISTS ? "exists()" : "scalarsubquery()");
    }
}

const char *column_name(Tree *tree, const Expr *expr)
{
    bool is_cast = expr->kind == EXPR_CAST || (expr->kind == EXPR_CALL && expr->syntax->row->is_cast);
    const Expr *uncast = is_cast ? expr->args->pdata[0] : expr;
    bool casts_field = is_cast && uncast->kind == EXPR_NAME && !uncast->syntax->is_alias &&
                       list_length(uncast->syntax->name) > uncast->syntax->qualifier_length + 1;
    if (picked_name(uncast) && !casts_field)
        return picked_name(uncast);
    g_autoptr(GString) name = g_string_new(NULL);
    show(tree, expr, name);
    return arena_strdup(tree->arena, name->str);
}
