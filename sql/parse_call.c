#include "sql/parser.h"

GPtrArray *parse_sort_keys(Parser *parser)
{
    GPtrArray *keys = arena_list(parser->arena);
    do {
        SortKey *key = ARENA_NEW(parser->arena, SortKey);
        key->expr = parse_expression(parser);
        key->descending = !take(parser, "ASC") && take(parser, "DESC");
        key->nulls_first = take(parser, "NULLS FIRST") || (!take(parser, "NULLS LAST") && !key->descending);
        g_ptr_array_add(keys, key);
    } while (take(parser, ","));
    return keys;
}

static FrameBound parse_bound(Parser *parser)
{
    if (take(parser, "UNBOUNDED PRECEDING"))
        return (FrameBound){BOUND_UNBOUNDED_PRECEDING};
    if (take(parser, "UNBOUNDED FOLLOWING"))
        return (FrameBound){BOUND_UNBOUNDED_FOLLOWING};
    if (take(parser, "CURRENT ROW"))
        return (FrameBound){BOUND_CURRENT_ROW};
    Expr *offset = parse_value(parser);
    if (take(parser, "FOLLOWING"))
        return (FrameBound){BOUND_FOLLOWING, offset};
    expect(parser, "PRECEDING");
    return (FrameBound){BOUND_PRECEDING, offset};
}

void parse_window(Parser *parser, Expr *call)
{
    Window *window = call->window = ARENA_NEW(parser->arena, Window);
    expect(parser, "(");
    if (take(parser, "PARTITION BY"))
        window->partition = parse_expressions(parser);
    if (take(parser, "ORDER BY"))
        window->order = parse_sort_keys(parser);
    window->by_rows = take(parser, "ROWS");
    call->syntax->has_frame = window->by_rows || take(parser, "RANGE");
    if (call->syntax->has_frame) {
        bool between = take(parser, "BETWEEN");
        window->start = parse_bound(parser);
        if (between)
            expect(parser, "AND");
        window->end = between ? parse_bound(parser) : (FrameBound){BOUND_CURRENT_ROW};
    }
    expect(parser, ")");
}

static void add(Expr *call, Expr *argument)
{
    g_ptr_array_add(call->args, argument);
}

static Expr *parse_word_as_string(Parser *parser)
{
    Position position = here(parser);
    Expr *word = expr_literal(parser->tree, type_simple(TYPE_STRING), advance(parser)->text);
    word->position = position;
    return word;
}

static void parse_cast(Parser *parser, Expr *call)
{
    call->kind = EXPR_CAST;
    call->is_try = name_equal(call->text, "try_cast");
    add(call, parse_expression(parser));
    expect(parser, "AS");
    call->type = parse_cast_type(parser);
}

static void parse_extract(Parser *parser, Expr *call)
{
    add(call, parse_word_as_string(parser));
    expect(parser, "FROM");
    add(call, parse_value(parser));
}

/* trim([BOTH | LEADING | TRAILING] [characters] FROM text) */
static void parse_trim(Parser *parser, Expr *call)
{
    bool has_side = token_is(peek(parser, 0), "BOTH LEADING TRAILING");
    if (has_side)
        call->text = take(parser, "LEADING") ? "ltrim" : token_is(advance(parser), "BOTH") ? "trim" : "rtrim";
    if (!looking_at(parser, "FROM"))
        add(call, parse_expression(parser));
    if (take(parser, "FROM") || take(parser, ","))
        add(call, parse_expression(parser));
    else if (has_side)
        expect(parser, "FROM");
}

static void parse_substring(Parser *parser, Expr *call)
{
    add(call, parse_expression(parser));
    if (take(parser, "FROM") || take(parser, ","))
        add(call, parse_expression(parser));
    if (take(parser, "FOR") || take(parser, ","))
        add(call, parse_expression(parser));
}

/* overlay(text PLACING other FROM start [FOR length]) */
static void parse_overlay(Parser *parser, Expr *call)
{
    static const char *const words[] = {"PLACING", "FROM", "FOR"};
    add(call, parse_expression(parser));
    for (size_t i = 0; i < G_N_ELEMENTS(words) && (take(parser, words[i]) || take(parser, ",")); i++)
        add(call, parse_expression(parser));
}

static void parse_position(Parser *parser, Expr *call)
{
    add(call, parse_value(parser));
    if (looking_at(parser, "IN"))
        call->text = "locate";
    while (take(parser, ",") || (call->args->len == 1 && take(parser, "IN")))
        add(call, parse_value(parser));
}

static void parse_struct(Parser *parser, Expr *call)
{
    do {
        Expr *value = parse_expression(parser);
        if (take(parser, "AS")) {
            value = expr_new(parser->tree, *value);
            ExprSyntax *syntax = ARENA_NEW(parser->arena, ExprSyntax);
            *syntax = value->syntax ? *value->syntax : (ExprSyntax){0};
            syntax->field_name = parse_name(parser);
            value->syntax = syntax;
        }
        add(call, value);
    } while (take(parser, ","));
}

static void parse_plain_arguments(Parser *parser, Expr *call)
{
    call->distinct = take(parser, "DISTINCT");
    if (!call->distinct && !token_is(peek(parser, 1), ", )"))
        take(parser, "ALL");
    if (!looking_at(parser, ")"))
        call->args = parse_expressions(parser);
    if (looking_at(parser, "=>"))
        refuse_at(parser, here(parser), "%s takes no named arguments", call->text);
    call->ignore_nulls = take(parser, "IGNORE NULLS");
}

/* With three arguments the first is a unit: datediff(HOUR, a, b). */
static void parse_unit_first(Parser *parser, Expr *call)
{
    static const char units[] =
        "YEAR QUARTER MONTH WEEK DAY DAYOFYEAR HOUR MINUTE SECOND MILLISECOND MICROSECOND";
    const Token *first = peek(parser, 0);
    bool bare_unit = token_is(first, units) && token_is(peek(parser, 1), ",");
    parse_plain_arguments(parser, call);
    if (call->args->len != 3)
        return;
    if (!bare_unit)
        refuse_at(parser, ((Expr *)call->args->pdata[0])->position,
                  "expected one of these units, without quotes: %s", units);
    call->args->pdata[0] = expr_literal(parser->tree, type_simple(TYPE_STRING), first->text);
    call->text = strcasestr(call->text, "add") ? "timestampadd" : "timestampdiff";
}

static void parse_arguments(Parser *parser, const Token *name, Expr *call)
{
    static const struct {
        const char *names;
        void (*parse)(Parser *parser, Expr *call);
    } forms[] = {
        {"CAST TRY_CAST", parse_cast},
        {"EXTRACT", parse_extract},
        {"TRIM", parse_trim},
        {"SUBSTRING SUBSTR", parse_substring},
        {"OVERLAY", parse_overlay},
        {"POSITION", parse_position},
        {"STRUCT", parse_struct},
        {"TIMESTAMPADD DATEADD DATE_ADD TIMESTAMPDIFF DATEDIFF DATE_DIFF TIMEDIFF", parse_unit_first},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
        if (token_is(name, forms[i].names)) {
            forms[i].parse(parser, call);
            return;
        }
    parse_plain_arguments(parser, call);
}

static void parse_over(Parser *parser, Expr *call)
{
    bool is_bracketed_name =
        looking_at(parser, "(") && peek(parser, 1)->kind != TOKEN_SYMBOL && token_is(peek(parser, 2), ")");
    if ((looking_at(parser, "(") && !is_bracketed_name) || !parser->named_windows) {
        parse_window(parser, call);
        return;
    }
    call->syntax->name = is_bracketed_name ? parse_name_list(parser) : parse_dotted_name(parser);
    g_ptr_array_add(parser->named_windows, call);
}

/* Each sort key becomes two more arguments: itself, and its direction as a literal. */
static void parse_within_group(Parser *parser, const Token *name, Expr *call)
{
    bool is_list = token_is(name, "LISTAGG STRING_AGG");
    if (!is_list && !token_is(name, "PERCENTILE_CONT PERCENTILE_DISC"))
        refuse_at(parser, call->position,
                  "WITHIN GROUP is supported for listagg, percentile_cont and percentile_disc only");
    if (is_list && call->args->len == 1)
        add(call, expr_literal(parser->tree, type_simple(TYPE_STRING), NULL));
    if (call->args->len != 1U + is_list)
        refuse_at(parser, call->position, "%s takes %s", call->text,
                  is_list ? "a value and a separator" : "one fraction");
    call->text = arena_printf(parser->arena, "%s within", call->text);
    expect(parser, "( ORDER BY");
    const GPtrArray *keys = parse_sort_keys(parser);
    expect(parser, ")");
    FOR_EACH (SortKey, key, keys) {
        add(call, key->expr);
        add(call, expr_literal(parser->tree, type_simple(TYPE_STRING),
                               arena_printf(parser->arena, "%s NULLS %s", key->descending ? "DESC" : "ASC",
                                            key->nulls_first ? "FIRST" : "LAST")));
    }
}

Expr *parse_call(Parser *parser)
{
    Position position = here(parser);
    const Token *name = advance(parser);
    /* The function table has operators too, and their rules count on what the parser gives them. */
    if (name->kind == TOKEN_QUOTED_NAME &&
        name->text[strspn(name->text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_")])
        refuse_at(parser, position, "the function %s is unknown", name->text);
    Expr *call = syntax_call(parser, position, name->text, NULL);
    expect(parser, "(");
    parse_arguments(parser, name, call);
    expect(parser, ")");
    if (call->kind == EXPR_CAST)
        return call;
    if (take(parser, "WITHIN GROUP"))
        parse_within_group(parser, name, call);
    if (take(parser, "FILTER (")) {
        expect(parser, "WHERE");
        call->filter = parse_expression(parser);
        expect(parser, ")");
    }
    if (!take(parser, "RESPECT NULLS") && take(parser, "IGNORE NULLS"))
        call->ignore_nulls = true;
    if (take(parser, "OVER"))
        parse_over(parser, call);
    return call;
}
