#include "sql/parser.h"

Expr *parse_column_name(Parser *parser)
{
    Expr *name = syntax_node(parser, EXPR_NAME, here(parser));
    name->syntax->name =
        looking_at(parser, "IDENTIFIER (") ? parse_identifier(parser) : parse_dotted_name(parser);
    return name;
}

GPtrArray *parse_column_names(Parser *parser)
{
    GPtrArray *names = arena_list(parser->arena);
    expect(parser, "(");
    do
        g_ptr_array_add(names, parse_column_name(parser));
    while (take(parser, ","));
    expect(parser, ")");
    return names;
}

static Expr *finish_star(Parser *parser, Expr *star)
{
    star->kind = EXPR_STAR;
    if (looking_at(parser, "EXCEPT (") && !at_query(parser, 2) && take(parser, "EXCEPT"))
        star->syntax->except = parse_column_names(parser);
    if (list_length(star->syntax->except) > MAX_COLUMNS)
        refuse_at(parser, star->position, "EXCEPT may name at most %d columns", MAX_COLUMNS);
    return star;
}

static Expr *parse_subquery(Parser *parser, ExprKind kind, Position position)
{
    Expr *subquery = syntax_node(parser, kind, position);
    expect(parser, "(");
    subquery->query = parse_query_expression(parser);
    expect(parser, ")");
    return subquery;
}

/* The arguments are each condition and its value, then the ELSE value if there is one. */
static Expr *parse_case(Parser *parser, Position position)
{
    Expr *call = syntax_call(parser, position, "case", NULL);
    Expr *subject = looking_at(parser, "WHEN") ? NULL : parse_expression(parser);
    expect(parser, "WHEN");
    do {
        Expr *condition = parse_expression(parser);
        if (subject)
            condition = syntax_call(parser, condition->position, "=", subject, condition, NULL);
        g_ptr_array_add(call->args, condition);
        expect(parser, "THEN");
        g_ptr_array_add(call->args, parse_expression(parser));
    } while (take(parser, "WHEN"));
    if (take(parser, "ELSE"))
        g_ptr_array_add(call->args, parse_expression(parser));
    expect(parser, "END");
    return call;
}

static Expr *parse_bracketed(Parser *parser, Position position)
{
    GPtrArray *items = parse_expressions(parser);
    expect(parser, ")");
    if (items->len == 1)
        return items->pdata[0];
    Expr *row = syntax_call(parser, position, "struct", NULL);
    row->args = items;
    row->syntax->is_row = true;
    return row;
}

static Expr *parse_template_argument(Parser *parser, Position position)
{
    Expr *name = syntax_node(parser, EXPR_NAME, position);
    guint64 number = g_ascii_strtoull(advance(parser)->text, NULL, 10);
    g_assert(number >= 1 && number <= parser->template_arguments->len);
    name->syntax->bound = parser->template_arguments->pdata[number - 1];
    return name;
}

/* `x ->` or `(x, y) ->` */
static bool at_lambda(const Parser *parser)
{
    guint ahead = 1;
    if (looking_at(parser, "(")) {
        while (token_is(peek(parser, ahead + 1), ",") && !token_is(peek(parser, ahead), "("))
            ahead += 2;
        if (!token_is(peek(parser, ahead + 1), ")") || token_is(peek(parser, ahead), "("))
            return false;
        ahead += 2;
    }
    return token_is(peek(parser, ahead), "->");
}

static Expr *parse_lambda(Parser *parser)
{
    Expr *lambda = syntax_node(parser, EXPR_LAMBDA, here(parser));
    lambda->syntax->name = looking_at(parser, "(")
                               ? parse_name_list(parser)
                               : arena_list_of(parser->arena, (char *)parse_name(parser), NULL);
    expect(parser, "->");
    lambda->args = arena_list_of(parser->arena, parse_expression(parser), NULL);
    return lambda;
}

Expr *parse_primary(Parser *parser)
{
    if (at_lambda(parser))
        return parse_lambda(parser);
    Position position = here(parser);
    Expr *literal = parse_literal(parser);
    if (literal)
        return literal;
    if (looking_at(parser, "(") && at_query(parser, 1))
        return parse_subquery(parser, EXPR_SUBQUERY, position);
    if (take(parser, "("))
        return parse_bracketed(parser, position);
    if (take(parser, "*"))
        return finish_star(parser, syntax_node(parser, EXPR_STAR, position));
    if (parser->template_arguments && take(parser, "?"))
        return parse_template_argument(parser, position);
    if (take(parser, "CASE"))
        return parse_case(parser, position);
    if (looking_at(parser, "EXISTS (") && at_query(parser, 2) && take(parser, "EXISTS"))
        return parse_subquery(parser, EXPR_EXISTS, position);
    if (looking_at(parser, ":"))
        return parse_parameter(parser);
    if (looking_at(parser, "IDENTIFIER ("))
        return parse_column_name(parser);
    if (looking_at(parser, "WINDOW ("))
        return parse_time_window(parser);
    if (!at_name(parser) ||
        token_is(peek(parser, 0), "SELECT FROM WHERE AND OR WHEN THEN ELSE AS UNION HAVING"))
        refuse_token(parser, "an expression");
    if (token_is(peek(parser, 1), "("))
        return parse_call(parser);
    Expr *name = parse_column_name(parser);
    return take(parser, ". *") ? finish_star(parser, name) : name;
}

/* One step of a JSON path, as the function ":" takes it. */
static void parse_json_step(Parser *parser, Expr *call)
{
    const char *step = "*";
    if (!take(parser, "[")) {
        step = arena_printf(parser->arena, ".%s", call->syntax->picked = parse_name(parser));
    } else {
        if (peek(parser, 0)->kind == TOKEN_STRING)
            step = arena_printf(parser->arena, "'%s", call->syntax->picked = parse_string(parser));
        else if (peek(parser, 0)->kind == TOKEN_NUMBER &&
                 g_ascii_string_to_unsigned(peek(parser, 0)->text, 10, 0, G_MAXINT, NULL, NULL))
            step = arena_printf(parser->arena, "#%s", advance(parser)->text);
        else if (!take(parser, "*"))
            refuse_token(parser, "a field's name in quotes, an index or *");
        expect(parser, "]");
    }
    g_ptr_array_add(call->args, expr_literal(parser->tree, type_simple(TYPE_STRING), step));
}

static Expr *parse_json_path(Parser *parser, Position position, Expr *value)
{
    Expr *call = syntax_call(parser, position, ":", value, NULL);
    do {
        if (call->args->len > MAX_NESTING)
            refuse_at(parser, here(parser), "a JSON path may have at most %d steps", MAX_NESTING);
        parse_json_step(parser, call);
    } while (looking_at(parser, "[") || take(parser, "."));
    return call;
}

static Expr *parse_postfix(Parser *parser)
{
    for (Expr *value = parse_primary(parser);;) {
        Position position = here(parser);
        if (take(parser, "[")) {
            value = syntax_call(parser, position, "[]", value, parse_expression(parser), NULL);
            expect(parser, "]");
        } else if (value->kind == EXPR_NAME && value->syntax->name && take(parser, ".")) {
            g_ptr_array_add(value->syntax->name, (char *)parse_name(parser));
        } else if (take(parser, ".")) {
            Expr *field = expr_literal(parser->tree, type_simple(TYPE_STRING), parse_name(parser));
            value = syntax_call(parser, position, ".", value, field, NULL);
        } else if (take(parser, "::")) {
            Expr *cast = syntax_node(parser, EXPR_CAST, position);
            cast->args = arena_list_of(parser->arena, value, NULL);
            cast->type = parse_cast_type(parser);
            value = cast;
        } else if (take(parser, ":")) {
            value = parse_json_path(parser, position, value);
        } else {
            refuse_unsupported(parser, (const char *const[]){"COLLATE", "AT TIME ZONE", NULL});
            return value;
        }
    }
}

static Expr *parse_unary(Parser *parser)
{
    Position position = here(parser);
    bool signed_number = looking_at(parser, "-") && peek(parser, 1)->kind == TOKEN_NUMBER;
    if (signed_number || !token_is(peek(parser, 0), "- + ~"))
        return parse_postfix(parser);
    const char *name = take(parser, "-") ? "unary -" : take(parser, "+") ? "positive" : advance(parser)->text;
    parser_enter(parser);
    Expr *operand = parse_unary(parser);
    parser_leave(parser);
    return syntax_call(parser, position, name, operand, NULL);
}

/* The lexer leaves these in pieces, because types close with them too. */
static const char shifts[] = "<< >> >>>";

static const char *take_shift(Parser *parser)
{
    const Token *first = peek(parser, 0);
    if (!token_is(first, "< >"))
        return NULL;
    guint count = 1, most = *first->text == '<' ? 2 : 3;
    while (count < most && token_is(peek(parser, count), first->text) &&
           peek(parser, count)->start == first->start + count)
        count++;
    for (guint i = 0; count > 1 && i < count; i++)
        advance(parser);
    return count == 1 ? NULL : count == 3 ? ">>>" : *first->text == '<' ? "<<" : ">>";
}

/* Takes one of `operators` and gives its function's name, or NULL. */
static const char *take_operator(Parser *parser, const char *operators)
{
    if (operators == shifts)
        return take_shift(parser);
    if (!token_is(peek(parser, 0), operators))
        return NULL;
    return take(parser, "||") ? "concat" : advance(parser)->text;
}

/* From the loosest to the tightest. */
static const char *const operator_levels[] = {"|", "^", "&", shifts, "+ - ||", "* / % DIV"};

static Expr *parse_operators(Parser *parser, size_t level)
{
    if (level == G_N_ELEMENTS(operator_levels))
        return parse_unary(parser);
    Expr *left = parse_operators(parser, level + 1);
    for (;;) {
        Position position = here(parser);
        const char *name = take_operator(parser, operator_levels[level]);
        if (!name)
            return left;
        Expr *right = parse_operators(parser, level + 1);
        left = syntax_call(parser, position, name, left, right, NULL);
    }
}

Expr *parse_value(Parser *parser)
{
    parser_enter(parser);
    Expr *value = parse_operators(parser, 0);
    parser_leave(parser);
    return value;
}

static Expr *negated_if(Parser *parser, bool negate, Expr *condition)
{
    return negate ? syntax_call(parser, condition->position, "not", condition, NULL) : condition;
}

static Expr *parse_comparison(Parser *parser)
{
    Expr *left = parse_value(parser);
    while (token_is(peek(parser, 0), "= == <> != < <= > >= <=>")) {
        Position position = here(parser);
        const Token *sign = advance(parser);
        const char *name = token_is(sign, "== <> !=") ? "=" : sign->text;
        left = syntax_call(parser, position, name, left, parse_value(parser), NULL);
        left = negated_if(parser, token_is(sign, "<> !="), left);
    }
    return left;
}

static Expr *parse_is(Parser *parser, Position position, Expr *value)
{
    bool negate = take(parser, "NOT");
    if (take(parser, "NULL") || take(parser, "UNKNOWN"))
        return syntax_call(parser, position, negate ? "isnotnull" : "isnull", value, NULL);
    if (token_is(peek(parser, 0), "TRUE FALSE"))
        return negated_if(parser, negate,
                          syntax_call(parser, position, "<=>", value, parse_literal(parser), NULL));
    if (!take(parser, "DISTINCT FROM"))
        refuse_token(parser, "NULL, TRUE, FALSE or DISTINCT FROM");
    return negated_if(parser, !negate,
                      syntax_call(parser, position, "<=>", value, parse_comparison(parser), NULL));
}

static Expr *parse_in(Parser *parser, Position position, Expr *value)
{
    if (at_query(parser, 1)) {
        Expr *in = parse_subquery(parser, EXPR_IN_QUERY, position);
        bool is_row = value->syntax && value->syntax->is_row;
        in->args = is_row ? value->args : arena_list_of(parser->arena, value, NULL);
        return in;
    }
    Expr *in = syntax_call(parser, position, "in", value, NULL);
    expect(parser, "(");
    g_ptr_array_extend(in->args, parse_expressions(parser), NULL, NULL);
    expect(parser, ")");
    return in;
}

/* A tree of little depth however long the chain is, in the shape that Spark gives it. */
static Expr *balance(Parser *parser, const char *name, Expr **operands, guint count)
{
    if (count == 1)
        return operands[0];
    guint half = (count + 1) / 2;
    return syntax_call(parser, operands[half]->position, name, balance(parser, name, operands, half),
                       balance(parser, name, operands + half, count - half), NULL);
}

static Expr *parse_like(Parser *parser, Position position, Expr *value, bool negate)
{
    const char *name = token_is(peek(parser, 0), "REGEXP") ? "rlike" : peek(parser, 0)->text;
    advance(parser);
    if (token_is(peek(parser, 0), "ANY SOME ALL") && token_is(peek(parser, 1), "(")) {
        const char *joiner = token_is(advance(parser), "ALL") ? "and" : "or";
        expect(parser, "(");
        GPtrArray *tests = parse_expressions(parser);
        expect(parser, ")");
        FOR_EACH (Expr, pattern, tests)
            tests->pdata[pattern_index] =
                negated_if(parser, negate, syntax_call(parser, position, name, value, pattern, NULL));
        return balance(parser, joiner, (Expr **)tests->pdata, tests->len);
    }
    Expr *like = syntax_call(parser, position, name, value, parse_comparison(parser), NULL);
    if (take(parser, "ESCAPE"))
        g_ptr_array_add(like->args, parse_primary(parser));
    return negated_if(parser, negate, like);
}

static Expr *parse_predicate(Parser *parser)
{
    Expr *value = parse_comparison(parser);
    Position position = here(parser);
    if (take(parser, "IS"))
        return parse_is(parser, position, value);
    bool negate = token_is(peek(parser, 1), "IN BETWEEN LIKE ILIKE RLIKE REGEXP") && take(parser, "NOT");
    if (take(parser, "IN"))
        return negated_if(parser, negate, parse_in(parser, position, value));
    if (token_is(peek(parser, 0), "LIKE ILIKE RLIKE REGEXP"))
        return parse_like(parser, position, value, negate);
    if (!take(parser, "BETWEEN"))
        return value;
    Expr *low = parse_comparison(parser);
    expect(parser, "AND");
    Expr *high = parse_comparison(parser);
    return negated_if(parser, negate, syntax_call(parser, position, "between", value, low, high, NULL));
}

static Expr *parse_not(Parser *parser)
{
    Position position = here(parser);
    if (!take(parser, "NOT") && !take(parser, "!"))
        return parse_predicate(parser);
    parser_enter(parser);
    Expr *operand = parse_not(parser);
    parser_leave(parser);
    return syntax_call(parser, position, "not", operand, NULL);
}

static Expr *parse_chain(Parser *parser, const char *keyword, Expr *(*parse_operand)(Parser *parser))
{
    g_autoptr(GPtrArray) operands = g_ptr_array_new();
    do
        g_ptr_array_add(operands, parse_operand(parser));
    while (take(parser, keyword));
    return balance(parser, keyword, (Expr **)operands->pdata, operands->len);
}

static Expr *parse_and(Parser *parser)
{
    return parse_chain(parser, "AND", parse_not);
}

Expr *parse_expression(Parser *parser)
{
    return parse_chain(parser, "OR", parse_and);
}

GPtrArray *parse_expressions(Parser *parser)
{
    GPtrArray *exprs = arena_list(parser->arena);
    do
        g_ptr_array_add(exprs, parse_expression(parser));
    while (take(parser, ","));
    return exprs;
}

Expr *parse_template(Tree *tree, const char *text, const GPtrArray *arguments, GError **error)
{
    const Source *source = source_new(tree->arena, "template", 1, text, NULL, error);
    if (!source)
        return NULL;
    Parser parser = parser_start(tree, source);
    parser.template_arguments = arguments;
    return parser_finish(&parser, parse_expression(&parser), error);
}
