#include "sql/parse.h"
#include "sql/parser.h"

typedef struct {
    const char *phrase; /* NULL ends a list */
    const char *advice;
} Refusal;

static void refuse_with_advice(Parser *parser, const Refusal *refusals)
{
    for (; refusals->phrase; refusals++)
        if (looking_at(parser, refusals->phrase))
            refuse_at(parser, here(parser), "%s is not supported; %s", refusals->phrase, refusals->advice);
}

static Expectation *parse_expectation(Parser *parser, const Statement *statement)
{
    Expectation *expectation = ARENA_NEW(parser->arena, Expectation);
    expectation->position = here(parser);
    expectation->name = parse_name(parser);
    FOR_EACH (Expectation, other, statement->expectations)
        if (name_equal(other->name, expectation->name))
            refuse_at(parser, expectation->position, "the expectation %s is defined twice", other->name);
    refuse_unsupported(parser, (const char *const[]){"PRIMARY KEY", "FOREIGN KEY", "CHECK", NULL});
    expect(parser, "EXPECT (");
    Position start = here(parser);
    expectation->condition = parse_expression(parser);
    expectation->condition_text = text_since(parser, start);
    expect(parser, ")");
    if (!take(parser, "ON"))
        return expectation;
    expect(parser, "VIOLATION");
    expectation->action = take(parser, "DROP ROW") ? VIOLATION_DROP_ROW : VIOLATION_FAIL_UPDATE;
    if (expectation->action == VIOLATION_FAIL_UPDATE && !take(parser, "FAIL UPDATE"))
        refuse_token(parser, "DROP ROW or FAIL UPDATE");
    return expectation;
}

static ColumnDefinition *parse_column(Parser *parser, const Statement *statement)
{
    static const char *const unsupported[] = {"DEFAULT",    "GENERATED", "PRIMARY KEY", "FOREIGN KEY",
                                              "REFERENCES", "MASK",      NULL};
    refuse_unsupported(parser, (const char *const[]){"PRIMARY KEY", "FOREIGN KEY", "EXPECT (", NULL});
    ColumnDefinition *column = ARENA_NEW(parser->arena, ColumnDefinition);
    column->position = here(parser);
    column->name = parse_name(parser);
    FOR_EACH (ColumnDefinition, other, statement->columns)
        if (name_equal(other->name, column->name))
            refuse_at(parser, column->position, "the column %s is defined twice", column->name);
    if (!token_is(peek(parser, 0), ", ) COMMENT"))
        column->type = parse_type(parser);
    const ColumnDefinition *first = statement->columns->len ? statement->columns->pdata[0] : column;
    if (!first->type != !column->type)
        refuse_at(parser, column->position, "give a type to every column or to none");
    for (;;) {
        refuse_unsupported(parser, unsupported);
        if (!column->not_null && take(parser, "NOT NULL"))
            column->not_null = true;
        else if (!column->comment && take(parser, "COMMENT"))
            column->comment = parse_string(parser);
        else
            return column;
    }
}

static void parse_items(Parser *parser, Statement *statement)
{
    do {
        if (statement->columns->len + statement->expectations->len >= MAX_COLUMNS)
            refuse_at(parser, here(parser), "a dataset may have at most %d columns and expectations",
                      MAX_COLUMNS);
        if (take(parser, "CONSTRAINT"))
            g_ptr_array_add(statement->expectations, parse_expectation(parser, statement));
        else
            g_ptr_array_add(statement->columns, parse_column(parser, statement));
    } while (take(parser, ",") || looking_at(parser, "CONSTRAINT"));
    expect(parser, ")");
}

static const char *parse_property_text(Parser *parser)
{
    if (peek(parser, 0)->kind == TOKEN_STRING || peek(parser, 0)->kind == TOKEN_NUMBER)
        return advance(parser)->text;
    if (token_is(peek(parser, 0), "TRUE FALSE"))
        return token_is(advance(parser), "TRUE") ? "true" : "false";
    GPtrArray *parts = parse_dotted_name(parser);
    g_ptr_array_add(parts, NULL);
    return arena_own(parser->arena, g_strjoinv(".", (char **)parts->pdata), g_free);
}

static void parse_properties(Parser *parser, Statement *statement)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    expect(parser, "(");
    do {
        Property *property = ARENA_NEW(parser->arena, Property);
        property->position = here(parser);
        property->key = parse_property_text(parser);
        if (!g_hash_table_add(seen, (char *)property->key))
            refuse_at(parser, property->position, "the property %s is given twice", property->key);
        take(parser, "=");
        property->value = parse_property_text(parser);
        g_ptr_array_add(statement->properties, property);
    } while (take(parser, ","));
    expect(parser, ")");
}

static void parse_comment(Parser *parser, Statement *statement)
{
    statement->comment = parse_string(parser);
}

static void parse_refresh_policy(Parser *parser, Statement *statement)
{
    if (statement->kind != STATEMENT_MATERIALIZED_VIEW)
        refuse_at(parser, here(parser), "only a materialized view has a REFRESH POLICY");
    if (take(parser, "INCREMENTAL"))
        statement->refresh_policy = take(parser, "STRICT") ? REFRESH_INCREMENTAL_STRICT : REFRESH_INCREMENTAL;
    else if (take(parser, "FULL"))
        statement->refresh_policy = REFRESH_FULL;
    else if (!take(parser, "AUTO"))
        refuse_token(parser, "AUTO, INCREMENTAL, INCREMENTAL STRICT or FULL");
}

static void check_is_stored(Parser *parser, const Statement *statement)
{
    if (statement->kind == STATEMENT_TEMPORARY_VIEW)
        refuse_at(parser, here(parser), "a temporary view is not stored, so it has no format or layout");
}

static void parse_format(Parser *parser, Statement *statement)
{
    check_is_stored(parser, statement);
    if (!take(parser, "DELTA"))
        refuse_token(parser, "DELTA, the only format of tables");
}

static void begin_layout(Parser *parser, Statement *statement)
{
    check_is_stored(parser, statement);
    if (statement->layout)
        refuse_at(parser, here(parser), "give either PARTITIONED BY or CLUSTER BY, not both");
    statement->layout = arena_list(parser->arena);
}

static void parse_layout_columns(Parser *parser, Statement *statement)
{
    begin_layout(parser, statement);
    GPtrArray *names = parse_column_names(parser);
    FOR_EACH (Expr, name, names) {
        LayoutColumn *column = ARENA_NEW(parser->arena, LayoutColumn);
        *column = (LayoutColumn){name->syntax->name, name->position};
        g_ptr_array_add(statement->layout, column);
    }
}

static void parse_clustering(Parser *parser, Statement *statement)
{
    if (take(parser, "AUTO") || take(parser, "NONE"))
        begin_layout(parser, statement);
    else
        parse_layout_columns(parser, statement);
}

static const struct {
    const char *phrase;
    void (*parse)(Parser *parser, Statement *statement);
} clauses[] = {
    {"COMMENT", parse_comment},
    {"TBLPROPERTIES", parse_properties},
    {"REFRESH POLICY", parse_refresh_policy},
    {"USING", parse_format},
    {"PARTITIONED BY", parse_layout_columns},
    {"CLUSTER BY", parse_clustering},
};

static void parse_clauses(Parser *parser, Statement *statement)
{
    static const Refusal refusals[] = {
        {"LOCATION", "leave it out: tables are stored in the data folder"},
        {"SCHEDULE", "leave it out, and start updates with `weir run` or the API"},
        {"TRIGGER", "leave it out, and start updates with `weir run` or the API"},
        {"FLOW", "write AS and a query"},
        {0},
    };
    static const char *const unsupported[] = {"WITH ROW FILTER", "DEFAULT COLLATION", NULL};
    bool seen[G_N_ELEMENTS(clauses)] = {false};
    for (;;) {
        refuse_with_advice(parser, refusals);
        refuse_unsupported(parser, unsupported);
        Position position = here(parser);
        size_t i = 0;
        while (i < G_N_ELEMENTS(clauses) && !take(parser, clauses[i].phrase))
            i++;
        if (i == G_N_ELEMENTS(clauses))
            return;
        if (seen[i])
            refuse_at(parser, position, "%s is given twice", clauses[i].phrase);
        seen[i] = true;
        clauses[i].parse(parser, statement);
    }
}

#define FLOW_ADVICE "give the streaming table one query, with UNION ALL between its streams"
#define CDC_ADVICE                                                                                           \
    "for the latest row of each key, write a materialized view with QUALIFY row_number() OVER (...) = 1"

static bool is_change_flow(const Parser *parser)
{
    for (guint ahead = 0; peek(parser, ahead)->kind != TOKEN_END && !token_is(peek(parser, ahead), "; INTO");
         ahead++)
        if (token_is(peek(parser, ahead), "AUTO APPLY") && token_is(peek(parser, ahead + 1), "CDC CHANGES"))
            return true;
    return false;
}

static void refuse_other_statements(Parser *parser)
{
    static const Refusal refusals[] = {
        {"SET", "give ${key} its value with --set key=value, or in the pipeline's configuration"},
        {"USE", "set the pipeline's catalog and schema, or write names in full"},
        {"APPLY CHANGES", CDC_ADVICE},
        {"AUTO CDC", CDC_ADVICE},
        {"CREATE FLOW", FLOW_ADVICE},
        {0},
    };
    if (looking_at(parser, "CREATE FLOW") && is_change_flow(parser))
        refuse_at(parser, here(parser), "AUTO CDC is not supported; " CDC_ADVICE);
    refuse_with_advice(parser, refusals);
}

/* Takes the older spellings with LIVE too. */
static StatementKind parse_kind_words(Parser *parser, bool temporary)
{
    if (take(parser, "MATERIALIZED")) {
        expect(parser, "VIEW");
        return STATEMENT_MATERIALIZED_VIEW;
    }
    bool streaming = take(parser, "STREAMING") || take(parser, "INCREMENTAL");
    bool live = take(parser, "LIVE");
    if ((live || temporary) && take(parser, "VIEW"))
        return STATEMENT_TEMPORARY_VIEW;
    if (!streaming && !live && !(temporary && looking_at(parser, "TABLE")))
        refuse_token(parser, temporary ? "VIEW" : "STREAMING TABLE, MATERIALIZED VIEW or TEMPORARY VIEW");
    expect(parser, "TABLE");
    return streaming ? STATEMENT_STREAMING_TABLE : STATEMENT_MATERIALIZED_VIEW;
}

static StatementKind parse_kind(Parser *parser)
{
    static const char private_advice[] = "leave the word out to publish the table, or write a TEMPORARY VIEW";
    refuse_other_statements(parser);
    expect(parser, "CREATE");
    if (take(parser, "OR") && !take(parser, "REFRESH") && !take(parser, "REPLACE"))
        refuse_token(parser, "REFRESH or REPLACE");
    Position position = here(parser);
    if (looking_at(parser, "TABLE"))
        refuse_at(parser, position,
                  "CREATE TABLE is not supported; write MATERIALIZED VIEW or STREAMING TABLE");
    if (looking_at(parser, "VIEW"))
        refuse_at(parser, position,
                  "CREATE VIEW is not supported; write MATERIALIZED VIEW or TEMPORARY VIEW");
    if (looking_at(parser, "PRIVATE"))
        refuse_at(parser, position, "PRIVATE is not supported; %s", private_advice);
    bool temporary = take(parser, "TEMPORARY") || take(parser, "TEMP");
    StatementKind kind = parse_kind_words(parser, temporary);
    if (temporary && kind != STATEMENT_TEMPORARY_VIEW)
        refuse_at(parser, position, "a TEMPORARY table is not supported; %s", private_advice);
    return kind;
}

static bool at_statement_end(const Parser *parser)
{
    return looking_at(parser, ";") || peek(parser, 0)->kind == TOKEN_END;
}

static Statement *parse_statement(Parser *parser)
{
    Statement *statement = ARENA_NEW(parser->arena, Statement);
    *statement = (Statement){.position = here(parser),
                             .columns = arena_list(parser->arena),
                             .expectations = arena_list(parser->arena),
                             .properties = arena_list(parser->arena),
                             .tables = arena_list(parser->arena)};
    parser->tables = statement->tables;
    statement->kind = parse_kind(parser);
    refuse_with_advice(parser, (const Refusal[]){{"IF NOT EXISTS", "leave it out"}, {0}});
    statement->name_position = here(parser);
    statement->name = parse_table_name(parser);
    if (take(parser, "("))
        parse_items(parser, statement);
    parse_clauses(parser, statement);
    if (statement->kind == STATEMENT_STREAMING_TABLE && at_statement_end(parser))
        refuse_at(parser, here(parser),
                  "a streaming table without AS and a query is not supported, nor are flows and AUTO CDC "
                  "into it; " FLOW_ADVICE);
    expect(parser, "AS");
    statement->query = parse_query_expression(parser);
    statement->text = text_since(parser, statement->position);
    if (!at_statement_end(parser))
        refuse_token(parser, "';'");
    return statement;
}

GPtrArray *parse_statements(Tree *tree, const Source *source, GError **error)
{
    Parser parser = parser_start(tree, source);
    GPtrArray *statements = arena_list(tree->arena);
    while (peek(&parser, 0)->kind != TOKEN_END)
        if (!take(&parser, ";"))
            g_ptr_array_add(statements, parse_statement(&parser));
    return parser_finish(&parser, statements, error);
}
