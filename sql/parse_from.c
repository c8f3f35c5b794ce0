#include "sql/build.h"
#include "sql/parser.h"

static Rel *with_alias(Parser *parser, Rel *input)
{
    if (looking_at(parser, "WITH ("))
        refuse_at(parser, here(parser), "only STREAM(table) takes options after WITH");
    input = parse_watermark(parser, input);
    Rel *alias = syntax_rel(parser, REL_ALIAS, here(parser), input);
    alias->syntax->alias = parse_alias(parser);
    if (alias->syntax->alias && looking_at(parser, "("))
        alias->syntax->column_aliases = parse_name_list(parser);
    refuse_unsupported(parser, (const char *const[]){"TABLESAMPLE", NULL});
    return parse_watermark(parser, alias->syntax->alias ? alias : input);
}

Rel *parse_values(Parser *parser)
{
    Rel *values = syntax_rel(parser, REL_VALUES, here(parser), NULL);
    values->rows = arena_list(parser->arena);
    do {
        Expr *row = parse_expression(parser);
        bool is_row = row->syntax && row->syntax->is_row;
        g_ptr_array_add(values->rows, is_row ? row->args : arena_list_of(parser->arena, row, NULL));
    } while (take(parser, ","));
    return with_alias(parser, values);
}

static void add_argument(Parser *parser, Rel *files, const char *name, Position position, Expr *value)
{
    Argument *argument = ARENA_NEW(parser->arena, Argument);
    *argument = (Argument){name, position, value};
    g_ptr_array_add(files->arguments, argument);
}

static Rel *new_files(Parser *parser, Position position)
{
    Rel *files = syntax_rel(parser, REL_FILES, position, NULL);
    files->arguments = arena_list(parser->arena);
    return files;
}

static void parse_argument(Parser *parser, Rel *files, const char *name)
{
    Position position = here(parser);
    if (token_is(peek(parser, 1), "=>")) {
        name = parse_name(parser);
        expect(parser, "=>");
    }
    add_argument(parser, files, name, position, parse_expression(parser));
}

static void parse_option_map(Parser *parser, Rel *files)
{
    if (take(parser, ")"))
        return;
    do {
        Position position = here(parser);
        const char *name = parse_string(parser);
        expect(parser, ",");
        add_argument(parser, files, name, position, parse_expression(parser));
    } while (take(parser, ","));
    expect(parser, ")");
}

/* cloud_files(path, format, map(name, value, ...)) */
static Rel *parse_cloud_files(Parser *parser, Position position)
{
    Rel *files = new_files(parser, position);
    files->name = arena_list_of(parser->arena, "cloud_files", NULL);
    files->stream = true;
    parse_argument(parser, files, NULL);
    while (take(parser, ",")) {
        if (take(parser, "MAP ("))
            parse_option_map(parser, files);
        else
            parse_argument(parser, files, files->arguments->len == 1 ? "format" : NULL);
    }
    expect(parser, ")");
    return files;
}

/* event_log('pipeline'), or event_log(TABLE(t)), which leaves t's parts after the function's name. */
static Rel *parse_event_log(Parser *parser, Position position)
{
    Rel *log = new_files(parser, position);
    log->name = arena_list_of(parser->arena, "event_log", NULL);
    if (take(parser, "TABLE (")) {
        log->name = arena_concat(parser->arena, log->name, parse_table_name(parser));
        expect(parser, ")");
    } else {
        add_argument(parser, log, NULL, here(parser), parse_expression(parser));
    }
    expect(parser, ")");
    return log;
}

/* NULL if no such call comes next. */
static Rel *parse_files_call(Parser *parser)
{
    Position position = here(parser);
    if (take(parser, "CLOUD_FILES ("))
        return parse_cloud_files(parser, position);
    if (take(parser, "EVENT_LOG ("))
        return parse_event_log(parser, position);
    if (!take(parser, "READ_FILES ("))
        return NULL;
    Rel *files = new_files(parser, position);
    do
        parse_argument(parser, files, NULL);
    while (take(parser, ","));
    expect(parser, ")");
    return files;
}

/* json.`/in/a` */
static Rel *files_from_name(Parser *parser, const GPtrArray *name, Position position)
{
    if (name->len != 2 || !strpbrk(name->pdata[1], "/.*"))
        return NULL;
    const Type *string = type_simple(TYPE_STRING);
    Rel *files = new_files(parser, position);
    add_argument(parser, files, NULL, position, expr_literal(parser->tree, string, name->pdata[1]));
    add_argument(parser, files, "format", position, expr_literal(parser->tree, string, name->pdata[0]));
    return files;
}

static Rel *find_cte(const Parser *parser, const GPtrArray *name)
{
    for (guint i = name->len == 1 ? parser->ctes->len : 0; i > 0; i--) {
        Rel *cte = parser->ctes->pdata[i - 1];
        if (name_equal(cte->syntax->alias, name->pdata[0]))
            return cte;
    }
    return NULL;
}

Rel *parse_table(Parser *parser)
{
    Position position = here(parser);
    Rel *files = parse_files_call(parser);
    if (files)
        return files;
    GPtrArray *name = parse_table_name(parser);
    if (looking_at(parser, "("))
        refuse_at(parser, position, "the table function %s is not supported%s", (char *)name->pdata[0],
                  spelling_hint(parser->arena, name->pdata[0],
                                arena_list_of(parser->arena, "read_files", "event_log", "explode", NULL)));
    if ((files = files_from_name(parser, name, position)))
        return files;
    Rel *cte = find_cte(parser, name);
    if (cte)
        return syntax_rel(parser, REL_CTE, position, cte);
    Rel *table = syntax_rel(parser, REL_TABLE, position, NULL);
    table->name = name;
    g_ptr_array_add(parser->tables, table);
    if (take(parser, "VERSION AS OF") || take(parser, "FOR VERSION AS OF"))
        table->version_as_of = parse_value(parser);
    else if (take(parser, "TIMESTAMP AS OF") || take(parser, "FOR TIMESTAMP AS OF"))
        table->timestamp_as_of = parse_value(parser);
    return table;
}

/* (name [[=] value], ...), where no value means true. */
static GPtrArray *parse_stream_options(Parser *parser)
{
    GPtrArray *options = arena_list(parser->arena);
    do {
        Argument *option = ARENA_NEW(parser->arena, Argument);
        option->position = here(parser);
        option->name = at_name(parser) ? parse_name(parser) : parse_string(parser);
        bool has_value = take(parser, "=") || take(parser, "=>") || !token_is(peek(parser, 0), ", )");
        option->value =
            has_value ? parse_value(parser) : expr_literal(parser->tree, type_simple(TYPE_BOOLEAN), "true");
        g_ptr_array_add(options, option);
    } while (take(parser, ","));
    expect(parser, ")");
    return options;
}

static Rel *parse_stream(Parser *parser)
{
    bool bracketed = take(parser, "(");
    Rel *table = parse_table(parser);
    if (bracketed)
        expect(parser, ")");
    if (table->kind == REL_CTE)
        refuse_at(parser, table->position,
                  "STREAM takes a table or a view, not a CTE; write STREAM inside the CTE");
    table->stream = true;
    if (table->kind == REL_TABLE && take(parser, "WITH ("))
        table->arguments = parse_stream_options(parser);
    return table;
}

Rel *parse_source(Parser *parser)
{
    return take(parser, "STREAM") ? parse_stream(parser) : parse_table(parser);
}

/* After any number of opening brackets. */
static bool at_bracketed_query(const Parser *parser)
{
    guint ahead = 0;
    while (ahead <= MAX_NESTING && token_is(peek(parser, ahead), "("))
        ahead++;
    if (!ahead || !(at_query(parser, ahead) || token_is(peek(parser, ahead), "VALUES")))
        return false;
    /* In "((SELECT ...) a JOIN b)" the outer brackets hold a join. */
    for (guint depth = ahead, open = ahead; open > 1 && peek(parser, ahead)->kind != TOKEN_END; ahead++) {
        depth += token_is(peek(parser, ahead), "(") - token_is(peek(parser, ahead), ")");
        if (depth < open &&
            !token_is(peek(parser, ahead + 1), ") UNION INTERSECT EXCEPT MINUS ORDER LIMIT OFFSET"))
            return false;
        open = MIN(open, depth);
    }
    return true;
}

static Rel *parse_generator(Parser *parser, Rel *input)
{
    Rel *generate = syntax_rel(parser, REL_GENERATE, here(parser), input);
    generate->exprs = arena_list_of(parser->arena, parse_call(parser), NULL);
    return generate;
}

static Rel *parse_relation(Parser *parser)
{
    if (take(parser, "VALUES"))
        return parse_values(parser);
    if (token_is(peek(parser, 0), "EXPLODE EXPLODE_OUTER POSEXPLODE POSEXPLODE_OUTER INLINE INLINE_OUTER") &&
        token_is(peek(parser, 1), "("))
        return with_alias(parser, parse_generator(parser, NULL));
    if (take(parser, "STREAM"))
        return with_alias(parser, parse_stream(parser));
    bool is_query = at_bracketed_query(parser);
    Position position = here(parser);
    if (!take(parser, "("))
        return with_alias(parser, parse_table(parser));
    parser_enter(parser);
    Rel *inner = is_query ? syntax_rel(parser, REL_ALIAS, position, parse_query_expression(parser))
                          : parse_from(parser);
    parser_leave(parser);
    expect(parser, ")");
    return with_alias(parser, inner);
}

static bool parse_join_kind(Parser *parser, JoinKind *kind)
{
    static const struct {
        const char *phrase;
        JoinKind kind;
    } kinds[] = {
        {"INNER", JOIN_INNER},       {"CROSS", JOIN_INNER}, {"LEFT SEMI", JOIN_SEMI},  {"SEMI", JOIN_SEMI},
        {"LEFT ANTI", JOIN_ANTI},    {"ANTI", JOIN_ANTI},   {"LEFT OUTER", JOIN_LEFT}, {"LEFT", JOIN_LEFT},
        {"RIGHT OUTER", JOIN_RIGHT}, {"RIGHT", JOIN_RIGHT}, {"FULL OUTER", JOIN_FULL}, {"FULL", JOIN_FULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (take(parser, kinds[i].phrase)) {
            *kind = kinds[i].kind;
            return true;
        }
    *kind = JOIN_INNER;
    return looking_at(parser, "JOIN");
}

static void parse_right_side(Parser *parser, Rel *join)
{
    join->syntax->lateral = take(parser, "LATERAL");
    join->right = parse_relation(parser);
}

static Rel *parse_joins(Parser *parser, Rel *left)
{
    for (;;) {
        left = parse_pivots(parser, left);
        Position position = here(parser);
        bool natural = take(parser, "NATURAL");
        JoinKind kind = JOIN_INNER;
        if (!parse_join_kind(parser, &kind) && !natural)
            return left;
        expect(parser, "JOIN");
        left = syntax_rel(parser, REL_JOIN, position, left);
        left->join = kind;
        left->syntax->natural = natural;
        parse_right_side(parser, left);
        if (!natural && take(parser, "ON"))
            left->condition = parse_expression(parser);
        else if (!natural && take(parser, "USING"))
            left->syntax->using = parse_column_names(parser);
    }
}

static Rel *parse_lateral_view(Parser *parser, Rel *input)
{
    bool outer = take(parser, "OUTER");
    Rel *view = parse_generator(parser, input);
    view->outer = outer;
    view->syntax->alias = looking_at(parser, "AS") ? NULL : parse_name(parser);
    view->syntax->column_aliases = arena_list_of(parser->arena, (char *)parse_alias(parser), NULL);
    while (view->syntax->column_aliases->len && take(parser, ","))
        g_ptr_array_add(view->syntax->column_aliases, (char *)parse_name(parser));
    return view;
}

Rel *parse_from(Parser *parser)
{
    Rel *from = parse_joins(parser, parse_relation(parser));
    /* As in Spark, a comma binds as tightly as JOIN does. */
    for (Position position = here(parser); take(parser, ","); position = here(parser)) {
        from = syntax_rel(parser, REL_JOIN, position, from);
        parse_right_side(parser, from);
        from = parse_joins(parser, from);
    }
    while (take(parser, "LATERAL VIEW"))
        from = parse_lateral_view(parser, from);
    return parse_pivots(parser, from);
}
