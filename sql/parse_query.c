#include "sql/parse.h"
#include "sql/parser.h"

bool at_query(const Parser *parser, guint ahead)
{
    return token_is(peek(parser, ahead), "SELECT WITH") ||
           (token_is(peek(parser, ahead), "TABLE") && peek(parser, ahead + 1)->kind == TOKEN_WORD &&
            token_is(peek(parser, ahead + 2), ") .")) ||
           (token_is(peek(parser, ahead), "VALUES") && token_is(peek(parser, ahead + 1), "("));
}

const char *parse_alias(Parser *parser)
{
    static const char clause_words[] =
        "FROM WHERE GROUP HAVING WINDOW QUALIFY ORDER SORT CLUSTER DISTRIBUTE LIMIT OFFSET UNION INTERSECT "
        "EXCEPT "
        "MINUS JOIN INNER LEFT RIGHT FULL CROSS SEMI ANTI NATURAL LATERAL ON USING PIVOT UNPIVOT TABLESAMPLE "
        "SELECT CREATE";
    if (take(parser, "AS"))
        return parse_name(parser);
    if (!at_name(parser) || token_is(peek(parser, 0), clause_words))
        return NULL;
    /* Only so that a misspelling of one of these can be pointed out. */
    static const char *const likely[] = {"FROM",  "WHERE", "GROUP", "HAVING",
                                         "ORDER", "LIMIT", "UNION", "JOIN"};
    for (size_t i = 0; i < G_N_ELEMENTS(likely); i++)
        take(parser, likely[i]);
    return parse_name(parser);
}

static SelectItem *parse_item(Parser *parser)
{
    SelectItem *item = ARENA_NEW(parser->arena, SelectItem);
    item->expr = parse_expression(parser);
    if (looking_at(parser, "AS (") && take(parser, "AS")) {
        item->aliases = parse_name_list(parser);
        return item;
    }
    item->aliases = arena_list_of(parser->arena, (char *)parse_alias(parser), NULL);
    return item;
}

/* Gives the window that comes next to each call that named it. */
static void parse_window_definition(Parser *parser)
{
    Expr *definition = syntax_node(parser, EXPR_CALL, here(parser));
    const char *name = parse_name(parser);
    expect(parser, "AS");
    parse_window(parser, definition);
    FOR_EACH (Expr, call, parser->named_windows) {
        if (!name_equal(call->syntax->name->pdata[0], name))
            continue;
        if (call->window)
            refuse_at(parser, definition->position, "the window %s is defined twice", name);
        call->window = definition->window;
        call->syntax->has_frame = definition->syntax->has_frame;
    }
}

static void parse_window_clause(Parser *parser)
{
    for (bool more = take(parser, "WINDOW"); more; more = take(parser, ","))
        parse_window_definition(parser);
}

static Rel *parse_select(Parser *parser, Position position)
{
    Rel *select = syntax_rel(parser, REL_SELECT, position, NULL);
    RelSyntax *syntax = select->syntax;
    GPtrArray *outer_windows = parser->named_windows;
    parser->named_windows = arena_list(parser->arena);
    syntax->distinct = !take(parser, "ALL") && take(parser, "DISTINCT");
    syntax->items = arena_list(parser->arena);
    do
        g_ptr_array_add(syntax->items, parse_item(parser));
    while (take(parser, ","));
    select->input = take(parser, "FROM") ? parse_from(parser) : NULL;
    select->condition = take(parser, "WHERE") ? parse_expression(parser) : NULL;
    if (take(parser, "GROUP")) {
        expect(parser, "BY");
        parse_group_by(parser, select);
    }
    syntax->having = take(parser, "HAVING") ? parse_expression(parser) : NULL;
    parse_window_clause(parser);
    FOR_EACH (Expr, call, parser->named_windows)
        if (!call->window)
            refuse_at(parser, call->position, "the window %s is not defined",
                      (char *)call->syntax->name->pdata[0]);
    parser->named_windows = NULL;
    syntax->qualify = take(parser, "QUALIFY") ? parse_expression(parser) : NULL;
    parser->named_windows = outer_windows;
    return select;
}

static Rel *parse_query_primary(Parser *parser)
{
    Position position = here(parser);
    if (take(parser, "SELECT"))
        return parse_select(parser, position);
    if (take(parser, "VALUES"))
        return parse_values(parser);
    if (take(parser, "TABLE"))
        return syntax_rel(parser, REL_ALIAS, position, parse_table(parser));
    if (!take(parser, "(")) {
        refuse_token(parser, "a query");
        return syntax_rel(parser, REL_SELECT, position, NULL);
    }
    Rel *query = parse_query_expression(parser);
    expect(parser, ")");
    return query;
}

static Rel *combine(Parser *parser, RelKind kind, Rel *left, Rel *(*parse_right)(Parser *parser))
{
    Position position = here(parser);
    advance(parser);
    bool all = !take(parser, "DISTINCT") && take(parser, "ALL");
    refuse_unsupported(parser, (const char *const[]){"BY NAME", NULL});
    bool continues = kind == REL_UNION_ALL && left->kind == kind && left->all == all;
    if (!continues) {
        Rel *first = left;
        left = syntax_rel(parser, kind, position, NULL);
        left->all = all;
        left->syntax->branches = arena_list_of(parser->arena, first, NULL);
    }
    g_ptr_array_add(left->syntax->branches, parse_right(parser));
    return left;
}

static Rel *parse_intersections(Parser *parser)
{
    Rel *query = parse_query_primary(parser);
    while (looking_at(parser, "INTERSECT"))
        query = combine(parser, REL_INTERSECT, query, parse_query_primary);
    return query;
}

static Rel *parse_unions(Parser *parser)
{
    Rel *query = parse_intersections(parser);
    while (token_is(peek(parser, 0), "UNION EXCEPT MINUS"))
        query = combine(parser, looking_at(parser, "UNION") ? REL_UNION_ALL : REL_EXCEPT, query,
                        parse_intersections);
    return query;
}

static Rel *parse_ordering(Parser *parser, Rel *query)
{
    Rel *sort = syntax_rel(parser, REL_SORT, here(parser), query);
    if (take(parser, "ORDER")) {
        expect(parser, "BY");
        sort->order = parse_sort_keys(parser);
    }
    /* These order the rows within partitions, and Weir's rows are all in one. */
    if (!sort->order && take(parser, "DISTRIBUTE BY"))
        parse_expressions(parser);
    if (!sort->order && (take(parser, "SORT BY") || take(parser, "CLUSTER BY")))
        sort->order = parse_sort_keys(parser);
    if (take(parser, "LIMIT") && !take(parser, "ALL"))
        sort->limit = parse_expression(parser);
    sort->offset = take(parser, "OFFSET") ? parse_expression(parser) : NULL;
    if (!sort->order && !sort->limit && !sort->offset)
        return query;
    if (query->kind != REL_SELECT || query->order || query->limit || query->offset)
        return sort;
    query->order = sort->order;
    query->limit = sort->limit;
    query->offset = sort->offset;
    return query;
}

static void parse_cte(Parser *parser, guint first_sibling)
{
    Rel *cte = syntax_rel(parser, REL_ALIAS, here(parser), NULL);
    cte->syntax->alias = parse_name(parser);
    FOR_EACH (Rel, other, parser->ctes)
        if (other_index >= first_sibling && name_equal(other->syntax->alias, cte->syntax->alias))
            refuse_at(parser, cte->position, "the CTE %s is defined twice", cte->syntax->alias);
    if (parser->ctes->len >= MAX_CTES)
        refuse_at(parser, cte->position, "a query may have at most %d CTEs", MAX_CTES);
    if (looking_at(parser, "(") && !at_query(parser, 1))
        cte->syntax->column_aliases = parse_name_list(parser);
    take(parser, "AS");
    expect(parser, "(");
    cte->input = parse_query_expression(parser);
    expect(parser, ")");
    g_ptr_array_add(parser->ctes, cte);
}

Rel *parse_query_expression(Parser *parser)
{
    parser_enter(parser);
    guint outer_ctes = parser->ctes->len;
    refuse_unsupported(parser, (const char *const[]){"WITH RECURSIVE", NULL});
    for (bool more = take(parser, "WITH"); more; more = take(parser, ","))
        parse_cte(parser, outer_ctes);
    Rel *query = parse_ordering(parser, parse_unions(parser));
    g_ptr_array_set_size(parser->ctes, (int)outer_ctes);
    parser_leave(parser);
    return query;
}

Rel *parse_lone_query(Parser *parser)
{
    if (token_is(peek(parser, 0),
                 "SHOW DESCRIBE DESC EXPLAIN USE SET RESET CREATE ALTER DROP TRUNCATE INSERT UPDATE "
                 "DELETE MERGE COPY REFRESH OPTIMIZE VACUUM RESTORE ANALYZE CACHE GRANT REVOKE"))
        refuse_at(parser, here(parser), "%s is not supported: only queries are, such as SELECT",
                  peek(parser, 0)->text);
    return parse_query_expression(parser);
}

Rel *parse_query(Tree *tree, const Source *source, GError **error)
{
    Parser parser = parser_start(tree, source);
    Rel *query = parse_lone_query(&parser);
    take(&parser, ";");
    return parser_finish(&parser, query, error);
}
