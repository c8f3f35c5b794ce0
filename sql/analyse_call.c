#include "sql/analyser.h"

Expr *bind_call(Analyser *analyser, Position position, const char *name, GPtrArray *args)
{
    Expr *call = expr_new(analyser->tree, (Expr){EXPR_CALL, position, .text = name, .args = args});
    return function_bind(analyser->tree, call, function_rows(name), analyser->error) ? call : NULL;
}

static void *refuse_unknown_function(Analyser *analyser, const Expr *call)
{
    const char *advice = function_missing_advice(call->text);
    if (advice)
        return refuse(analyser, call->position, "the function %s is not supported%s", call->text, advice);
    GPtrArray *names = arena_list(analyser->arena);
    for (const FunctionFamily *family = function_families; family->title; family++)
        for (const Function *row = family->rows; row->name; row++) {
            char **also = arena_own(analyser->arena, g_strsplit(row->also ? row->also : "", " ", 0),
                                    (GDestroyNotify)g_strfreev);
            if (!row->is_internal && !row->is_syntax)
                g_ptr_array_add(names, (char *)row->name);
            for (; *also; also++)
                g_ptr_array_add(names, *also);
        }
    return refuse(analyser, call->position, "the function %s is unknown or not supported%s", call->text,
                  spelling_hint(analyser->arena, call->text, names));
}

/* What is wrong with the way that the call is written or with where it stands, or NULL. */
static const char *misuse(Analyser *analyser, const Place *place, const Expr *call, const Function *function)
{
    bool aggregate = function->kind == FUNCTION_AGGREGATE;
    if (!aggregate && (call->distinct || call->filter))
        return "is not an aggregate, so it takes neither DISTINCT nor FILTER";
    if (call->ignore_nulls && !function->skips_nulls)
        return "does not take IGNORE NULLS";
    if (!aggregate && (function->kind == FUNCTION_WINDOW) != (call->window != NULL))
        return call->window ? "is not a window function, so it does not take OVER" : "needs OVER (...)";
    if (function->kind == FUNCTION_GENERATOR && !place->generator)
        return "makes rows, so it must be a whole item of a SELECT list or follow LATERAL VIEW";
    if (call->window ? !place->windows : aggregate && !place->aggregates)
        return arena_printf(analyser->arena, "is not allowed in %s", place->clause);
    if (analyser->in_template || !call->window)
        return NULL;
    if (call->distinct || call->filter)
        return "cannot have OVER together with DISTINCT or FILTER";
    if (!aggregate && !call->window->order)
        return "needs ORDER BY in its window";
    const Window *window = call->window;
    bool running = window->by_rows && window->start.kind == BOUND_UNBOUNDED_PRECEDING &&
                   window->end.kind == BOUND_CURRENT_ROW;
    bool takes_frame =
        aggregate || g_str_equal(function->name, "nth_value") || (running && !function->skips_nulls);
    return call->syntax->has_frame && !takes_frame ? "does not take a window frame" : NULL;
}

/* The type of a RANGE bound's distance along a sort key of `type`, or NULL. */
static const Type *distance_type(const Type *type, const Type *given)
{
    if (type_is_numeric(type))
        return type_is_integer(given) || (type_is_numeric(given) && !type_is_integer(type)) ? type : NULL;
    bool fits =
        type_is_interval(given) ? type_is_datetime(type) : type->kind == TYPE_DATE && given->kind == TYPE_INT;
    return fits ? given : NULL;
}

static bool analyse_bound(Analyser *analyser, const Window *window, FrameBound *bound)
{
    Expr *offset = bound->offset;
    if (!offset)
        return true;
    if (offset->kind != EXPR_LITERAL || !offset->text || *offset->text == '-' ||
        (window->by_rows && offset->type->kind != TYPE_INT))
        return fail_at(analyser->error, offset->position,
                       "a frame's bound must be a literal %s that is not negative",
                       window->by_rows ? "INT" : "number or interval");
    if (window->by_rows)
        return true;
    if (window->order->len != 1)
        return fail_at(analyser->error, offset->position,
                       "a RANGE frame with a distance needs exactly one ORDER BY key");
    const Type *key = ((SortKey *)window->order->pdata[0])->expr->type,
               *type = distance_type(key, offset->type);
    if (!type)
        return fail_at(analyser->error, offset->position, "a RANGE over %s cannot have a distance of type %s",
                       type_name(analyser->arena, key), type_name(analyser->arena, offset->type));
    if (analyser->tree->time_zone && key->kind == TYPE_TIMESTAMP &&
        (type->kind == TYPE_YEAR_MONTH_INTERVAL ||
         g_ascii_strtoll(offset->text, NULL, 10) >= G_TIME_SPAN_DAY))
        return fail_at(analyser->error, offset->position,
                       "a RANGE of a day or more over a TIMESTAMP is supported only in UTC; order by "
                       "CAST(... AS TIMESTAMP_NTZ)");
    bound->offset = coerce(analyser->tree, offset, type);
    return true;
}

static double bound_place(FrameBound bound)
{
    double distance = bound.offset                      ? g_ascii_strtod(bound.offset->text, NULL)
                      : bound.kind == BOUND_CURRENT_ROW ? 0
                                                        : G_MAXDOUBLE;
    return bound.kind < BOUND_CURRENT_ROW ? -distance : distance;
}

static bool analyse_frame(Analyser *analyser, const Expr *call, Window *window)
{
    if (!call->syntax->has_frame) {
        window->start = (FrameBound){BOUND_UNBOUNDED_PRECEDING};
        window->end = (FrameBound){window->order->len ? BOUND_CURRENT_ROW : BOUND_UNBOUNDED_FOLLOWING};
        window->by_rows = !window->order->len;
        return true;
    }
    if (!analyse_bound(analyser, window, &window->start) || !analyse_bound(analyser, window, &window->end))
        return false;
    if (window->start.kind > window->end.kind || bound_place(window->start) > bound_place(window->end) ||
        window->start.kind == BOUND_UNBOUNDED_FOLLOWING || window->end.kind == BOUND_UNBOUNDED_PRECEDING)
        return fail_at(analyser->error, call->position, "the window's frame ends before it starts");
    bool whole =
        window->start.kind == BOUND_UNBOUNDED_PRECEDING && window->end.kind == BOUND_UNBOUNDED_FOLLOWING;
    return window->by_rows || window->order->len || whole ||
           fail_at(analyser->error, call->position, "a RANGE frame needs ORDER BY");
}

static Window *analyse_window(Analyser *analyser, const Place *place, const Expr *call)
{
    Window *window = ARENA_NEW(analyser->arena, Window);
    *window = *call->window;
    if (!(window->partition = analyse_exprs(analyser, place, call->window->partition)))
        return NULL;
    FOR_EACH (Expr, key, window->partition)
        if (!check_ordered(analyser, key->type, call->position, "PARTITION BY"))
            return NULL;
    window->order = arena_list(analyser->arena);
    FOR_EACH (SortKey, written, call->window->order) {
        SortKey *key = ARENA_NEW(analyser->arena, SortKey);
        *key = (SortKey){analyse_expr(analyser, place, written->expr), written->descending,
                         written->nulls_first};
        if (!key->expr || !check_ordered(analyser, key->expr->type, written->expr->position, "ORDER BY"))
            return NULL;
        g_ptr_array_add(window->order, key);
    }
    return analyse_frame(analyser, call, window) ? window : NULL;
}

static const char *show_expansion(Arena *arena, const GPtrArray *qualifier, const GPtrArray *values,
                                  guint first)
{
    g_autoptr(GString) shown = g_string_new(NULL);
    for (guint i = first; i < values->len; i++) {
        const Output *value = values->pdata[i];
        g_string_append(shown, i > first ? ", " : "");
        if (list_length(qualifier) && expr_calls(value->expr, "."))
            g_string_append_printf(shown, "%s.%s AS ", (char *)qualifier->pdata[qualifier->len - 1],
                                   value->name);
        g_string_append(shown, value->name);
    }
    return arena_strdup(arena, shown->str);
}

/* A star stands for its columns, and struct() gets a name before each value. */
static GPtrArray *analyse_arguments(Analyser *analyser, const Place *place, const Expr *call,
                                    const Function *function)
{
    bool named = g_str_equal(function->name, "struct");
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    FOR_EACH (Expr, arg, call->args) {
        if (arg->kind == EXPR_STAR && !function->is_syntax) {
            guint first = values->len;
            if (!expand_star(analyser, place, arg, values))
                return NULL;
            arg->syntax->expansion = show_expansion(analyser->arena, arg->syntax->name, values, first);
            continue;
        }
        Expr *value = arg->kind == EXPR_LAMBDA && function->lambda
                          ? analyse_lambda(analyser, place, call, arg, values)
                          : analyse_expr(analyser, place, arg);
        if (!value)
            return NULL;
        g_ptr_array_add(values,
                        output_new(analyser,
                                   named ? field_name(analyser->tree, arg, values->len) : written_name(arg),
                                   value));
    }
    GPtrArray *args = arena_list(analyser->arena);
    call->syntax->argument_names = arena_list(analyser->arena);
    FOR_EACH (Output, value, values) {
        g_ptr_array_add(call->syntax->argument_names, (char *)value->name);
        if (named)
            g_ptr_array_add(args, expr_literal(analyser->tree, type_simple(TYPE_STRING), value->name));
        g_ptr_array_add(args, value->expr);
    }
    return args;
}

/* Structs are compared by position, so those after the first take its fields' names. */
static void align_structs(Analyser *analyser, const Function *function, GPtrArray *args)
{
    static const char *const comparisons[] = {"=", "<=>", "<", "<=", ">", ">=", "in", NULL};
    if (!g_strv_contains(comparisons, function->name) || !args->len)
        return;
    const GPtrArray *named = ((Expr *)args->pdata[0])->type->fields;
    FOR_EACH (Expr, arg, args) {
        if (!named || list_length(arg->type->fields) != named->len)
            continue;
        GPtrArray *fields = arena_list(analyser->arena);
        FOR_EACH (Field, field, arg->type->fields)
            g_ptr_array_add(
                fields, field_new(analyser->arena, ((Field *)named->pdata[field_index])->name, field->type));
        args->pdata[arg_index] = expr_cast(analyser->tree, arg, type_struct(analyser->arena, fields));
    }
}

static bool counts_rows(const Expr *call, const Function *function)
{
    const Expr *only = call->args->len == 1 ? call->args->pdata[0] : NULL;
    return only && !call->distinct && g_str_equal(function->name, "count") &&
           (only->kind == EXPR_STAR ? !only->syntax->name && !only->syntax->except
                                    : only->kind == EXPR_LITERAL && only->text);
}

static Place place_inside(const Place *place, const Expr *call, const Function *function)
{
    Place inner = *place;
    inner.generator = false;
    if (function->kind == FUNCTION_SCALAR)
        return inner;
    inner.windows = inner.window_outputs = false;
    inner.parameters = NULL;
    inner.clause = call->window                           ? "a window function"
                   : function->kind == FUNCTION_AGGREGATE ? "an aggregate"
                                                          : "a generator";
    if (function->kind == FUNCTION_AGGREGATE && !call->window)
        inner.aggregates = inner.outputs_first = false;
    return inner;
}

Expr *analyse_call(Analyser *analyser, const Place *place, const Expr *syntax)
{
    const Function *function = function_find(syntax->text);
    if (!function || (function->is_internal && !analyser->in_template))
        return refuse_unknown_function(analyser, syntax);
    const char *wrong = misuse(analyser, place, syntax, function);
    if (!wrong && !syntax->args->len && g_str_equal(function->name, "count"))
        wrong = "needs an argument; write count(*)";
    if (wrong)
        return refuse(analyser, syntax->position, "%s %s", syntax->text, wrong);

    Place inner = place_inside(place, syntax, function);
    Expr *call = expr_new(analyser->tree, *syntax);
    call->args = counts_rows(syntax, function) ? arena_list(analyser->arena)
                                               : analyse_arguments(analyser, &inner, syntax, function);
    if (call->args)
        align_structs(analyser, function, call->args);
    if (!call->args ||
        (syntax->filter && !(call->filter = analyse_condition(analyser, &inner, syntax->filter))) ||
        (syntax->window && !(call->window = analyse_window(analyser, &inner, syntax))) ||
        !function_bind(analyser->tree, call, function_rows(syntax->text), analyser->error))
        return NULL;
    analyser->random_calls += function->is_random;
    call->syntax = NULL;
    return call;
}
